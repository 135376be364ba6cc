"""Figures from scores and labels. Each is NaN where it is undefined, and none gains from the order of tied pages."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from iiifwr.geometry import Box

TOP = 100
"""The pages of a ranking that the paper judges."""
FALSE_RATE = 0.01

Flags = NDArray[np.bool_]
Scores = NDArray[np.float64]


def share(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan


def ranking(marked: Flags, scores: Scores) -> NDArray[np.intp]:
    """Pages from best to worst, with the clean ones first among equals."""
    return np.lexsort((marked, -scores))


def precision_recall(marked: Flags, scores: Scores) -> tuple[Scores, Scores, Scores]:
    """Precision, recall and the share of clean pages passed, as the threshold falls through each distinct score."""
    order = ranking(marked, scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.cumsum(marked[order])[ends]
    false = ends + 1 - hits
    return hits / (ends + 1), hits / max(hits[-1], 1), false / max(false[-1], 1)


def page_ap(marked: Flags, scores: Scores) -> float:
    """Average precision over the whole ranking."""
    if not marked.any():
        return math.nan
    precision, recall, _ = precision_recall(marked, scores)
    return float(precision @ np.diff(recall, prepend=0))


def recall_at_false_rate(marked: Flags, scores: Scores, rate: float = FALSE_RATE) -> float:
    """The share of marked pages found by the lowest threshold that passes at most `rate` of the clean ones."""
    if marked.all() or not marked.any():
        return math.nan
    _, recall, false = precision_recall(marked, scores)
    return float(recall[false <= rate].max(initial=0))


def top_ap(hits: Flags, relevant: int) -> float:
    """Average precision of the first `TOP` of a ranking, out of as many relevant pages as would fit there."""
    ranks = np.flatnonzero(hits[:TOP]) + 1
    return share((np.arange(1, len(ranks) + 1) / ranks).sum(), min(relevant, TOP))


def matched_boxes(found: Sequence[Box], true: Sequence[Box], least_overlap: float) -> int:
    """How many found boxes, taken best first, each have a true box of their own."""
    free = list(true)
    for box in found:
        nearest = max(free, key=box.overlap, default=None)
        if nearest and box.overlap(nearest) >= least_overlap:
            free.remove(nearest)
    return len(true) - len(free)
