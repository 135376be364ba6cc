"""From an image to scored marks."""

import math
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.plugin import Box, Detection, Mark, ModelChoice
from iiifwr.runtime import content_hash, open_network
from iiifwr_heatmap.leaf import find_leaf
from iiifwr_heatmap.notes import find_notes, strength

PACKAGED = Path(__file__).parent / "model"
CELL, BLOCK = 8, 32
LEAF_HEIGHT = 768
MOST_ENLARGED = 2.0


class HeatmapDetector:
    height = 1024
    threshold = 0.8

    def __init__(self, choice: ModelChoice) -> None:
        path = (choice.path or PACKAGED) / "page.onnx"
        self._network = open_network(path, choice)
        self.model = content_hash(path, recipe="heatmap 1")

    def detect(self, image: NDArray[np.uint8]) -> Detection:
        searched, leaf_height = find_leaf(image)
        x, y, w, h = searched.whole()
        scale = min(LEAF_HEIGHT / leaf_height, MOST_ENLARGED)
        size = [max(round(side * scale / CELL), 1) * CELL for side in (w, h)]
        small = cv2.resize(image[y : y + h, x : x + w], size, interpolation=cv2.INTER_AREA)
        padded = cv2.copyMakeBorder(small, 0, -size[1] % BLOCK, 0, -size[0] % BLOCK, 0, value=(128, 128, 128))
        maps = self._network.run(None, {"rgb": padded[None]})
        logits, features = (out[0, ..., : size[1] // CELL, : size[0] // CELL] for out in maps)
        cells = Box(0, 0, *logits.shape[::-1])
        smooth = strength(logits)
        marks = tuple(Mark(n.box.moved(cells, searched), 1 / (1 + math.exp(-n.logit))) for n in find_notes(logits))
        row, column = np.unravel_index(smooth.argmax(), smooth.shape)
        vector = features[:, max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].mean((1, 2)) + 1e-6
        whole = Box(0, 0, image.shape[1], image.shape[0])
        left, top = round(x * cells.w / w), round(y * cells.h / h)
        right, bottom = round((whole.w - x - w) * cells.w / w), round((whole.h - y - h) * cells.h / h)
        heat = np.pad((127.5 + 127.5 * np.tanh(logits / 2)).astype(np.uint8), ((top, bottom), (left, right)))
        score = marks[0].score if marks else 1 / (1 + math.exp(-smooth.max()))
        return Detection(score, marks, heat, vector / np.linalg.norm(vector))
