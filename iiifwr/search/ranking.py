"""Ranking books by the evidence that they hold a hand.

The best of many samples is near a query by chance alone, and the mean of a book hides one reader among several. So each
book is judged by one hand, its nearest sample pooled with those like it, and penalised for its number of
comparisons.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iiifwr.search.codes import Vector
from iiifwr.search.gallery import NEAREST_PER_BOOK, BookSamples, Gallery
from iiifwr.search.strength import RIVALS, Calibration, Floats, capped, comparisons_among

LENGTH_PENALTY = 1.5
"""The power of a book's comparisons. Some hands are alike, so at 1 a wrong book of many hands often comes first."""
SHORT_BOOK = 12
"""In samples. The mean of a longer book may be that of many hands, which is near every query."""

Members = NDArray[np.intp]


@dataclass(frozen=True)
class Pool:
    """Writing that is taken to be in one hand."""

    vector: Vector
    ink: float

    @classmethod
    def of(cls, vectors: Vector, ink: Floats) -> "Pool":
        # The root keeps one long note from outvoting several short ones.
        total = np.sqrt(ink, dtype=np.float32) @ vectors
        return cls(total / (np.sqrt(total @ total) or np.float32(1)), float(ink.sum()))


def stacked(pools: Sequence[Pool]) -> tuple[Vector, Floats]:
    return np.array([pool.vector for pool in pools]), np.array([pool.ink for pool in pools])


@dataclass(frozen=True)
class NearestHand:
    """The hand in a book that is nearest to the query."""

    book: int
    samples: NDArray[np.int64]
    """Nearest first."""
    pool: Pool
    similarity: float
    comparisons: float
    odds: float = 0
    strict_odds: float = 0
    """At no less than the usual background."""
    probability: float | None = None
    """None where the model cannot vouch for one."""


@dataclass(frozen=True)
class BookRanking:
    candidates: list[NearestHand]
    """Best first."""
    background: float


def rank_books(
    query: Pool,
    gallery: Gallery,
    calibration: Calibration,
    count: int,
    rejected: Sequence[Pool] = (),
    also: Collection[int] = (),
) -> BookRanking:
    """At least `count` books, if the gallery has as many, and those that `also` names however far they are."""
    books = gallery.nearest_books(query.vector, max(count, RIVALS))
    if far := list(set(also) - {int(book.rows.books[0]) for book in books}):
        books += gallery.of_books(far).nearest_books(query.vector, len(far))
    if not books:
        return BookRanking([], calibration.usual_background)
    wholes = [_pool(book, slice(book.spread)) for book in books]
    scorer = _Scorer(query, rejected, calibration, calibration.background(stacked(wholes)[0] @ query.vector))
    found = scorer.nearest_hands(books, wholes)
    scorer = replace(scorer, background=calibration.background(np.array([each.similarity for each in found])))
    comparisons = np.array([each.comparisons for each in found]) * comparisons_among(len(found))
    pools = [each.pool for each in found]
    odds = scorer.of_pools(pools, comparisons)
    stricter = replace(scorer, background=max(scorer.background, calibration.usual_background))
    strict = stricter.of_pools(pools, comparisons)
    ranked = [
        replace(
            found[n],
            comparisons=float(comparisons[n]),
            odds=float(odds[n]),
            strict_odds=float(strict[n]),
            probability=calibration.probability(float(odds[n]), query.vector, pools[n].vector, float(strict[n])),
        )
        for n in np.argsort(-odds, kind="stable")
    ]
    return BookRanking(ranked, scorer.background)


def _pool(book: BookSamples, rows: slice | Members) -> Pool:
    return Pool.of(book.vectors[rows], book.rows.ink[rows])


def _comparisons(book: BookSamples, hand: Members) -> float:
    """How many such hands it has room for. The nearest few were picked from all of it, the rest from a spread."""
    among = book.size if len(hand) <= NEAREST_PER_BOOK else len(book.vectors)
    return float((among / len(hand)) ** LENGTH_PENALTY)


@dataclass(frozen=True)
class _Scorer:
    """It takes all the books at once, since NumPy's cost for each call would outweigh a book's arithmetic."""

    query: Pool
    rejected: Sequence[Pool]
    calibration: Calibration
    background: float

    def of_pools(self, pools: Sequence[Pool], comparisons: ArrayLike) -> Floats:
        vectors, ink = stacked(pools)
        return capped(self._odds([vectors], ink, comparisons), self.query.ink, ink)

    def nearest_hands(self, books: Sequence[BookSamples], wholes: Sequence[Pool]) -> list[NearestHand]:
        """Short samples may be too noisy to be grouped by hand, so a short book is also compared as a whole."""
        ink = np.concatenate([book.rows.ink for book in books])
        scores = _by_book(self._odds([book.vectors for book in books], ink), books)
        same_hand = self._same_hand(books, ink, [int(score.argmax()) for score in scores])
        parts = [_pool(book, own) for book, own in zip(books, same_hand, strict=True)]
        comparisons = np.array([_comparisons(book, own) for book, own in zip(books, same_hand, strict=True)])
        part_wins = self.of_pools(parts, comparisons) > self.of_pools(wholes, 1)
        found = []
        for n, book in enumerate(books):
            rows, is_divided = book.rows, len(same_hand[n]) < len(book.vectors)
            if is_divided and book.size > SHORT_BOOK:
                members, pool, compared = same_hand[n], parts[n], comparisons[n]
            elif is_divided and part_wins[n]:
                members, pool, compared = same_hand[n], parts[n], 2 * comparisons[n]
            else:
                members, pool, compared = np.arange(len(rows)), wholes[n], 2 if is_divided else 1
            best_first = rows.ids[members[np.argsort(-scores[n][members])]]
            found.append(
                NearestHand(int(rows.books[0]), best_first, pool, float(pool.vector @ self.query.vector), compared)
            )
        return found

    def _odds(self, blocks: Sequence[Vector], ink: Floats, comparisons: ArrayLike = 1) -> Floats:
        """Log odds for the query's hand, when that of any rejected sample could explain the writing too."""
        similarities = np.concatenate([vectors @ self.query.vector for vectors in blocks])
        odds = self.calibration.odds(similarities, self.background, self.query.ink, ink, comparisons)
        if not self.rejected:
            return odds
        others, other_ink = stacked(self.rejected)
        similarities = np.hstack([others @ vectors.T for vectors in blocks])
        rival = self.calibration.odds(similarities, self.background, other_ink[:, None], ink, RIVALS)
        return np.asarray(odds - np.logaddexp(0, rival.max(axis=0)))

    def _same_hand(self, books: Sequence[BookSamples], ink: Floats, anchors: Sequence[int]) -> list[Members]:
        """The rows in each anchor's hand. One note is a poor likeness of it, so the first found widen the search."""
        same_hand = [np.array([anchor]) for anchor in anchors]
        for _ in range(2):
            pools = [_pool(book, own) for book, own in zip(books, same_hand, strict=True)]
            similarities = np.concatenate([book.vectors @ pool.vector for book, pool in zip(books, pools, strict=True)])
            pooled_ink = np.repeat([pool.ink for pool in pools], [len(book.vectors) for book in books])
            alike = _by_book(
                self.calibration.odds_within_book(similarities, self.background, pooled_ink, ink) >= 0, books
            )
            for own, anchor in zip(alike, anchors, strict=True):
                own[anchor] = True
            same_hand = [own.nonzero()[0] for own in alike]
        return same_hand


def _by_book(values: NDArray[Any], books: Sequence[BookSamples]) -> list[NDArray[Any]]:
    edges = accumulate((len(book.vectors) for book in books), initial=0)
    return [values[start:end] for start, end in pairwise(edges)]
