"""Cutting an image's ink free of its paper, at a standard script size."""

from dataclasses import dataclass

import cv2
import numpy as np

from iiifwr.geometry import Box
from iiifwr.ink.paper import Pixels, flatten, ink_level
from iiifwr.ink.size import stroke_period

STORED_PERIOD = 20
"""Pixels from one stroke to the next in ink that is kept for training; near 300 dpi for modern hands."""


@dataclass(frozen=True)
class Ink:
    pixels: Pixels
    """From 0 (paper) to 255 (ink)."""
    box: Box
    """The part of the image that the pixels cover."""
    period: float
    """From one stroke to the next, in the image's pixels."""

    @property
    def frame(self) -> Box:
        return Box(0, 0, self.pixels.shape[1], self.pixels.shape[0])

    @property
    def scale(self) -> float:
        """Pixels of ink for each pixel of the image."""
        return (self.frame.w + self.frame.h) / (self.box.w + self.box.h)


def resized(pixels: Pixels, factor: float) -> Pixels:
    size = [max(1, round(side * factor)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)


def _without_specks(ink: Pixels, area: float) -> Pixels:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink, connectivity=8)
    h, w = ink.shape
    keep = stats[:, 4] >= area
    if min(h, w) > 400:
        keep &= (stats[:, 2] < 0.6 * w) & (stats[:, 3] < 0.5 * h)
    keep[0] = False
    return keep.astype(np.uint8)[labels]


def cut_ink(image: Pixels, period: float = STORED_PERIOD, mask: Pixels | None = None) -> Ink | None:
    """The writing in an RGB or grey image with its strokes `period` apart, or None when there is none.

    `mask` covers the image at any resolution, and is zero where ink is to be ignored.
    """
    flat = flatten(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image)
    inside = flat[::2, ::2]
    if mask is not None:
        mask = cv2.resize(mask, flat.shape[::-1], interpolation=cv2.INTER_NEAREST)
        inside = inside[mask[::2, ::2] > 0]
        flat = np.where(mask > 0, flat, 255).astype(np.uint8)
    if not inside.size:
        return None
    level = ink_level(inside)
    found = stroke_period(_without_specks((flat <= level).astype(np.uint8), 8))
    if found is None:
        return None
    large = resized(flat, float(np.clip(STORED_PERIOD / found, 0.15, 3.5)))
    ink = _without_specks((large <= level).astype(np.uint8), STORED_PERIOD**2 / 40)
    x, y, w, h = cv2.boundingRect(ink)
    if not w:
        return None
    box = Box(x, y, w, h).moved(Box(0, 0, *ink.shape[::-1]), Box(0, 0, *flat.shape[::-1]))
    return Ink(resized(ink[y : y + h, x : x + w] * 255, period / STORED_PERIOD), box, found)
