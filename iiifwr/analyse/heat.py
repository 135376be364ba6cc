"""A page's heat map as it is stored, and the part of it under a box."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.geometry import Box

STEP = 16
"""Stored heat is rounded down to this, which makes a clean page's map a few bytes."""
SURE = 128
LARGEST_SIDE = 1024


@dataclass(frozen=True)
class Heat:
    png: bytes
    frame: Box
    """The canvas, which the PNG covers."""

    @classmethod
    def of(cls, cells: NDArray[np.uint8], region: Box, frame: Box) -> Self:
        """From a detector's map of `region`."""
        size = frame.moved(region, Box(0, 0, *cells.shape[::-1]))
        cells = _resample(cells, region, frame, min(round(size.w), LARGEST_SIDE), min(round(size.h), LARGEST_SIDE))
        return cls(cv2.imencode(".png", cells // STEP * STEP)[1].tobytes(), frame)

    def under(self, box: Box, width: int, height: int) -> NDArray[np.uint8] | None:
        """None where the detector saw no handwriting, as under a faint note that a person has boxed."""
        cut = _resample(self._cells, self.frame, box, width, height)
        return cut if cut.max() >= SURE else None

    @cached_property
    def _cells(self) -> NDArray[np.uint8]:
        return np.asarray(cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)


def _resample(cells: NDArray[np.uint8], covered: Box, wanted: Box, width: int, height: int) -> NDArray[np.uint8]:
    width, height = max(width, 1), max(height, 1)
    source = wanted.moved(covered, Box(0, 0, *cells.shape[::-1]))
    sx, sy = source.w / width, source.h / height
    # OpenCV's coordinates are those of pixel centres.
    warp = np.array([[sx, 0, source.x + (sx - 1) / 2], [0, sy, source.y + (sy - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    resampled = cv2.warpAffine(cells, warp, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(resampled, np.uint8)
