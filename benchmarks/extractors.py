"""Ways to spend less time in a slow extractor."""

import numpy as np

from iiifwr.plugin import POINTS_PER_LINE
from iiifwr.plugin.hands import Extractor, Features


class Thinned:
    """It samples fewer points of each line."""

    def __init__(self, extractor: Extractor, points: int) -> None:
        self._extractor, self._share = extractor, points / POINTS_PER_LINE
        self.model, self.folder, self.period = f"{extractor.model} {points}", extractor.folder, extractor.period

    def extract(self, ink: np.ndarray, lines: float = 1) -> Features:
        return self._extractor.extract(ink, min(lines, self._share))


class Remembering:
    """It keeps all its features, for a second encoder."""

    def __init__(self, extractor: Extractor) -> None:
        self._extractor = extractor
        self.model, self.folder, self.period = extractor.model, extractor.folder, extractor.period
        self._known: dict[tuple[object, ...], Features] = {}

    def extract(self, ink: np.ndarray, lines: float = 1) -> Features:
        if (key := (np.packbits(ink).tobytes(), ink.shape, lines)) not in self._known:
            self._known[key] = self._extractor.extract(ink, lines)
        return self._known[key]
