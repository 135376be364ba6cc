"""Telling ink from paper."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
"""An image of bytes. OpenCV's own annotations allow nothing narrower."""


def flatten(grey: Pixels) -> Pixels:
    """Divide out the paper: 255 is paper, 0 is black."""
    h, w = grey.shape
    k = max(1, round(max(h, w) / 500))
    small = cv2.resize(grey, (max(1, w // k), max(1, h // k)), interpolation=cv2.INTER_AREA)
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8)), (7, 7))
    return cv2.divide(grey, np.maximum(cv2.resize(paper, (w, h)), 1), scale=255)


def ink_level(flat: Pixels) -> float:
    """The value up to which flattened pixels are ink."""
    level, _ = cv2.threshold(flat.reshape(-1, 1), 0, 1, cv2.THRESH_BINARY + cv2.THRESH_OTSU)
    return min(max(level, 100), 225)
