"""Telling ink from paper."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
"""An image of bytes. OpenCV's own annotations allow nothing narrower."""

PAPER = 255
CLOSING = 7
"""The paper is estimated on a grid with this many cells to the widest stroke."""
DARKEST_PAPER = 64
"""Contrast on anything darker, such as a scanner's bed, is not magnified further."""
FAINTEST_INK = 14
"""The least distance from the paper's usual value to the level of ink."""
GRAIN = 3.0
"""That distance in units of the paper's own spread."""
FAINTEST_WRITING, GRAIN_TO_WRITING, LEAST_WRITING = 20, 5, 10
"""A page is blank unless so many pixels are that much darker than the paper, in greys and in units of its grain."""
BLACK = 24
THUMBNAIL_PIXELS = 200_000


def resized(pixels: Pixels, factor: float) -> Pixels:
    """At another size, never less than a pixel."""
    size = [max(1, round(side * factor)) for side in pixels.shape[1::-1]]
    # Halving is several times faster than averaging over any other area.
    while pixels.shape[1] >= 1.6 * size[0] and pixels.shape[0] >= 1.6 * size[1]:
        height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
        pixels = cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC if factor > 1.2 else cv2.INTER_LINEAR)


def widest_stroke(grey: Pixels) -> float:
    """A generous guess from an image's shape alone, whether it shows a page, a line or a word."""
    short, long = sorted(grey.shape)
    return float(max(long / 45, min(short / 2, 45)))


def flatten(grey: Pixels, reach: float | None = None) -> Pixels:
    """Divide out the paper: 255 is paper, 0 is black. Anything dark that is wider than `reach` counts as paper."""
    cell = max(1, (reach or widest_stroke(grey)) / CLOSING)
    # A dark strip along the image's edge goes on beyond it, however narrow it looks.
    coarse = np.pad(resized(grey, 1 / cell), CLOSING, mode="edge")
    coarse = cv2.dilate(coarse, np.ones((CLOSING, CLOSING), np.uint8))
    # Eroding by a cell more than the dilation keeps the rim of a dark border from passing for a stroke.
    coarse = cv2.erode(coarse, np.ones((CLOSING + 2, CLOSING + 2), np.uint8))[CLOSING:-CLOSING, CLOSING:-CLOSING]
    paper = cv2.resize(coarse, grey.shape[::-1])
    floor = cv2.resize(np.maximum(coarse, DARKEST_PAPER), grey.shape[::-1]) if coarse.min() < DARKEST_PAPER else paper
    return cv2.bitwise_not(cv2.divide(cv2.subtract(paper, grey), floor, scale=PAPER))


def ink_level(flat: Pixels) -> float | None:
    """The value up to which flattened pixels are ink, if any are: Otsu's, but clear of the paper's grain."""
    values = np.ascontiguousarray(flat).reshape(1, -1)
    if not values.size:
        return None
    level = cv2.threshold(values, 0, 1, cv2.THRESH_BINARY + cv2.THRESH_OTSU)[0]
    counts = cv2.calcHist([values], [0], None, [256], [0, 256]).ravel()
    dark = np.cumsum(counts) / values.size
    # Two-tone images have no value between ink and paper, and Otsu's rule then stops at the ink.
    gap_end = np.searchsorted(dark, dark[int(level)], side="right")
    level = (level + gap_end) / 2
    paper_share = 1 - dark[int(min(level, PAPER))]
    lightest, usual = np.searchsorted(dark, 1 - paper_share * np.array([0.16, 0.5]))
    level = min(level, usual - max(FAINTEST_INK, GRAIN * (lightest - usual)))
    return float(level) if level >= 0 and dark[int(level)] else None


def is_blank(grey: Pixels, flat: Pixels) -> bool:
    """Whether nothing stands out from the paper's grain. Otsu's rule alone would find ink on any paper."""
    smooth = cv2.blur(flat, (3, 3))
    roughness = cv2.absdiff(grey[::4, 1:], grey[::4, :-1])[:, ::4]
    # The smoothest parts are paper even where the writing is dense.
    grain = np.quantile(roughness, 0.3) * PAPER / max(cv2.mean(grey)[0], DARKEST_PAPER)
    level = np.quantile(smooth[::4, ::4], 0.75) - max(FAINTEST_WRITING, GRAIN_TO_WRITING * grain)
    return bool(np.count_nonzero(smooth < level) < LEAST_WRITING)


def without_black_surround(grey: Pixels) -> Pixels:
    """With paper in place of the black that is laid round a line cut along its polygon, or round a turned scan."""
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    if np.mean(rim <= BLACK) < 0.6:
        return grey
    black = np.pad(grey <= BLACK, 1, constant_values=True).astype(np.uint8)
    cv2.floodFill(black, None, (0, 0), (2,))
    # The surround is grown a little, to cover its blurred edge.
    surround = cv2.dilate((black[1:-1, 1:-1] == 2).view(np.uint8), np.ones((5, 5), np.uint8))
    inside = grey[::3, ::3][surround[::3, ::3] == 0]
    return np.where(surround, np.uint8(np.quantile(inside, 0.65)), grey) if inside.size else grey


def is_negative(grey: Pixels) -> bool:
    """Whether the writing is lighter than its ground, as on some microfilms."""
    small = resized(grey, min(1, (THUMBNAIL_PIXELS / grey.size) ** 0.5))
    rows, columns = (side // 10 for side in small.shape)  # a light frame round dark paper is not writing
    small = np.ascontiguousarray(small[rows : len(small) - rows, columns : small.shape[1] - columns])
    darkest, middle, lightest = np.quantile(small[::2, ::2], [0.005, 0.5, 0.995])
    if middle - darkest > lightest - middle:
        return False
    # A page on a large dark bed is mostly dark too, but there the fine detail is dark on light.
    detail = small.astype(np.float32) - cv2.medianBlur(small, int(widest_stroke(small)) | 1)
    return bool((np.maximum(detail, 0) ** 3).sum() > 2 * (np.maximum(-detail, 0) ** 3).sum())
