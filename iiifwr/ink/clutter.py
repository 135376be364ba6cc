"""Telling writing from the other dark things on a page: specks, rules, the edges of leaves."""

import cv2
import numpy as np

from iiifwr.ink.paper import Pixels, resized

CELL = 8
NEIGHBOURHOOD = 5
"""In cells: about three letters."""
LEAST_EDGES = 0.012
"""The share of a neighbourhood's pixels that must start a stroke, both along rows and down columns."""
LEAST_BALANCE = 0.2
"""Writing has edges in both directions; the rarer must be this share of the commoner."""


def writing_area(ink: Pixels) -> Pixels:
    """255 in and round the writing and 0 elsewhere, on a coarse grid. `ink` is 0 or 255, at a period near 15."""
    if min(ink.shape) < 2 * CELL:
        return np.full((1, 1), 255, np.uint8)
    along = _share(cv2.subtract(ink[1:, 1:], ink[1:, :-1]))
    down = _share(cv2.subtract(ink[1:, 1:], ink[:-1, 1:]))
    rarer, commoner = np.minimum(along, down), np.maximum(along, down)
    written = (rarer > LEAST_EDGES * 255) & (rarer > LEAST_BALANCE * commoner)
    return cv2.dilate(written * np.uint8(255), np.ones((NEIGHBOURHOOD, NEIGHBOURHOOD), np.uint8))


def _share(edges: Pixels) -> Pixels:
    return cv2.blur(resized(edges, 1 / CELL).astype(np.float32), (NEIGHBOURHOOD, NEIGHBOURHOOD))


def strokes_within(ink: Pixels, mask: Pixels) -> Pixels:
    """255 on and round each connected stroke that lies mostly in the mask. Print that it only grazes is left out."""
    _, strokes, stats, _ = cv2.connectedComponentsWithStats(ink)
    inside = np.bincount(strokes[(mask > 0) & (ink > 0)], minlength=len(stats))
    kept = (2 * inside >= stats[:, cv2.CC_STAT_AREA]) * np.uint8(255)
    return cv2.dilate(kept[np.asarray(strokes, np.int32)], np.ones((3, 3), np.uint8))
