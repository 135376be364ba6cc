"""The small network that tells `iiifwr.ink` how large a script is, and its training."""

from math import prod
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from iiifwr.plugin.training import Muon, Plan, TrainingProgress, has_fast_16_bits, suits_muon, train, write_quantised
from iiifwr_hands.training.crops import Crops
from iiifwr_hands.training.export import INK_AXES, as_bytes

LAYERS = ((4, 24, 2), (24, 48, 2), (48, 48, 1), (48, 64, 2), (64, 64, 1), (64, 64, 1))
"""Channels in, channels out and stride."""
CELL = 2 * prod(stride for *_, stride in LAYERS)
FULL_CELL = 1 / 20
WIDEST_ERROR = 0.9
CROP = (80, 160)
PAIRS = 8
RATE = 3e-3
LABEL_WEIGHT = 0.3
"""A page's stored size is itself a rough measure. That two crops of the page agree matters more."""


class SizeNetwork(nn.Module):
    """From ink, 0 to 1, to the logarithm of its script's size over the working size."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(nn.PixelUnshuffle(2))
        for given, made, stride in LAYERS:
            self.trunk.extend(
                nn.Sequential(nn.Conv2d(given, made, 3, stride, 1, bias=False), nn.BatchNorm2d(made), nn.ReLU())
            )
        self.vote = nn.Conv2d(LAYERS[-1][1], 2, 1)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """Each cell's estimate, and its weight in a mean."""
        with torch.autocast(ink.device.type, torch.bfloat16, enabled=self.training and has_fast_16_bits(ink.device)):
            cells = self.trunk(ink)
        size, sureness = self.vote(cells.float()).split(1, 1)
        return size, sureness.sigmoid() * (functional.avg_pool2d(ink, CELL) / FULL_CELL).clamp(max=1)


class _OneImage(nn.Module):
    def __init__(self, network: SizeNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, ink: Tensor) -> tuple[Tensor, ...]:
        return tuple(cells[0, 0] for cells in self.network(ink[None, None].float() / 255))


def write_size_network(network: SizeNetwork, examples: Tensor, path: Path) -> None:
    axes = INK_AXES | {name: {0: "rows", 1: "columns"} for name in ("sizes", "weights")}
    write_quantised(_OneImage(network.cpu()), path, as_bytes(examples), axes, exact=["/network/vote/Conv"])


def fit_size_network(network: SizeNetwork, crops: Crops, plan: Plan, checkpoint: Path) -> TrainingProgress:
    device = plan.torch_device()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    filters = [weight for weight in network.trunk.parameters() if suits_muon(weight)]
    others = [weight for weight in network.parameters() if weight not in set(filters)]
    optimisers = [Muon(filters, RATE, weight_decay=0.05), torch.optim.AdamW(others, RATE, fused=True)]

    def loss_of(progress: TrainingProgress) -> Tensor:
        ink, truth = crops.draw_sizes(PAIRS, *CROP, WIDEST_ERROR)
        if progress.step % 4 == 0:
            ink = ink.mT.contiguous()  # notes run up margins, and some scripts down the page
        sizes, weights = network(ink)
        estimates = (sizes * weights).sum((1, 2, 3)) / (weights.sum((1, 2, 3)) + 1e-4)
        first, second = (estimates - truth).view(-1, 2).T
        loss: Tensor = (first - second).abs().mean() + LABEL_WEIGHT * (first + second).abs().mean()
        return loss

    return train(network, optimisers, loss_of, plan, checkpoint)
