"""Writing a network as ONNX in 8-bit integers, which a processor runs two to three times as fast."""

import logging
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

import iiifwr.runtime  # noqa: F401 (turns the runtime's telemetry off before the quantiser imports it)


class _Feeds:
    def __init__(self, name: str, examples: Iterable[NDArray[np.generic]]) -> None:
        self._feeds = ({name: example} for example in examples)

    def get_next(self) -> dict[str, NDArray[np.generic]] | None:
        return next(self._feeds, None)


def write_quantised(
    network: nn.Module,
    path: Path,
    examples: Sequence[NDArray[np.generic]],
    axes: Mapping[str, Mapping[int, str]],
    exact: Sequence[str] = (),
) -> None:
    """`examples` are inputs like those to come; they set the range of each layer's integers.

    `axes` names the one input and then the outputs, each with the axes whose length varies. `exact` names the nodes
    that stay in floating point.
    """
    from onnxruntime.quantization import QuantType, quantize_static

    given, *made = axes
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no further package
        floating, traced = Path(scratch, "floating.onnx"), (torch.from_numpy(examples[0]),)
        torch.onnx.export(
            network.eval(), traced, floating, input_names=[given], output_names=made, dynamic_axes=axes, dynamo=False
        )
        logging.disable(logging.WARNING)  # the quantiser advises a step that these networks do not need
        try:
            quantize_static(
                floating,
                path,
                _Feeds(given, examples),
                op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool", "Resize"],
                nodes_to_exclude=list(exact),
                activation_type=QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # 7-bit weights cannot overflow on processors without VNNI
                extra_options={"CalibMovingAverage": True},
            )
        finally:
            logging.disable(logging.NOTSET)
