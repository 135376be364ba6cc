"""Fitting one network to composed crops."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from iiifwr.training.loop import Plan, Progress, train
from iiifwr.training.marks.crops import Crops
from iiifwr.training.marks.loss import heat_loss
from iiifwr.training.marks.network import HeatNetwork

WEIGHT_DECAY = 0.05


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
    groups = [
        {"params": [p for p in network.parameters() if p.ndim > 1], "weight_decay": WEIGHT_DECAY},
        {"params": [p for p in network.parameters() if p.ndim <= 1], "weight_decay": 0},
    ]

    def loss_of(_: Progress) -> Tensor:
        rgb, target = crops.batch(diet.crops, diet.side, device)
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu):
            logits, _features = network(rgb)
        return heat_loss(logits, target)

    return train(network, [torch.optim.AdamW(groups, diet.rate, fused=on_gpu)], loss_of, plan, checkpoint)
