"""The default extractor: one convolutional pass gives a feature for every inked cell of 8 × 8 pixels."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iiifwr.plugin import ModelChoice
from iiifwr.plugin.hands import Features, model_file
from iiifwr.runtime import content_hash, open_network

PACKAGED = Path(__file__).parent / "model"
CELL = 8
MARGIN = 16


class Conv:
    period = 15.0

    def __init__(self, choice: ModelChoice) -> None:
        self.folder = choice.path or PACKAGED
        path = model_file(self.folder, "conv.onnx")
        self._network = open_network(path, choice)
        self.model = content_hash(path)

    def extract(self, ink: NDArray[np.uint8], lines: float = 1) -> Features:
        padded = np.pad(ink, [(MARGIN, MARGIN + -side % CELL) for side in ink.shape])
        vectors, weights = self._network.run(None, {"ink": padded[None, None] / np.float32(255)})
        rows, columns = np.nonzero(weights[0].any(0))
        points = (np.stack([columns, rows], 1) * CELL + CELL / 2 - MARGIN).astype(np.float32)
        return Features(points, vectors[0][:, rows, columns].T, weights[0][:, rows, columns].T)
