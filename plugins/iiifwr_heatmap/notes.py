"""From a map of logits to candidate notes: words and lines that lie together make one."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.plugin import Box

LEVELS = (0.0, -1.25, -2.5)
"""The logits at which notes are outlined. Each takes the first that it reaches, so that doubt does not widen it."""
GAP = (3, 5)
"""Rows and columns of the closing that joins words and lines."""
MOST = 100


@dataclass(frozen=True)
class Note:
    """In cells of the map."""

    box: Box
    peak: tuple[int, int]
    """Row and column of the strongest cell."""
    logit: float


def strength(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each cell's logit averaged with its neighbours', so that one stray cell counts for little."""
    return np.asarray(cv2.GaussianBlur(logits, (3, 3), 0, borderType=cv2.BORDER_REPLICATE), np.float32)


def strongest(logits: NDArray[np.float32]) -> Note:
    """The one cell that stands for a page without candidates."""
    smooth = strength(logits)
    row, column = divmod(int(smooth.argmax()), smooth.shape[1])
    return Note(Box(column, row, 1, 1), (row, column), float(smooth[row, column]))


def find_notes(logits: NDArray[np.float32]) -> list[Note]:
    """The candidates, strongest first."""
    smooth = strength(logits)
    notes: list[Note] = []
    for level in LEVELS:
        if smooth.max() > level:
            notes += _outlined(np.maximum(logits, smooth) > level, smooth, level, notes)
    return sorted(notes, key=lambda note: -note.logit)[:MOST]


def _outlined(written: NDArray[np.bool_], smooth: NDArray[np.float32], level: float, known: list[Note]) -> list[Note]:
    joined = cv2.dilate(written.astype(np.uint8), np.ones(GAP, np.uint8))
    _, labels, areas, _ = cv2.connectedComponentsWithStats(joined, connectivity=4)
    fresh = set(np.unique(labels[smooth > level]).tolist()) - {labels[note.peak] for note in known}
    notes = []
    for label in sorted(fresh):
        x, y, w, h, _ = areas[label].tolist()
        part = np.s_[y : y + h, x : x + w]
        cells = written[part] & (labels[part] == label)
        row, column = divmod(int(np.where(cells, smooth[part], -np.inf).argmax()), w)
        left, top, across, down = cv2.boundingRect(cells.astype(np.uint8))
        peak = (y + row, x + column)
        notes.append(Note(Box(x + left, y + top, across, down), peak, float(smooth[peak])))
    return notes
