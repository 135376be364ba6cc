"""One ONNX file that both runs and can be trained further: it keeps its weights' names and its architecture."""

import io
import json
import warnings
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from safetensors import SafetensorError
from safetensors.torch import load_file
from ultralytics.nn.tasks import DetectionModel

from iiifwr.plugin import IiifwrError
from iiifwr_yolo.detector import SIDE

_HALF = ".half"
_PAPERS_NETWORK = "yolov5s.yaml"


def save_network(network: Any, path: Path, side: int = SIDE) -> None:
    network = deepcopy(network).float().cpu().eval()
    head = network.model[-1]
    head.export, head.dynamic, head.format = True, True, "onnx"
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter is deprecated, and warns of each `if`
        torch.onnx.export(
            network,
            (torch.zeros(1, 3, side, side),),
            traced,  # type: ignore[arg-type]
            input_names=["images"],
            output_names=["boxes"],
            dynamic_axes={"images": {2: "height", 3: "width"}},
            # These two keep every weight apart and under its own name. The runtime folds them as it loads.
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    del model.graph.input[1:]
    _halve(model.graph)
    helper.set_model_props(
        model, {"imgsz": json.dumps([side, side]), "architecture": json.dumps(network.yaml), "license": "AGPL-3.0"}
    )
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.write_bytes(model.SerializeToString())
    unfinished.replace(path)


def load_network(start: Path) -> Any:
    """A one-class network to train: from our ONNX, YOLOv5s' safetensors, or untrained from an ultralytics YAML."""
    if start.suffix == ".yaml":
        try:
            return DetectionModel(str(start), nc=1, verbose=False)
        except FileNotFoundError:
            raise IiifwrError(f"{start} is neither a file nor one of ultralytics'. Try {_PAPERS_NETWORK}.") from None
    if not start.is_file():
        raise IiifwrError(f"{start} is not a file. Start from an .onnx, .safetensors or .yaml file.")
    architecture, saved = _read_onnx(start) if start.suffix == ".onnx" else (_PAPERS_NETWORK, _read_tensors(start))
    network = DetectionModel(architecture, nc=1, verbose=False)
    wanted = network.state_dict()
    # A head for other classes has another shape, and starts afresh.
    fitting = {name: value for name, value in saved.items() if name in wanted and wanted[name].shape == value.shape}
    if len(fitting) < len(wanted) / 2:
        raise IiifwrError(f"{start} holds the weights of another network. Start from what --detector yolo wrote.")
    network.load_state_dict(fitting, strict=False)
    return network


def convert_checkpoint(checkpoint: Path, out: Path) -> None:
    """Unpickles `checkpoint`, so the caller must have the user's word for it."""
    try:
        saved = torch.load(checkpoint, map_location="cpu", weights_only=False)
        network = saved.get("ema") or saved["model"]
    except Exception as error:  # a pickle can raise anything
        raise IiifwrError(
            f"{checkpoint} is not a checkpoint of the ultralytics package ({error}). "
            "For one of the original YOLOv5 repository, use the ONNX file that its export.py writes."
        ) from None
    if type(network) is not DetectionModel:
        raise IiifwrError(f"{checkpoint} holds a {type(network).__name__}. Give a network that detects boxes.")
    side = np.max(saved.get("train_args", {}).get("imgsz", SIDE))
    save_network(network, out, int(side))


def _halve(graph: onnx.GraphProto) -> None:
    """Store the kernels in half precision, as ultralytics' checkpoints do; the arithmetic stays single."""
    for tensor in graph.initializer:
        if len(tensor.dims) > 1 and tensor.data_type == onnx.TensorProto.FLOAT:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), name + _HALF))
            graph.node.insert(0, helper.make_node("Cast", [name + _HALF], [name], to=onnx.TensorProto.FLOAT))


def _read_onnx(path: Path) -> tuple[Any, dict[str, torch.Tensor]]:
    try:
        model = onnx.load_from_string(path.read_bytes())
        architecture = json.loads({entry.key: entry.value for entry in model.metadata_props}["architecture"])
    except Exception:  # protobuf's errors, or no such entry
        raise IiifwrError(
            f"{path} cannot be trained further. Start from what `iiifwr train marks --detector yolo` "
            "or `iiifwr convert-yolo` wrote."
        ) from None
    tensors = model.graph.initializer
    return architecture, {t.name.removesuffix(_HALF): torch.tensor(numpy_helper.to_array(t)) for t in tensors}


def _read_tensors(path: Path) -> dict[str, torch.Tensor]:
    try:
        return {name.removeprefix("net."): value for name, value in load_file(path).items()}
    except SafetensorError:
        raise IiifwrError(
            f"{path} is not an .onnx, .safetensors or .yaml file. A .pt file needs `iiifwr convert-yolo` first."
        ) from None
