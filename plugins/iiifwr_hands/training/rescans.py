"""What scanning does to ink, imitated at random for each crop of a batch."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

BLUR_REACH = 4
"""In pixels. Beyond a crop's edge the blur sees paper."""


def between(like: Tensor, low: float, high: float) -> Tensor:
    """One random number for each crop."""
    return low + (high - low) * torch.rand(len(like), 1, 1, 1, device=like.device)


def field(like: Tensor, size: Sequence[int], grain: int) -> Tensor:
    """Smooth noise that changes every `grain` pixels."""
    knots = torch.randn(len(like), 1, size[0] // grain + 2, size[1] // grain + 2, device=like.device)
    return functional.interpolate(knots, list(size), mode="bilinear", align_corners=True)


def _blurred(ink: Tensor, sigma: Tensor) -> Tensor:
    offsets = torch.arange(-BLUR_REACH, BLUR_REACH + 1, device=ink.device)
    kernel = (-0.5 * (offsets / sigma) ** 2).softmax(-1)
    across = functional.conv2d(ink.transpose(0, 1), kernel, padding=(0, BLUR_REACH), groups=len(ink))
    return functional.conv2d(across, kernel.mT, padding=(BLUR_REACH, 0), groups=len(ink)).transpose(0, 1)


def rescanned(ink: Tensor) -> Tensor:
    """The ink as another scan would give it: blurred, among clutter, and cut again at another level."""
    size = ink.shape[2:]
    sigma = 0.3 + 1.5 * between(ink, 0, 1) ** 2
    grey = _blurred(ink, sigma)
    darkness = ((grey**2).sum((2, 3), keepdim=True) + 1) / (grey.sum((2, 3), keepdim=True) + 2)
    level = darkness * between(ink, 0.4, 1.1)
    unevenness = (field(ink, size, 16) + field(ink, size, 2)) * between(ink, 0, 0.3)
    grey = torch.maximum(grey * (1 + unevenness), level * _clutter(grey / darkness))
    sharpness = torch.maximum((1 + (2.5 * sigma) ** 2).sqrt(), 0.5 / level) * between(ink, 1, 2)
    cut = ((grey - level) * sharpness + 0.5).clamp(0, 1)
    return torch.where(between(ink, 0, 1) < 0.15, ink, cut)


def _clutter(ink: Tensor) -> Tensor:
    """Show-through, speckle and ruled lines, each in a few crops; it passes for ink where it exceeds 1."""
    size = ink.shape[2:]
    noise = field(ink, size, 3)
    verso = ink.roll(1, 0).flip(3) * (between(ink, 0.4, 0.7) + 0.25 * noise)
    speckle = noise * between(ink, 0.4, 0.65)
    rows = torch.arange(size[0], device=ink.device)[:, None] - between(ink, 0, size[0])
    rows = rows + torch.arange(size[1], device=ink.device) * between(ink, -0.03, 0.03)
    rule = (-((rows / between(ink, 0.8, 1.6)) ** 2)).exp() * (between(ink, 0.8, 2) + 0.4 * noise)
    kind = between(ink, 0, 1)
    clutter = torch.where(kind < 0.1, verso, torch.where(kind < 0.2, speckle, rule * (kind < 0.3)))
    return clutter * (clutter > 0.8)
