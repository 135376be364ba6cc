"""What training minimises: wrong cells, and the peaks that would decide a page wrongly."""

import torch
from torch import Tensor
from torch.nn import functional

from iiifwr.training.marks.leaves import UNKNOWN, WRITTEN
from iiifwr.training.marks.network import CELL

CELLS, FALSE_PEAK, MISSED_PEAK = 4.0, 0.25, 0.2
"""The weights of the three parts."""
OUT_OF_PLAY = -12.0


def heat_loss(logits: Tensor, target: Tensor) -> Tensor:
    logits, target = logits[:, None], target[:, None]
    wanted = functional.avg_pool2d((target == WRITTEN).float(), CELL)
    unknown = functional.max_pool2d((target == UNKNOWN).float(), CELL)
    # Without this a long note would outweigh fifty leaf numbers.
    smallness = wanted / (functional.avg_pool2d(wanted, 9, 1, 4) * 81 + 1)
    weight = ((unknown == 0) | (wanted > 0.5)) * (1 + wanted + 12 * smallness)
    cells = functional.binary_cross_entropy_with_logits(logits, wanted, weight)

    strength = _smoothed(logits)
    far = functional.max_pool2d(wanted + unknown, 5, 1, 2) == 0
    false_peak = functional.softplus(torch.where(far, strength, OUT_OF_PLAY).amax((1, 2, 3))).mean()
    nearby_peak = functional.max_pool2d(torch.where(wanted > 0, strength, OUT_OF_PLAY), 7, 1, 3)
    missed = (functional.softplus(-nearby_peak) * smallness).sum((1, 2, 3)) / smallness.sum((1, 2, 3)).clamp(min=1)
    return CELLS * cells + FALSE_PEAK * false_peak + MISSED_PEAK * missed.mean()


def _smoothed(logits: Tensor) -> Tensor:
    """The 1-2-1 blur that the detector scores by."""
    padded = functional.pad(logits, (1, 1, 1, 1), mode="replicate")
    return functional.avg_pool2d(functional.avg_pool2d(padded, 2, 1), 2, 1)
