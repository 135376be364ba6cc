"""Training patches, cut at contour points and varied on the device that trains."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from iiifwr.corpus.writers.cuttings import Cutting
from iiifwr_paper.contour import PATCH, contour_points

_WINDOW = 56
"""Wide enough to hold a patch however it is varied."""
_POINTS = 1000
_MOST_LOG_SCALE, _MOST_TURN, _MOST_NOISE = 0.15, 0.04, 0.06
_LEVELS = (0.25, 0.75)


class Patches:
    """The lines lie end to end in one buffer, at a bit a pixel."""

    def __init__(self, lines: Sequence[Cutting], device: torch.device) -> None:
        bits, places, widths, start = [], [], [], 0
        for line in lines:
            ink = np.pad(line.ink, _WINDOW // 2)
            x, y = (contour_points(line.ink, _POINTS) + _WINDOW // 2).T
            places.append(np.resize(start + y * ink.shape[1] + x, _POINTS))
            widths.append(ink.shape[1])
            bits.append(np.packbits(ink))
            start += 8 * len(bits[-1])
        self._bits = torch.from_numpy(np.concatenate(bits)).to(device)
        self._places = torch.from_numpy(np.stack(places)).to(device)
        self._widths = torch.tensor(widths, device=device)

    def __call__(self, lines: Tensor) -> Tensor:
        """A random patch from each of these lines."""
        steps = torch.arange(_WINDOW, device=lines.device) - _WINDOW // 2
        centres = self._places[lines, torch.randint_like(lines, _POINTS)]
        places = centres[:, None, None] + steps[:, None] * self._widths[lines, None, None] + steps
        windows = self._bits[places >> 3] >> (7 - (places & 7)).to(torch.uint8) & 1
        return _rescanned(windows[:, None].float())


def _rescanned(windows: Tensor) -> Tensor:
    """Each window's middle at another size and angle, as if from another pen and scanner."""

    def between(low: float, high: float) -> Tensor:
        return windows.new_empty(len(windows), 1, 1, 1).uniform_(low, high)

    steps = torch.arange(PATCH, device=windows.device) - PATCH // 2
    scale, turn = between(-_MOST_LOG_SCALE, _MOST_LOG_SCALE).exp(), between(-_MOST_TURN, _MOST_TURN)
    x, y = steps[:, None] * scale, steps[:, None, None] * scale
    grid = (torch.cat([x - turn * y, y + turn * x], -1) + 0.5) / (_WINDOW / 2)
    blurred = torch.lerp(windows, functional.avg_pool2d(windows, 3, 1, 1), between(0, 1))
    soft = functional.grid_sample(blurred, grid, align_corners=False)
    return (soft + torch.randn_like(soft) * between(0, _MOST_NOISE) > between(*_LEVELS)).float()
