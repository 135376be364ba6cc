"""Re-ranking pages by verdicts on other pages, from stored features and with no retraining.

The detector's log-odds are taken as right up to an error that pages share when they are in one book, when their best
candidates look alike, and when these lie alike. That error is a Gaussian process, fitted to the verdicts by Laplace's
method.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_SUREST = 1e-4
_FAR = 40  # beyond it the exponential is as good as nothing, and slow
ACROSS_BOOKS = 0.25
"""How much of what pages share by their look is left when they are in different books."""
SHARPNESS = 2
NEARBY, SIZED_ALIKE = 0.15, 0.5
"""The difference that matters in a box's centre, as a share of the page, and in the logarithm of its sides."""
_NEWTON_STEPS = 8


@dataclass(frozen=True)
class Evidence:
    """A row for each page."""

    scores: Floats
    books: NDArray[np.int64]
    features: NDArray[np.float32]
    """Unit vectors; zero where the detector gave none."""
    boxes: NDArray[np.float32]
    """The best candidate's x, y, w and h as shares of the page; zero where there is none."""

    def __getitem__(self, rows: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Evidence":
        return Evidence(self.scores[rows], self.books[rows], self.features[rows], self.boxes[rows])


@dataclass(frozen=True)
class Sharing:
    """The variance, in log-odds, of the error that two pages share."""

    anywhere: float = 0.5
    book: float = 1.0
    look: float = 2.0
    place: float = 3.0


SHARING = Sharing()


def chances(pages: Evidence, judged: Evidence, marked: NDArray[np.bool_], sharing: Sharing = SHARING) -> Floats:
    """The chance that each page is marked, given which of the judged pages are."""
    if not len(marked):
        return pages.scores
    pages, judged = _centred(pages, judged)
    prior, shared = _log_odds(judged.scores), _shared(judged, judged, sharing).astype(np.float64)
    weights: Floats = np.zeros(len(marked))
    for _ in range(_NEWTON_STEPS):
        error = shared @ weights
        chance = _chance(prior + error)
        slope = chance * (1 - chance)
        solved = np.linalg.solve(np.eye(len(marked)) + slope[:, None] * shared, slope * error + marked - chance)
        weights = np.asarray(solved, np.float64)
    return _chance(_log_odds(pages.scores) + _shared(pages, judged, sharing) @ weights.astype(np.float32))


def _centred(*groups: Evidence) -> list[Evidence]:
    """With what all the pages' features have in common taken out, which is most of them."""
    every = np.concatenate([group.features for group in groups])
    centre = every.sum(0) / max(int(every.any(1).sum()), 1)
    apart = [(group.features - centre) * group.features.any(1, keepdims=True) for group in groups]
    units = [each / np.maximum(np.linalg.norm(each, axis=1, keepdims=True), _SUREST) for each in apart]
    return [replace(group, features=features) for group, features in zip(groups, units, strict=True)]


def _shared(some: Evidence, others: Evidence, sharing: Sharing) -> NDArray[np.float32]:
    look = sharing.look * np.exp(SHARPNESS * (some.features @ others.features.T - 1))
    here, there = _places(some.boxes), _places(others.boxes)
    distances = (here**2).sum(1)[:, None] + (there**2).sum(1) - 2 * here @ there.T
    place = (
        sharing.place
        * np.exp(-np.clip(distances, 0, _FAR) / 2)
        * some.boxes.any(1, keepdims=True)
        * others.boxes.any(1)
    )
    together = some.books[:, None] == others.books
    return np.asarray(sharing.anywhere + ACROSS_BOOKS * look + together * (sharing.book + look + place), np.float32)


def _places(boxes: NDArray[np.float32]) -> NDArray[np.float32]:
    x, y, w, h = boxes.T
    # Measured from the middle, since rectos and versos mirror each other.
    centres = np.stack([np.abs(x + w / 2 - 0.5), y + h / 2], axis=1)
    return np.hstack([centres / NEARBY, np.log(np.maximum(boxes[:, 2:], _SUREST)) / SIZED_ALIKE])


def _log_odds(scores: Floats) -> Floats:
    held = np.clip(scores, _SUREST, 1 - _SUREST)
    return np.log(held / (1 - held))


def _chance(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
