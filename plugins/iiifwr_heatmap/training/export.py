"""Writing a network in the form that the detector runs."""

import copy
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import onnx
from numpy.typing import NDArray
from torch import Tensor, nn

from iiifwr.plugin.training import write_quantised
from iiifwr_heatmap.outputs import OUTPUTS
from iiifwr_heatmap.training.network import MEAN, SPREAD, HeatNetwork

INPUT = "rgba"


class _FromBytes(nn.Module):
    """Takes RGBA and ignores the A, since the runtime's fast 8-bit kernels need channels in fours."""

    def __init__(self, network: HeatNetwork) -> None:
        super().__init__()
        self.network = copy.deepcopy(network).cpu()
        stem = next(layer for layer in self.network.modules() if isinstance(layer, nn.Conv2d))
        stem.weight = nn.Parameter(nn.functional.pad(stem.weight, (0, 0, 0, 0, 0, 1)).contiguous())

    def forward(self, rgba: Tensor) -> tuple[Tensor, ...]:
        return tuple(output.permute(0, 2, 3, 1) for output in self.network(rgba.permute(0, 3, 1, 2).float()))


def export(network: HeatNetwork, path: Path, examples: Sequence[NDArray[np.uint8]]) -> None:
    """`examples` are RGB crops like those of training."""
    inputs = [cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)[None] for rgb in examples]
    for rgba in inputs:
        rgba[0, 0, 0, 3] = 0  # so that the first layer's range is that of a byte
    axes = {INPUT: {1: "height", 2: "width"}} | {
        name: {1: f"rows of {name}", 2: f"columns of {name}"} for name in OUTPUTS
    }
    exact = ["/network/details/Conv", "/network/ways/Conv"]
    write_quantised(_FromBytes(network), path, inputs, axes, exact=exact)
    model = onnx.load(path)
    _skip_normalising(model.graph)
    onnx.save(model, path)


def _skip_normalising(graph: onnx.GraphProto) -> None:
    """Normalising the bytes and quantising the result gives the bytes again, at a tenth of the network's time."""
    chain = [next(node for node in graph.node if INPUT in node.input)]
    while chain[-1].op_type != "QuantizeLinear":
        chain.append(next(node for node in graph.node if chain[-1].output[0] in node.input))
    transpose, *normalising = chain
    exactly = dict(zip(chain[-1].input[1:], (np.float32(1 / SPREAD), np.uint8(MEAN)), strict=True))
    for constant in graph.initializer:
        if constant.name in exactly:
            constant.CopyFrom(onnx.numpy_helper.from_array(np.array(exactly[constant.name]), constant.name))
    transpose.output[0] = chain[-1].output[0]
    for node in normalising:
        graph.node.remove(node)
    del graph.value_info[:]
