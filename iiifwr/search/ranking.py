"""Ranking books by the evidence that they hold a hand.

The best of many samples is near a query by chance alone, and the mean of a book hides one reader among several. So each
book is judged by one hand, its nearest sample pooled with those like it, and pays for the tries that it had.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iiifwr.search.gallery import NEAREST_PER_BOOK, Gallery
from iiifwr.search.shards import Rows, Vector, widen
from iiifwr.search.strength import RIVALS, Calibration, Floats, restrained, tries_among

MOST_PER_BOOK = 192
"""A larger book is judged by its nearest samples and about this many others, evenly spread."""
LENGTH_PENALTY = 1.4
"""The power of a book's tries at which, on the calibration writers, a long wrong book is no likelier to come first."""


@dataclass(frozen=True)
class Pool:
    """Writing that is taken to be in one hand."""

    vector: Vector
    ink: float

    @classmethod
    def of(cls, vectors: Vector, ink: Floats) -> "Pool":
        # The root keeps one long note from outvoting several short ones.
        total = np.sqrt(ink, dtype=np.float32) @ vectors
        return cls(total / (np.linalg.norm(total) or np.float32(1)), float(ink.sum()))


def stacked(pools: Sequence[Pool]) -> tuple[Vector, Floats]:
    return np.array([pool.vector for pool in pools]), np.array([pool.ink for pool in pools])


@dataclass(frozen=True)
class Candidate:
    """The hand in a book that is nearest to the query."""

    book: int
    samples: NDArray[np.int64]
    """Nearest first."""
    pool: Pool
    similarity: float
    tries: float
    odds: float = 0


@dataclass(frozen=True)
class Ranking:
    candidates: list[Candidate]
    """Best first."""
    chance: float


def rank_books(
    query: Pool, gallery: Gallery, calibration: Calibration, count: int, rejected: Sequence[Pool] = ()
) -> Ranking:
    """At least `count` books, if the gallery has as many."""
    books = gallery.nearest_books(query.vector, count, max(count, RIVALS), MOST_PER_BOOK)
    if not books:
        return Ranking([], calibration.usual_chance)
    vectors = [widen(rows.packed) for rows, _ in books]
    wholes = [Pool.of(own, rows.ink) for own, (rows, _) in zip(vectors, books, strict=True)]
    chance = calibration.chance(np.array([whole.vector @ query.vector for whole in wholes]))
    judge = _Judge(query, rejected, calibration, chance)
    found = [judge.nearest_hand(*book, own, whole) for book, own, whole in zip(books, vectors, wholes, strict=True)]
    judge = replace(judge, chance=calibration.chance(np.array([each.similarity for each in found])))
    tries = np.array([each.tries for each in found]) * tries_among(len(found))
    odds = judge.of_pools([each.pool for each in found], tries)
    order = np.argsort(-odds, kind="stable")
    return Ranking([replace(found[n], tries=float(tries[n]), odds=float(odds[n])) for n in order], judge.chance)


@dataclass(frozen=True)
class _Judge:
    query: Pool
    rejected: Sequence[Pool]
    calibration: Calibration
    chance: float

    def odds(self, vectors: Vector, ink: Floats, tries: ArrayLike = 1) -> Floats:
        """Log odds for the query's hand, when that of any rejected sample could explain the writing too."""
        odds = self.calibration.odds(vectors @ self.query.vector, self.chance, self.query.ink, ink, tries)
        if not self.rejected:
            return odds
        others, other_ink = stacked(self.rejected)
        rival = self.calibration.odds(others @ vectors.T, self.chance, other_ink[:, None], ink, RIVALS)
        return np.asarray(odds - np.logaddexp(0, rival.max(axis=0)))

    def of_pools(self, pools: Sequence[Pool], tries: ArrayLike) -> Floats:
        vectors, ink = stacked(pools)
        return restrained(self.odds(vectors, ink, tries), self.query.ink, ink)

    def nearest_hand(self, rows: Rows, size: int, vectors: Vector, whole: Pool) -> Candidate:
        """Scraps may be too poor to show that they are kin, so the book as a whole is weighed too, as a second try."""
        appeal = self.odds(vectors, rows.ink)
        members, pool, tries = np.arange(len(rows)), whole, 1.0
        kin = self._kin(int(appeal.argmax()), vectors, rows.ink)
        if len(kin) < len(rows):
            # The nearest few were picked from the whole book, and the others from an even spread of it.
            room = (size if len(kin) <= NEAREST_PER_BOOK else len(rows)) / len(kin)
            part, part_tries = Pool.of(vectors[kin], rows.ink[kin]), room**LENGTH_PENALTY
            tries = 2.0
            if self.of_pools([whole, part], [tries, tries * part_tries]).argmax():
                members, pool, tries = kin, part, tries * part_tries
        best_first = rows.ids[members[np.argsort(-appeal[members], kind="stable")]]
        return Candidate(int(rows.books[0]), best_first, pool, float(pool.vector @ self.query.vector), tries)

    def _kin(self, anchor: int, vectors: Vector, ink: Floats) -> NDArray[np.intp]:
        """The rows in the anchor's hand. One note is a poor likeness of a hand, so the first found widen the search."""
        kin = np.array([anchor])
        for _ in range(2):
            pool = Pool.of(vectors[kin], ink[kin])
            alike = self.calibration.odds_within_book(vectors @ pool.vector, self.chance, pool.ink, ink) >= 0
            alike[anchor] = True
            kin = np.flatnonzero(alike)
            if len(kin) in (1, len(ink)):
                break
        return kin
