"""Training crops for the default network, cut, restyled and rescanned on the training device."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from iiifwr.plugin import STORED_PERIOD
from iiifwr_hands.training.network import PERIOD
from iiifwr_hands.training.rescans import between, field, rescanned

REFLECTIONS = list(product((1, -1), (1, -1)))
SHAPES = list(product((0, -0.35, 0.35), (1, 0.72, 1.38)))
STYLES = [(slant, stretch, mirror, flip) for flip, mirror in REFLECTIONS for slant, stretch in SHAPES]
"""Each slant, stretch and reflection of a writer counts as another writer. Reflections also stand for other scripts."""
ONE_LINE_SHARE = 0.45
SIZE_JITTER = 0.22
"""As a logarithm: how wrong the script size of a few words may be."""
SPOTS_PER_PAGE = 2000
SPOT_GRID = 3
WIDEST_WINDOW = 4096
"""In pixels. The buffer begins and ends with as much paper, so that a window's rows can always be copied whole."""


class Crops:
    """Draws crops from pages of numbered ink, which it keeps end to end in one buffer."""

    def __init__(self, inks: Sequence[NDArray[np.uint8]], writers: Sequence[str], device: torch.device) -> None:
        names, numbers = np.unique(writers, return_inverse=True)
        self.writers = len(names)
        self._device = device
        self._writer = torch.as_tensor(numbers, device=device)
        # Writers with many pages are drawn more often, but not in proportion.
        self._chance = torch.bincount(self._writer)[self._writer] ** -0.7
        self._styles = torch.tensor(STYLES, device=device)
        self._shape = torch.tensor([ink.shape for ink in inks], device=device)
        self._start = WIDEST_WINDOW + self._shape.prod(1).cumsum(0) - self._shape.prod(1)
        paper = np.zeros(WIDEST_WINDOW, np.uint8)
        self._buffer = torch.cat([torch.tensor(ink, device=device).flatten() for ink in (paper, *inks, paper)])
        rng = np.random.default_rng(0)
        self._spots = torch.as_tensor(np.stack([_spots(ink, rng) for ink in inks]), device=device)

    def draw(self, count: int, height: int, width: int, plain_share: float = 1) -> tuple[Tensor, Tensor]:
        """Ink from 0 to 1 at the network's script size, and each crop's class. All but `plain_share` are restyled."""
        page = torch.multinomial(self._chance, count, replacement=True)
        style = torch.randint(len(STYLES), (count,), device=self._device)
        style = style * (torch.rand(count, device=self._device) >= plain_share)
        window = self._window(page, 2 * height + width // 6, 2 * width + height // 2)
        step = STORED_PERIOD / PERIOD * between(window, -SIZE_JITTER, SIZE_JITTER).exp()
        ink = rescanned(_restyled(window, self._styles[style], step, height, width))
        return ink, self._writer[page] * len(STYLES) + style

    def draw_sizes(self, pairs: int, height: int, width: int, widest: float) -> tuple[Tensor, Tensor]:
        """Two crops in a row from each page, and the logarithm of how much too large each one's script is."""
        page = torch.multinomial(self._chance, pairs, replacement=True).repeat_interleave(2)
        styles = self._styles[torch.randint(len(STYLES), page.shape, device=self._device)]
        styles[:, 1] = 1  # a stretched script has no one size
        window = self._window(page, 4 * height, 4 * width)
        error = between(window, -widest, widest)
        # Drawn twice as large and then halved, so that thin strokes survive a strong reduction.
        large = _restyled(window, styles, STORED_PERIOD / PERIOD / 2 / error.exp(), 2 * height, 2 * width)
        return rescanned(functional.avg_pool2d(large, 2)), error.flatten()

    def _window(self, page: Tensor, height: int, width: int) -> Tensor:
        """The ink around a random spot of each page: all of it, or only that of the spot's line."""
        spot = self._spots[page, torch.randint(SPOTS_PER_PAGE, page.shape, device=self._device)]
        x, y, line = spot.T[..., None]
        page_height, page_width = self._shape[page].T[..., None]
        rows = y + torch.arange(height, device=self._device) - height // 2
        columns = x + torch.arange(width, device=self._device) - width // 2
        rows_inside, columns_inside = (rows >= 0) & (rows < page_height), (columns >= 0) & (columns < page_width)
        starts = self._start[page, None] + rows * rows_inside * page_width + columns[:, :1]
        numbers = self._buffer.unfold(0, width, 1)[starts] * rows_inside[:, :, None] * columns_inside[:, None]
        any_line = torch.rand(len(page), 1, 1, device=self._device) > ONE_LINE_SHARE
        shown: Tensor = (numbers > 0) & (any_line | (numbers == line[..., None].byte()))
        return shown[:, None].float()


def _spots(ink: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.int64]:
    """Random places on the ink: x, y and line."""
    grid = SPOT_GRID if ink[::SPOT_GRID, ::SPOT_GRID].any() else 1
    ys, xs = rng.choice(np.argwhere(ink[::grid, ::grid]), SPOTS_PER_PAGE).T * grid
    return np.stack([xs, ys, ink[ys, xs]], 1)


def _restyled(window: Tensor, styles: Tensor, step: Tensor, height: int, width: int) -> Tensor:
    """The window's middle in the given style, sampled every `step` pixels, with the drift that any hand has."""
    slant, stretch, mirror, flip = styles.T[..., None, None, None]
    down = torch.arange(height, device=window.device)[:, None] - height / 2
    along = torch.arange(width, device=window.device) - width / 2
    v = down * (step * flip / stretch.sqrt())
    u = along * (step * mirror * stretch.sqrt() * between(window, -0.07, 0.07).exp())
    u = u + v * (slant + between(window, -0.05, 0.05))
    turn = between(window, -0.08, 0.08)
    x = u - turn * v + 1.1 * field(window, (height, width), 20)
    y = v + turn * u + 1.1 * field(window, (height, width), 20)
    grid = torch.stack([x[:, 0] * (2 / window.shape[3]), y[:, 0] * (2 / window.shape[2])], -1)
    return functional.grid_sample(window, grid, align_corners=False)
