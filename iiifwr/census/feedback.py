"""Re-ranking pages by verdicts on other pages, from stored features and with no retraining.

The detector's log-odds are taken as right up to an error that is shared between pages of one book and between pages
that look alike. That error is a Gaussian process, fitted to the verdicts by Laplace's method.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_SUREST = 1e-4
_CLOSEST = 0.01
_NEWTON_STEPS = 8


@dataclass(frozen=True)
class Evidence:
    """A row for each page."""

    scores: Floats
    books: NDArray[np.int64]
    features: NDArray[np.float32]
    """Unit vectors; zero where the detector gave none."""

    def __getitem__(self, rows: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Evidence":
        return Evidence(self.scores[rows], self.books[rows], self.features[rows])


@dataclass(frozen=True)
class Sharing:
    """The variance, in log-odds, of the error that two pages share."""

    anywhere: float = 0.5
    book: float = 1.0
    look: float = 1.0
    look_in_book: float = 2.0
    sharpness: float = 8.0
    """How fast likeness falls with the distance between features, measured in the pages' mean distance."""


SHARING = Sharing()


def chances(pages: Evidence, judged: Evidence, marked: NDArray[np.bool_], sharing: Sharing = SHARING) -> Floats:
    """The chance that each page is marked, given which of the judged pages are."""
    if not len(marked):
        return pages.scores
    sharing = replace(sharing, sharpness=sharing.sharpness / _mean_distance(pages, judged))
    prior, shared = _log_odds(judged.scores), _shared(judged, judged, sharing).astype(np.float64)
    weights = np.zeros(len(marked))
    for _ in range(_NEWTON_STEPS):
        error = shared @ weights
        chance = _chance(prior + error)
        slope = chance * (1 - chance)
        weights = np.linalg.solve(np.eye(len(marked)) + slope[:, None] * shared, slope * error + marked - chance)
    return _chance(_log_odds(pages.scores) + _shared(pages, judged, sharing) @ weights.astype(np.float32))


def _mean_distance(pages: Evidence, judged: Evidence) -> float:
    """One minus the mean cosine between pages. Each detector's features have their own."""
    features = np.concatenate([pages.features, judged.features])
    centre = features.sum(0) / max(features.any(1).sum(), 1)
    return max(1 - float(centre @ centre), _CLOSEST)


def _shared(some: Evidence, others: Evidence, sharing: Sharing) -> NDArray[np.float32]:
    alike = np.exp(sharing.sharpness * np.minimum(some.features @ others.features.T - 1, 0))
    together = some.books[:, None] == others.books
    shared = sharing.anywhere + sharing.look * alike + together * (sharing.book + sharing.look_in_book * alike)
    return np.asarray(shared, np.float32)


def _log_odds(scores: Floats) -> Floats:
    held = np.clip(scores, _SUREST, 1 - _SUREST)
    return np.log(held / (1 - held))


def _chance(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2
