"""Search by hand: which books hold the hand of this writing?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from iiifwr.errors import IiifwrError
from iiifwr.records.samples import Level, Sample, Specimen, lies_in
from iiifwr.records.writing import Query
from iiifwr.search.indexes import Indexes
from iiifwr.search.outcomes import IN_A_CROWD, UNDETECTED, noting_gone, outcome_of, why_nothing_in
from iiifwr.search.queries import Queries, Resolved
from iiifwr.search.ranking import NearestHand, Pool, rank_books
from iiifwr.search.records import BookMatch, Matches, Scope
from iiifwr.search.scopes import gallery_for
from iiifwr.search.strength import (
    CROWDED,
    ENOUGH_INK,
    FEWEST_COMPARISONS,
    LEAST_INK,
    ORDER_ONLY,
    Calibration,
    calibration_of,
    in_words,
)
from iiifwr.search.uploads import Uploads
from iiifwr.store.view import StoreView

if TYPE_CHECKING:
    from iiifwr.search.encoding import Encoding

MOST_BOOKS, MOST_PER_BOOK = 1000, 100
QUERY_SHOWN = 8
MOST_REJECTED = 200
"""The latest that count against writing like them. All of them leave the results."""


class SearchByHand:
    def __init__(self, store: StoreView, indexes: Indexes, uploads: Uploads, encoding: Callable[[], Encoding]) -> None:
        """`encoding` is called only for writing that has no sample, since it loads the models."""
        self._store, self._indexes, self._encoding, self.uploads = store, indexes, encoding, uploads

    def find(
        self,
        query: Query,
        scope: Scope | None = None,
        *,
        limit: int = 20,
        per_book: int = 4,
        patience: float | None = None,
    ) -> Matches:
        """The `limit` books most likely to hold the query's hand, each with its `per_book` nearest samples.

        With `patience`, it raises `NotYet` if a library takes more seconds than that to send an image.
        """
        if not (1 <= limit <= MOST_BOOKS and 1 <= per_book <= MOST_PER_BOOK):
            raise IiifwrError(f"Ask for 1 to {MOST_BOOKS:,} books, with 1 to {MOST_PER_BOOK} samples from each.")
        scope = scope or Scope()
        store = self._store.redacted() if scope.published_only else self._store
        queries = Queries(store, self._encoding, patience)
        query, gone = queries.standing(query)
        matches = self._find(store, query, queries.resolve(query), scope, limit, per_book)
        matches = replace(matches, provisional=store.has_unsearched_pages())
        return noting_gone(matches, gone, maybe_unpublished=not store.audience.sees_unpublished)

    def standing(self, query: Query) -> Query:
        """Without its parts that are gone, and with today's ids for its samples and hands."""
        return Queries(self._store, self._encoding).standing(query)[0]

    def specimens(self, page_id: int, level: Level | None = None) -> list[Specimen]:
        """A page's samples, each of which can be a query."""
        samples = self._store.samples.on_pages([self._store.books.page(page_id).id])[page_id]
        return [sample.specimen() for sample in samples if level in (None, sample.level)]

    def specimen(self, sample_id: int) -> Specimen:
        return self._store.samples.named([sample_id])[0].specimen()

    @property
    def calibration(self) -> Calibration:
        return calibration_of(self._store.models)

    def _find(
        self, store: StoreView, query: Query, resolved: Resolved, scope: Scope, limit: int, per_book: int
    ) -> Matches:
        gallery = gallery_for(store, self._indexes, scope, resolved.books if scope.other_books else ())
        gallery = gallery.without([p.id for p in resolved.rejected if p.id])
        if not scope.other_books:
            gallery = gallery.without(_same_writing(store, resolved.samples))
        searched, calibration = len(gallery.books()), self.calibration
        if not (samples := resolved.samples + resolved.accepted):
            return Matches("too little writing", why_nothing_in(query), (), (), searched)
        pool, rejected = _pooled(samples), [_pooled([sample]) for sample in resolved.rejected[-MOST_REJECTED:]]
        chosen = store.books.ids_of({sample.page.book for sample in resolved.accepted if sample.page})
        unjudged = gallery.without(_same_writing(store, resolved.accepted))
        ranking = rank_books(pool, unjudged, calibration, limit, rejected, chosen)
        # An accepted piece is in the query, so it cannot also be evidence for its own book.
        before = []
        if chosen and resolved.samples:
            before = rank_books(_pooled(resolved.samples), gallery, calibration, 1, also=chosen).candidates
        others = [each for each in ranking.candidates if each.book not in chosen][:limit]
        with store.reading():
            books = _chosen(store, resolved.accepted, ranking.candidates, before, pool, per_book)
            books += [
                replace(match, strength=None, probability=None, chosen=True)
                if match.book.key in resolved.attributed
                else match
                for match in _matches(store, others, pool, per_book)
            ][: max(limit - len(books), 0)]
        outcome, message = outcome_of(books, pool.ink, is_calibrated=calibration is not ORDER_ONLY)
        is_crowded = ranking.background >= CROWDED and searched >= FEWEST_COMPARISONS and pool.ink >= ENOUGH_INK
        message += IN_A_CROWD * (is_crowded and calibration is not ORDER_ONLY) + UNDETECTED * resolved.is_undetected
        refused = tuple(sample.specimen() for sample in resolved.rejected if sample.id in query.not_same)
        return Matches(outcome, message, _shown(resolved), tuple(books), searched, refused)


def _same_writing(store: StoreView, samples: Sequence[Sample]) -> list[int]:
    """The ids of these samples, and of those at any level that share their strokes."""
    on_page = store.samples.on_pages({sample.page.id for sample in samples if sample.page})
    return [
        other.id
        for sample in samples
        for other in (on_page[sample.page.id] if sample.page else ())
        if other.id and (lies_in(other.box, sample.box) or lies_in(sample.box, other.box))
    ]


def _matches(store: StoreView, candidates: Sequence[NearestHand], query: Pool, per_book: int) -> list[BookMatch]:
    matches = []
    samples = store.samples.by_id(n for each in candidates for n in each.samples[:per_book].tolist())
    for candidate in candidates:
        own = [samples[n] for n in candidate.samples[:per_book].tolist() if n in samples]
        if own and (page := own[0].page):  # or else it was deleted a moment ago
            likelihood = candidate.probability if query.ink >= LEAST_INK else candidate.probability and 0.0
            shown = tuple(p.specimen(float(p.vector @ query.vector)) for p in own)
            book = store.books.get(page.book)
            matches.append(BookMatch(book, in_words(likelihood), likelihood, candidate.similarity, shown))
    return matches


def _chosen(
    store: StoreView,
    accepted: Sequence[Sample],
    refined: Sequence[NearestHand],
    before: Sequence[NearestHand],
    query: Pool,
    per_book: int,
) -> list[BookMatch]:
    """The books of the accepted pieces: each with those, its next nearest, and what the model said `before`."""
    matches = []
    for book in map(store.books.get, dict.fromkeys(sample.page.book for sample in accepted if sample.page)):
        own = [sample for sample in accepted if sample.page and sample.page.book == book.key]
        shown = [sample.specimen(float(sample.vector @ query.vector)) for sample in own]
        for rest in _matches(store, [each for each in refined if each.book == book.id], query, per_book):
            shown += rest.samples
        alone = next((each for each in before if each.book == book.id), None)
        likelihood, similarity = (alone.probability, alone.similarity) if alone else (None, shown[0].similarity or 0)
        matches.append(BookMatch(book, in_words(likelihood), likelihood, similarity, tuple(shown), chosen=True))
    return matches


def _pooled(samples: Sequence[Sample]) -> Pool:
    """Without specks, unless there is nothing else."""
    samples = [sample for sample in samples if sample.ink >= LEAST_INK] or [max(samples, key=lambda sample: sample.ink)]
    return Pool.of(np.stack([sample.vector for sample in samples]), np.array([sample.ink for sample in samples]))


def _shown(resolved: Resolved) -> tuple[Specimen, ...]:
    largest = sorted(resolved.samples or resolved.accepted, key=lambda sample: -sample.ink)
    return tuple(sample.specimen() for sample in largest[:QUERY_SHOWN])
