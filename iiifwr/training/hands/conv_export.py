"""Writing the default system's model folder, with the trunk in 8-bit integers."""

import logging
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import save
from torch import Tensor, nn

import iiifwr.runtime  # noqa: F401 (turns the runtime's telemetry off before the quantiser imports it)
from iiifwr.training.hands.conv_network import CELL, ConvNetwork


class _InkedCells(nn.Module):
    """From one image of ink, 0 to 255, to the number, feature and assignments of each cell that holds any."""

    def __init__(self, network: ConvNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cells, gate = self.network.cells(ink[None, None].float() / 255)
        inked = gate.flatten().nonzero().flatten()
        return inked, *self.network.features(cells.flatten(0, 1)[inked], gate.flatten()[inked])


class _Examples:
    def __init__(self, inks: NDArray[np.uint8]) -> None:
        self._inks = iter(inks)

    def get_next(self) -> dict[str, NDArray[np.uint8]] | None:
        return next(({"ink": ink} for ink in self._inks), None)


def write_model(network: ConvNetwork, mean: Tensor, axes: Tensor, examples: Tensor, folder: Path) -> None:
    """`examples` are crops as in training; they set the range of each layer's integers."""
    folder.mkdir(parents=True, exist_ok=True)
    network = network.cpu().eval()
    _save(network.state_dict(), folder / "conv.safetensors")
    _save({"centres": network.centres, "mean": mean, "axes": axes}, folder / "netvlad.safetensors")
    _write_network(network, (examples[:, 0] * 255).byte().cpu().numpy(), folder / "conv.onnx")


def _save(tensors: dict[str, Tensor], path: Path) -> None:
    halved = {name: t.half() if t.is_floating_point() and t.ndim > 1 else t for name, t in tensors.items()}
    path.write_bytes(save({name: tensor.detach().cpu().contiguous() for name, tensor in halved.items()}))


def _write_network(network: ConvNetwork, examples: NDArray[np.uint8], path: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_static

    outputs = ["cells", "vectors", "assignments"]
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no further package
        floating = Path(scratch, "floating.onnx")
        torch.onnx.export(
            _InkedCells(network).eval(),
            (torch.full((8 * CELL, 16 * CELL), 255, dtype=torch.uint8),),
            floating,
            input_names=["ink"],
            output_names=outputs,
            dynamic_axes={"ink": {0: "height", 1: "width"}} | {name: {0: "cells"} for name in outputs},
            opset_version=17,
            dynamo=False,
        )
        logging.disable(logging.WARNING)  # the quantiser advises a step that this network does not need
        try:
            quantize_static(
                floating,
                path,
                _Examples(examples),
                op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
                per_channel=True,
                reduce_range=True,  # 7-bit weights cannot overflow on processors without VNNI
                activation_type=QuantType.QUInt8,
                weight_type=QuantType.QInt8,
            )
        finally:
            logging.disable(logging.NOTSET)
