"""Finding the leaf in an image, so that a border or a facing page does not shrink the writing."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.plugin import Box

THUMBNAIL = 192
PAPER_TOLERANCE = 30
"""How far a channel may stray from the paper's colour and still be paper."""
LEAST_LEAF = 0.4
"""Of the image's side. Something smaller is more likely a plate or a label than the leaf."""
DETAIL = 6
"""The contrast of the faintest stroke that keeps a border from being cut off."""
MOST_CONTENT, MARGIN = 0.72, 0.05
"""What fills less than this of a blank image's height is the leaf, with this much of its own height around it."""
DARK = 0.4
"""Of the paper's brightness. Nothing is written on what is darker."""
WIDEST = 1.6
"""An opening's width over its height. A wider leaf is scaled as if it were this tall."""


def find_leaf(image: NDArray[np.uint8]) -> tuple[Box, float]:
    """The part of the image worth searching, and the height of the leaf in pixels."""
    height, width = image.shape[:2]
    whole = Box(0, 0, width, height)
    if min(height, width) < THUMBNAIL:
        return whole, _height_of(whole)
    shrink = THUMBNAIL / math.sqrt(height * width)
    small = cv2.resize(image, (math.ceil(width * shrink), math.ceil(height * shrink)), interpolation=cv2.INTER_NEAREST)
    rows, columns = small.shape[:2]
    blank = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    middle = blank[rows // 4 : rows * 3 // 4 + 1 : 4, columns // 4 : columns * 3 // 4 + 1 : 4]
    colour = np.median(middle.reshape(-1, 3), axis=0)
    paper = cv2.inRange(blank, colour - PAPER_TOLERANCE, colour + PAPER_TOLERANCE)
    leaf = _extent(paper)
    if leaf.w < LEAST_LEAF * columns / 2 or leaf.h < LEAST_LEAF * rows:
        return whole, _height_of(whole)
    ground = cv2.cvtColor(blank, cv2.COLOR_RGB2GRAY)
    strokes = cv2.subtract(ground, cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)) >= DETAIL
    detailed = Box(*cv2.boundingRect((strokes & (ground > DARK * colour.mean())).astype(np.uint8)))
    searched = Box.around([leaf, detailed]) if detailed.area else leaf
    frame = Box(0, 0, columns, rows)
    # A white border passes for paper, but is flatter than any.
    corner = small[0, 0].astype(float)
    content = Box(*cv2.boundingRect(cv2.bitwise_not(cv2.inRange(small, corner - DETAIL, corner + DETAIL))))
    if LEAST_LEAF * rows < content.h < MOST_CONTENT * leaf.h:
        leaf = content.grown(content.h * MARGIN)
    return Box(*searched.grown(2).within(frame).moved(frame, whole).whole()), _height_of(leaf.moved(frame, whole))


def _extent(paper: cv2.typing.MatLike) -> Box:
    """The rows and columns that hold a good share of paper, which leaves out rulers and colour charts."""
    spans = []
    for axis in (0, 1):
        profile = cv2.reduce(paper, axis, cv2.REDUCE_AVG).ravel()
        held = np.flatnonzero(profile >= profile.max() / 4)
        spans.append((int(held[0]), int(held[-1] - held[0]) + 1))
    (x, w), (y, h) = spans
    return Box(x, y, w, h)


def _height_of(leaf: Box) -> float:
    return max(leaf.h, leaf.w / WIDEST)
