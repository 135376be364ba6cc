"""Training local features on writer labels, in stages that outlast an interruption."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from iiifwr.plugin.training import Muon, Plan, TrainingProgress, suits_muon, train

TEMPERATURE = 0.05
"""Of cosines. A higher one crowds the features into few dimensions, and a lower one learns little."""
FINE_RATE = 5e-4
_BATCH = {"cuda": (16, 64), "cpu": (8, 64)}
"""Writers, and patches of each."""
_NEVER = -1e4
"""A logit that gets no chance."""


class Batches:
    """Draws the same number of lines, with repeats, from each of several writers."""

    def __init__(self, writers: Sequence[str], device: torch.device) -> None:
        numbers = torch.from_numpy(np.unique(writers, return_inverse=True)[1]).to(device)
        self._lines, self._counts = numbers.argsort(stable=True), numbers.bincount()
        self._first = self._counts.cumsum(0) - self._counts

    def __call__(self, writers: int, each: int) -> tuple[Tensor, Tensor]:
        """The lines, and the writer of each as numbered from 0 in this batch."""
        lots = torch.rand(len(self._counts), device=self._counts.device)
        labels = torch.arange(min(writers, len(lots)) * each, device=lots.device) // each
        chosen = lots.argsort()[labels]
        return self._lines[self._first[chosen] + torch.randint_like(chosen, 1 << 30) % self._counts[chosen]], labels


def neighbour_loss(vectors: Tensor, writers: Tensor, lines: Tensor) -> Tensor:
    """Each vector draws a neighbour from another line, most likely a near one, which should be by its own writer.

    A triplet loss wants every patch of a writer near every other. The network then gives all their shapes one feature,
    and leaves VLAD nothing to tell apart.
    """
    other_line = lines[:, None] != lines
    wanted = other_line & (writers[:, None] == writers)
    logits = (vectors @ vectors.T / TEMPERATURE).masked_fill(~other_line, _NEVER)
    losses = logits.logsumexp(1) - logits.masked_fill(~wanted, _NEVER).logsumexp(1)
    return (losses * wanted.any(1)).mean()


def fit_stage(
    network: nn.Module,
    layer: nn.Module | None,
    draw: Callable[[Tensor, Tensor], Tensor],
    writers: Sequence[str],
    plan: Plan,
    rate: float,
    stage: Path,
    loss: Callable[[Tensor, Tensor, Tensor], Tensor] = neighbour_loss,
) -> int:
    """One stage of training, and its steps."""
    device = plan.torch_device()
    batches = Batches(writers, device)

    def loss_of(_: TrainingProgress) -> Tensor:
        lines, labels = batches(*_BATCH[device.type])
        vectors = network(draw(lines, labels))
        return loss(functional.normalize(layer(vectors[:, None])) if layer else vectors, labels, lines)

    model = nn.ModuleList([network, layer or nn.Identity()])
    filters = [weight for weight in model.parameters() if weight.ndim == 4 and suits_muon(weight)]
    others = [weight for weight in model.parameters() if weight not in set(filters)]
    optimisers: list[torch.optim.Optimizer] = [torch.optim.Adam(others, rate, fused=True)]
    if filters:
        optimisers.append(Muon(filters, rate, weight_decay=0.05))
    return train(model, optimisers, loss_of, plan, stage.with_suffix(".checkpoint")).step
