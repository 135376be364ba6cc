"""Training patches, cut at contour points and varied on the device that trains."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from iiifwr.plugin.training import Cutting
from iiifwr_hands.training.crops import SHAPES
from iiifwr_hands.training.rescans import BLUR_REACH, between, rescanned
from iiifwr_paper.contour import PATCH, contour_points

TWICE_EVERY = 4
"""One place in so many is cut a second time."""
_WINDOW = 80
"""Wide enough to hold a patch and its margin in any style."""
_POINTS = 1000
_STYLES = [(slant, stretch, mirror) for slant, stretch in SHAPES for mirror in (1, -1)]
"""A slant, a stretch and a mirroring. Each makes another writer of a writer; the first changes nothing."""
_PLAIN_SHARE = 0.25
_SIZE_JITTER, _TURN, _SHIFT = 0.18, 0.06, 2.5
"""As a logarithm, in radians, and in pixels."""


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
        self._styles = torch.tensor(_STYLES, device=device)
        self._widths = torch.tensor(widths, device=device)

    def __call__(self, lines: Tensor, writers: Tensor) -> Tensor:
        """A random patch from each of these lines, and after them those that are cut twice, as another scan shows them.

        All patches of one writer, numbered from 0, share a style.
        """
        styles = torch.randint_like(lines, len(_STYLES)) * (torch.rand(len(lines), device=lines.device) > _PLAIN_SHARE)
        steps = torch.arange(_WINDOW, device=lines.device) - _WINDOW // 2
        centres = self._places[lines, torch.randint_like(lines, _POINTS)]
        places = centres[:, None, None] + steps[:, None] * self._widths[lines, None, None] + steps
        windows = self._bits[places >> 3] >> (7 - (places & 7)).to(torch.uint8) & 1
        each = torch.arange(len(lines), device=lines.device)
        cut = torch.cat([each, each[::TWICE_EVERY]])
        ink = rescanned(_styled(windows[cut, None].float(), self._styles[styles[writers[cut]]]))
        return (ink[..., BLUR_REACH:-BLUR_REACH, BLUR_REACH:-BLUR_REACH] > 0.5).float()


def _styled(windows: Tensor, styles: Tensor) -> Tensor:
    """Each window's middle in its style, a little out of size, turned and shifted.

    It is a patch with a margin, without which a rescan's blur would fade the strokes at its edge.
    """
    steps = torch.arange(-BLUR_REACH, PATCH + BLUR_REACH, device=windows.device) - PATCH // 2
    slant, stretch, mirror = styles.T[..., None, None, None]
    size, turn = between(windows, -_SIZE_JITTER, _SIZE_JITTER).exp(), between(windows, -_TURN, _TURN)
    v = steps[:, None, None] * size / stretch.sqrt()
    u = steps[:, None] * size * stretch.sqrt() * mirror + slant * v
    x = u - turn * v + between(windows, -_SHIFT, _SHIFT)
    y = v + turn * u + between(windows, -_SHIFT, _SHIFT)
    return functional.grid_sample(windows, (torch.cat([x, y], -1) + 0.5) / (_WINDOW / 2), align_corners=False)
