"""Fitting one network to composed crops."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from iiifwr.plugin.training import CropRing, Muon, Plan, TrainingProgress, has_fast_16_bits, suits_muon, train
from iiifwr_heatmap.training.loss import heat_loss
from iiifwr_heatmap.training.network import HeatNetwork

WEIGHT_DECAY = 0.03
LEAST_TO_NORMALISE = 16
OTHERS_RATE, LAST_RATE = 2, 12
"""How much faster than the filters the biases and scales learn, and the last layers."""


@dataclass(frozen=True)
class Step:
    """What one step shows a network, and how far it moves it."""

    crops: int
    side: int
    rate: float


def fit(
    network: HeatNetwork,
    crops: CropRing,
    step: Step,
    plan: Plan,
    checkpoint: Path,
    before_step: Callable[[np.random.Generator], None] = lambda _: None,
) -> TrainingProgress:
    device = plan.torch_device()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    last = [*network.details.parameters(), *network.ways.parameters()]
    filters = [p for p in network.parameters() if suits_muon(p) and p not in set(last)]
    others = [p for p in network.parameters() if p not in {*filters, *last}]
    optimisers = [
        Muon(filters, step.rate, WEIGHT_DECAY),
        torch.optim.AdamW(others, step.rate * OTHERS_RATE, weight_decay=0, fused=True),
        torch.optim.AdamW(last, step.rate * LAST_RATE, weight_decay=0, fused=True),
    ]

    def loss_of(progress: TrainingProgress) -> Tensor:
        rng = np.random.default_rng([plan.seed, step.side, progress.step])
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_16_bits(device)):
            before_step(rng)
            # Evaluation mode only holds the normalisation's statistics, which a few crops would spoil.
            network.train(step.crops >= LEAST_TO_NORMALISE)
            batch = crops.batch(step.crops, step.side, rng, device)
            outputs = network(batch.rgb)
        return heat_loss(outputs, batch)

    with _quicker(network, wanted=device.type == "cpu"):
        return train(network, optimisers, loss_of, plan, checkpoint)


@contextmanager
def _quicker(network: HeatNetwork, *, wanted: bool) -> Iterator[None]:
    """On a processor, most of a step goes to the gradients of the first layer, of depthwise filters and of strides.

    So those filters are held still, and a stride is taken by dropping outputs, which gives the same numbers.
    """
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d) and layer.groups > 1 and wanted]
    strided = [layer for layer in layers if layer.stride == (2, 2)]
    hooks = [layer.register_forward_hook(_every_other) for layer in strided]
    for layer in layers:
        layer.stride = (1, 1)
    for layer in [*layers, *list(network.trunk.children())[: 2 * wanted]]:
        layer.requires_grad_(False)
    try:
        yield
    finally:
        for layer, hook in zip(strided, hooks, strict=True):
            layer.stride = (2, 2)
            hook.remove()
        network.requires_grad_(True)


def _every_other(_layer: nn.Module, _given: object, made: Tensor) -> Tensor:
    return nn.functional.max_pool2d(made, 1, 2)
