"""The paper's network in PyTorch: ResNet20 without its classifier."""

import copy
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from iiifwr.plugin import STORED_PERIOD, Features
from iiifwr.plugin.training import has_fast_16_bits, write_quantised
from iiifwr_paper.resnet20 import SIZE, patch_features

_WIDTHS = [16] * 4 + [32] * 3 + [SIZE] * 3
_ITERATIONS, _MOMENTUM = 7, 0.05
_BATCHES = {"cpu": 32, "cuda": 8192}
_GPU_STEP = 512
"""A GPU plans its kernels anew for each size of batch, so batches are padded to a multiple of this."""


class _Convolution(nn.Sequential):
    def __init__(self, given: int, made: int, side: int = 3, stride: int = 1) -> None:
        super().__init__(nn.Conv2d(given, made, side, stride, side // 2, bias=False), nn.BatchNorm2d(made))


class _Block(nn.Module):
    def __init__(self, given: int, made: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_Convolution(given, made, stride=made // given), nn.ReLU(), _Convolution(made, made))
        self.skip = nn.Identity() if given == made else _Convolution(given, made, side=1, stride=2)

    def forward(self, maps: Tensor) -> Tensor:
        return functional.relu(self.body(maps) + self.skip(maps))


class _Decorrelation(nn.Module):
    """Whitens a batch of features, by Newton's iteration for the inverse square root of their covariance.

    Without it training crowds all features into about five of their 64 dimensions.
    """

    mean: Tensor
    covariance: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(SIZE))
        self.register_buffer("covariance", 1e-3 * torch.eye(SIZE))

    def forward(self, features: Tensor) -> Tensor:
        mean, covariance = self.mean, self.covariance
        if self.training:
            mean = features.mean(0)
            covariance = (features - mean).T @ (features - mean) / len(features)
            self.mean.lerp_(mean.detach(), _MOMENTUM)
            self.covariance.lerp_(covariance.detach(), _MOMENTUM)
        return (features - mean) @ _inverse_root(covariance)

    def as_linear(self) -> nn.Linear:
        layer, matrix = nn.Linear(SIZE, SIZE), _inverse_root(self.covariance)
        layer.weight, layer.bias = nn.Parameter(matrix.T.contiguous()), nn.Parameter(-self.mean @ matrix)
        return layer


def _inverse_root(covariance: Tensor) -> Tensor:
    """Up to a factor. Stopping early leaves the faintest directions, which are noise, as they are."""
    identity = torch.eye(SIZE, device=covariance.device)
    root, inverse = covariance / covariance.diagonal().sum(), identity
    for _ in range(_ITERATIONS):
        step = torch.addmm(identity, inverse, root, beta=1.5, alpha=-0.5)
        root, inverse = root @ step, step @ inverse
    return inverse


class ResNet20Network(nn.Module):
    """From patches of ink to unit features."""

    def __init__(self) -> None:
        super().__init__()
        blocks = (_Block(given, made) for given, made in pairwise(_WIDTHS))
        self.trunk = nn.Sequential(_Convolution(1, _WIDTHS[0]), nn.ReLU(), *blocks)
        self.decorrelate: nn.Module = _Decorrelation()

    def forward(self, patches: Tensor) -> Tensor:
        short = has_fast_16_bits(patches.device) if self.training else patches.is_cuda
        with torch.autocast(patches.device.type, torch.bfloat16 if self.training else torch.float16, enabled=short):
            maps = self.trunk(patches)
        return functional.normalize(self.decorrelate(maps.float().mean((2, 3))))

    def frozen(self) -> "ResNet20Network":
        """A copy for inference, with every normalisation folded into weights."""
        network = copy.deepcopy(self).eval()
        for layers in list(network.modules()):
            if isinstance(layers, _Convolution):
                layers[0], layers[1] = fuse_conv_bn_eval(layers[0], layers[1]), nn.Identity()  # type: ignore[type-var, arg-type]
            elif isinstance(layers, _Decorrelation):
                network.decorrelate = layers.as_linear()
        return network.requires_grad_(False)

    def export(self, path: Path, examples: Tensor) -> None:
        """In 8-bit integers, whose ranges are set by these patches."""
        batches = [batch.numpy(force=True) for batch in examples.split(_BATCHES["cpu"])]
        write_quantised(self.frozen().cpu(), path, batches, {"patches": {0: "batch"}, "features": {0: "batch"}})


class TorchExtractor:
    """The `resnet20` extractor on the device that trains, where ONNX Runtime may have no GPU."""

    period = float(STORED_PERIOD)
    model = "in training"

    def __init__(self, network: ResNet20Network) -> None:
        self._network = network.frozen()
        self._device = next(network.parameters()).device

    def extract(self, ink: NDArray[np.uint8], lines: float = 1) -> Features:
        return patch_features(ink, lines, self._describe, _BATCHES[self._device.type])

    def _describe(self, batch: NDArray[np.uint8]) -> NDArray[np.float32]:
        patches = torch.from_numpy(batch).to(self._device).float()
        if patches.is_cuda:
            patches = torch.cat([patches, patches.new_zeros(-len(batch) % _GPU_STEP, *batch.shape[1:])])
        features: Tensor = self._network(patches)[: len(batch)]
        return features.numpy(force=True)
