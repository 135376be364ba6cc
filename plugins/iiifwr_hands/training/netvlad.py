"""NetVLAD as a layer, and its training on the features of any extractor."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from iiifwr.plugin import Extractor
from iiifwr.plugin.training import Cutting, HandTraining, Plan, fit_centres, sample_features, write_encoder
from iiifwr_hands.training.stages import FINE_RATE, fit_stage

_SHARPNESS = 10
"""How hard the assignments are at the start."""
_KEPT_FEATURES = 200
"""For each line."""


class NetVladLayer(nn.Module):
    """It starts as VLAD on the given centres, softened."""

    def __init__(self, centres: Tensor) -> None:
        super().__init__()
        self.centres = nn.Parameter(centres.clone())
        self.weight = nn.Parameter(2 * centres)
        self.bias = nn.Parameter(-centres.square().sum(1))

    def forward(self, features: Tensor) -> Tensor:
        """For each set of features, the sum of their embeddings, each at length 1."""
        weights = (_SHARPNESS * functional.linear(features, self.weight, self.bias)).softmax(-1)
        distances = features.square().sum(-1, keepdim=True) - 2 * features @ self.centres.T
        distances = distances + self.centres.square().sum(1)
        weights = weights * (weights.square() * distances).sum(-1, keepdim=True).clamp(min=1e-12).rsqrt()
        return (weights.mT @ features - weights.sum(-2)[..., None] * self.centres).flatten(-2)

    def for_encoder(self) -> dict[str, NDArray[np.float32]]:
        """What the `netvlad` encoder reads."""
        state = {"assign.weight": _SHARPNESS * self.weight, "assign.bias": _SHARPNESS * self.bias}
        return {name: values.numpy(force=True) for name, values in (state | {"centres": self.centres}).items()}


def train_netvlad(training: HandTraining) -> Path:
    """Write the encoder for an extractor that stays as it is."""
    (lines, writers), extractor, plan = training.lines(), training.load_extractor(), training.plan
    features = torch.from_numpy(sample_features(extractor, lines, _KEPT_FEATURES, plan.seed)).to(plan.torch_device())

    def draw(chosen: Tensor, _: Tensor) -> Tensor:
        return features[chosen, torch.randint_like(chosen, _KEPT_FEATURES)]

    layer = new_layer(extractor, lines, plan)
    steps = fit_stage(nn.Identity(), layer, draw, writers, plan, FINE_RATE, training.folder / "stage-encoder")
    write_layer(layer, extractor, lines, training.folder, plan.seed)
    training.facts.update(steps=steps, device=plan.torch_device().type)
    return training.folder


def new_layer(extractor: Extractor, lines: Sequence[Cutting], plan: Plan) -> NetVladLayer:
    return NetVladLayer(torch.from_numpy(fit_centres(extractor, lines, plan.seed))).to(plan.torch_device())


def write_layer(layer: NetVladLayer, extractor: Extractor, lines: Sequence[Cutting], out: Path, seed: int) -> None:
    layer.cpu().requires_grad_(False)

    def pool(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        sums: Tensor = layer(torch.from_numpy(vectors))
        return sums.numpy()

    write_encoder(out / "netvlad.safetensors", layer.for_encoder(), pool, extractor, lines, seed)
