"""Fitting one network to composed crops."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from iiifwr.training.hands.muon import Muon
from iiifwr.training.loop import Plan, Progress, train
from iiifwr.training.marks.crops import Crops
from iiifwr.training.marks.loss import heat_loss
from iiifwr.training.marks.network import HeatNetwork

WEIGHT_DECAY = 0.05
LEAST_TO_NORMALISE = 16


@dataclass(frozen=True)
class Diet:
    """What one step shows a network, and how far it moves it."""

    crops: int
    side: int
    rate: float


def fit(network: HeatNetwork, crops: Crops, diet: Diet, plan: Plan, checkpoint: Path) -> Progress:
    device = plan.torch_device()
    on_gpu = device.type == "cuda"
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    # Filters over several channels; not the depthwise ones, the first on RGB or the last, which gives one number.
    filters = [p for p in network.parameters() if p.ndim > 1 and min(p.shape[:2]) > 3]
    others = [p for p in network.parameters() if not any(p is kernel for kernel in filters)]
    optimisers = [
        Muon(filters, diet.rate, WEIGHT_DECAY),
        torch.optim.AdamW(others, diet.rate, weight_decay=0, fused=on_gpu),
    ]

    def loss_of(_: Progress) -> Tensor:
        # Evaluation mode only holds the normalisation's statistics, which a few crops would spoil.
        network.train(diet.crops >= LEAST_TO_NORMALISE)
        rgb, target = crops.batch(diet.crops, diet.side, device)
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu):
            logits, _features = network(rgb)
        return heat_loss(logits, target)

    return train(network, optimisers, loss_of, plan, checkpoint)
