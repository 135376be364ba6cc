"""From an image to scored marks: one quick look at the page, and a closer one at each candidate."""

import math
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.plugin import Box, Detection, Mark, ModelChoice
from iiifwr.runtime import content_hash
from iiifwr_heatmap import calibration
from iiifwr_heatmap.leaf import find_leaf
from iiifwr_heatmap.network import Map, Network
from iiifwr_heatmap.notes import Note, find_notes, strength, strongest

PACKAGED = Path(__file__).parent / "model"
PAGE_HEIGHT, CLOSER_HEIGHT = 768, 1024
"""How many pixels high each network sees the leaf."""
MOST_ENLARGED = 2.0
CLOSER_SIDE = 160
CLOSER_SHARE = 0.5
"""The closer look's say in a note's logit."""
MOST_LOOKS = 6
COMPANY = 1.5
"""Added to the logit of the other candidates on a page that is surely marked, since marks come in company."""
WARM = 2.0
"""A closer look raises a note's heat no further than this logit, or the print in its box would glow too."""


class HeatmapDetector:
    height = 1024

    def __init__(self, choice: ModelChoice) -> None:
        folder = choice.path or PACKAGED
        self.calibration = calibration.Calibration.read(folder)
        self.threshold = self.calibration.threshold
        files = [folder / name for name in ("page.onnx", "closer.onnx")]
        self._page, self._closer = (Network(file, choice) for file in files)
        self.model = content_hash(*files, folder / calibration.FILE, recipe="heatmap 2")

    def detect(self, image: NDArray[np.uint8]) -> Detection:
        searched, leaf_height = find_leaf(image)
        scale = min(PAGE_HEIGHT / leaf_height, MOST_ENLARGED)
        page = self._page.look(image, searched, scale)
        notes = find_notes(page.logits)
        shifts = self._second_thoughts(notes, image, page, scale * CLOSER_HEIGHT / PAGE_HEIGHT)
        heat = _heat(page, notes, shifts, Box(0, 0, *image.shape[1::-1]))
        notes = [replace(note, logit=note.logit + shift) for note, shift in zip(notes, shifts, strict=True)]
        notes.sort(key=lambda note: -note.logit)
        best = notes[0] if notes else strongest(page.logits)
        score = self.calibration.score(best.logit)
        logits = [min(note.logit + COMPANY * score, best.logit) for note in notes]
        boxes = [note.box.moved(page.cells, page.region) for note in notes]
        marks = tuple(map(Mark, boxes, map(self.calibration.score, logits)))
        return Detection(score, marks, heat, _features(page, *best.peak))

    def _second_thoughts(self, notes: list[Note], image: NDArray[np.uint8], page: Map, scale: float) -> list[float]:
        """What to add to each note's logit after a closer look at the strongest few."""
        seen, rest = notes[:MOST_LOOKS], notes[MOST_LOOKS:]
        shifts = [CLOSER_SHARE * (self._closer_logit(note, image, page, scale) - note.logit) for note in seen]
        # A page's other candidates tend to be as false as its first ones, but none is raised unseen.
        return shifts + [min(fmean(shifts), 0) for _ in rest]

    def _closer_logit(self, note: Note, image: NDArray[np.uint8], page: Map, scale: float) -> float:
        row, column = note.peak
        peak = Box(column + 0.5, row + 0.5, 0, 0).moved(page.cells, page.region)
        height, width = image.shape[:2]
        w, h = (min(math.ceil(CLOSER_SIDE / scale), side) for side in (width, height))
        x, y = min(max(round(peak.x - w / 2), 0), width - w), min(max(round(peak.y - h / 2), 0), height - h)
        closer = self._closer.look(image, Box(x, y, w, h), scale)
        cells = note.box.moved(page.cells, page.region).moved(closer.region, closer.cells)
        x, y, w, h = cells.within(closer.cells).whole()
        return float(strength(closer.logits)[y : y + h, x : x + w].max())


def _heat(page: Map, notes: list[Note], shifts: list[float], frame: Box) -> NDArray[np.uint8]:
    """The map's probabilities, as the closer looks leave them, over the whole image."""
    correction = np.zeros_like(page.logits)
    for note, shift in sorted(zip(notes, shifts, strict=True), key=lambda pair: -pair[0].box.area):
        x, y, w, h = note.box.whole()
        correction[y : y + h, x : x + w] = min(shift, max(WARM - note.logit, 0))
    probabilities = (127.5 + 127.5 * np.tanh((page.logits + correction) / 2)).astype(np.uint8)
    cells = frame.moved(page.region, page.cells)
    placing = np.array([(1, 0, -cells.x), (0, 1, -cells.y)])
    return np.asarray(cv2.warpAffine(probabilities, placing, (round(cells.w), round(cells.h))), np.uint8)


def _features(page: Map, row: int, column: int) -> NDArray[np.float32]:
    around = page.features[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].mean((0, 1)) + 1e-6
    return np.asarray(around / np.linalg.norm(around), np.float32)
