"""Running one heat-map network over a part of an image."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.plugin import Box, ModelChoice
from iiifwr.runtime import open_network

CELL, BLOCK = 8, 32
"""Pixels to a cell of the map, and the multiple that the network needs its sides to be."""


@dataclass(frozen=True)
class Map:
    region: Box
    """The image's pixels that the cells cover."""
    logits: NDArray[np.float32]
    features: NDArray[np.float32]
    """Rows × columns × features."""

    @property
    def cells(self) -> Box:
        return Box(0, 0, *self.logits.shape[::-1])


class Network:
    def __init__(self, path: Path, choice: ModelChoice) -> None:
        self._session = open_network(path, choice)

    def look(self, image: NDArray[np.uint8], region: Box, scale: float) -> Map:
        x, y, w, h = region.whole()
        columns, rows = (max(round(side * scale / CELL), 1) for side in (w, h))
        pixels = cv2.cvtColor(_resized(image[y : y + h, x : x + w], columns * CELL, rows * CELL), cv2.COLOR_RGB2RGBA)
        padded = cv2.copyMakeBorder(pixels, 0, -rows * CELL % BLOCK, 0, -columns * CELL % BLOCK, cv2.BORDER_REPLICATE)
        logits, features = (out[0, :rows, :columns] for out in self._session.run(None, {"rgba": padded[None]}))
        return Map(Box(x, y, w, h), logits, features)


def _resized(pixels: cv2.typing.MatLike, width: int, height: int) -> cv2.typing.MatLike:
    """Halving and then interpolating keeps thin strokes as averaging over areas does, in a fifth of the time."""
    while pixels.shape[0] > 1.7 * height and pixels.shape[1] > 1.7 * width:
        rows, columns = pixels.shape[0] // 2, pixels.shape[1] // 2
        pixels = cv2.resize(pixels[: rows * 2, : columns * 2], (columns, rows), interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, (width, height))
