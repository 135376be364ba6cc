"""The paper's loss: semi-hard triplets on writer labels."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

MARGIN = 0.1
_FAR = 9
"""Further than any two unit vectors lie apart."""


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


def triplet_loss(vectors: Tensor, writers: Tensor, lines: Tensor) -> Tensor:
    """Each anchor's positive is the nearest vector of its writer from another line.

    Semi-hard negatives lie beyond the positive, but within the margin. Were every patch of a writer a positive, the
    network would learn to give all their shapes one feature, and leave VLAD nothing to tell apart.
    """
    distances = (2 - 2 * vectors @ vectors.T).clamp(min=1e-6).sqrt()
    same_writer = writers[:, None] == writers
    positive = distances.masked_fill(~same_writer | (lines[:, None] == lines), _FAR).amin(1, keepdim=True)
    lead = distances - positive
    semi_hard = (lead > 0) & (lead < MARGIN) & ~same_writer
    return ((MARGIN - lead) * semi_hard).sum() / semi_hard.sum().clamp(min=1)
