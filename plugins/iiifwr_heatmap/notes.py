"""From a map of logits to candidate notes: words and lines that lie together make one."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.plugin import Box

FAINTEST = -2.5
"""The logit from which a cell can start a candidate."""
EDGE = -0.5
"""The logit at which a confident note ends."""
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


def find_notes(logits: NDArray[np.float32]) -> list[Note]:
    """The candidates, strongest first."""
    smooth = strength(logits)
    nearby_peak = cv2.dilate(smooth, np.ones((7, 7), np.uint8))
    # A faint note is outlined relative to its own peak; a strong one must not spread into the doubt around it.
    written = (np.maximum(logits, smooth) > np.minimum(nearby_peak - 1, EDGE)) & (nearby_peak > FAINTEST)
    if not written.any():
        return []
    joined = cv2.dilate(written.astype(np.uint8), np.ones(GAP, np.uint8))
    _, labels, areas, _ = cv2.connectedComponentsWithStats(joined, connectivity=4)
    notes = []
    for label, (x, y, w, h, _) in enumerate(areas[1:].tolist(), 1):
        part = np.s_[y : y + h, x : x + w]
        cells = written[part] & (labels[part] == label)
        row, column = divmod(int(np.where(cells, smooth[part], -np.inf).argmax()), w)
        left, top, across, down = cv2.boundingRect(cells.astype(np.uint8))
        peak = (y + row, x + column)
        notes.append(Note(Box(x + left, y + top, across, down), peak, float(smooth[peak])))
    return sorted(notes, key=lambda note: -note.logit)[:MOST]
