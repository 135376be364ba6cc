"""The samples that one search may return, and the nearest of them.

A query is compared with the codes of all of them. Those that the codes cannot rule out are ordered by their vectors.
The rest of their books is weighed by its codes, since reading thousands of vectors would take most of a search's time.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from iiifwr.search.codes import Vector, widen
from iiifwr.search.shards import Columns, Mask, Rows, Shard

NEAREST_PER_BOOK, SPREAD_PER_BOOK = 8, 64

Places = list[tuple[Shard, NDArray[np.intp]]]
"""Samples without a copy of them: shards, and some rows of each, in order."""


@dataclass(frozen=True)
class BookSamples:
    """A book's samples. Of a long one: an even spread, and then those nearest to the query."""

    rows: Columns
    vectors: Vector
    """Exact for the samples that put it among the nearest books. The others are as near as their codes tell."""
    spread: int
    """How many of the rows, from the first, were chosen without regard to the query."""
    size: int
    """How many samples the book has."""


@dataclass(frozen=True)
class Gallery:
    parts: Sequence[tuple[Shard, Mask]]
    """Each shard, and which of its rows are allowed."""
    packed: Callable[[list[int]], dict[int, bytes]]
    """The vectors of those of these samples that still exist, by id."""

    @classmethod
    def of(cls, rows: Rows) -> Gallery:
        """Of samples that are in no workspace."""
        shard = Shard.of(rows)
        return cls(
            [(shard, shard.alive)], lambda ids: dict(zip(ids, map(bytes, rows.packed[rows.of(ids)]), strict=True))
        )

    def __len__(self) -> int:
        return sum(int(np.count_nonzero(allowed)) for _, allowed in self.parts)

    def where(self, test: Callable[[Columns], Mask]) -> Gallery:
        parts = ((shard, allowed & test(shard.columns)) for shard, allowed in self.parts)
        return replace(self, parts=[(shard, allowed) for shard, allowed in parts if allowed.any()])

    def of_books(self, books: Sequence[int]) -> Gallery:
        wanted = np.array(books, np.int64)
        return self.where(lambda rows: rows.in_books(wanted))

    def without_books(self, books: Sequence[int]) -> Gallery:
        return self.where(lambda rows: ~rows.in_books(books))

    def without(self, ids: Sequence[int]) -> Gallery:
        return self.where(lambda rows: ~rows.among(ids)) if ids else self

    def books(self) -> NDArray[np.int32]:
        """In order of id."""
        present = [np.empty(0, np.int32)]
        for shard, allowed in self.parts:
            starts, books = shard.columns.runs
            present.append(books[np.logical_or.reduceat(allowed, starts)])
        return np.unique(np.concatenate(present))

    def rows(self) -> Rows:
        """Every allowed sample. There must be some."""
        return self.read([(shard, np.flatnonzero(allowed)) for shard, allowed in self.parts])

    def read(self, places: Places) -> Rows:
        """There must be some. A sample that was deleted a moment ago has the vector that its code gives."""
        columns = Columns.joined([shard.columns.take(rows) for shard, rows in places])
        ids = columns.ids.tolist()
        found = self.packed(ids)
        if gone := sorted(set(ids).difference(found)):
            for shard, _ in self.parts:
                own = shard.take(shard.columns.of(gone))
                found.update(zip(own.columns.ids.tolist(), map(bytes, own.codes.vectors().astype("<f2")), strict=True))
        packed = np.frombuffer(b"".join(map(found.__getitem__, ids)), "<f2").reshape(len(ids), -1)
        return Rows(columns.ids, columns.books, columns.levels, columns.ink, packed)

    def by_book(self) -> dict[int, Places]:
        places = defaultdict(list)
        for shard, allowed in self.parts:
            rows = np.flatnonzero(allowed)
            rows = rows[np.argsort(shard.columns.books[rows], kind="stable")]
            books, starts = np.unique(shard.columns.books[rows], return_index=True)
            for book, own in zip(books.tolist(), np.split(rows, starts)[1:], strict=True):
                places[book].append((shard, own))
        return places

    def nearest(self, query: Vector, count: int) -> NDArray[np.int64]:
        """The ids of the `count` nearest samples, best first; fewer only if there are no more."""
        return self._hits(query, count, count).ids[:count] if len(self) else np.empty(0, np.int64)

    def nearest_books(self, query: Vector, count: int) -> list[BookSamples]:
        """The `count` books with the nearest samples, best first; fewer only if there are no more."""
        if not len(self):
            return []
        hits = self._hits(query, count, NEAREST_PER_BOOK)
        books = hits.books[_firsts(hits)[:count]].tolist()
        places = self.of_books(books).by_book()
        return [_book_samples(places[book], hits) for book in books]

    def _hits(self, query: Vector, books: int, per_book: int) -> Rows:
        """Best first, as far down as the first sample of the last book that is wanted. It has each book's nearest."""
        rows = self.read(self._shortlist(query, books, per_book))
        similarities = widen(rows.packed) @ query
        order = np.argsort(-similarities, kind="stable")
        firsts = _firsts(hits := rows.take(order))
        return hits.take(slice(firsts[books - 1] + 1)) if len(firsts) >= books else hits

    def _shortlist(self, query: Vector, books: int, per_book: int) -> Places:
        """The samples that may be among the `per_book` nearest in one of so many nearest books."""
        margin = max(shard.codes.margin(query) for shard, _ in self.parts)
        rough = [np.where(allowed, shard.codes.similarities(query), -np.inf) for shard, allowed in self.parts]
        bests = np.full(max(shard.columns.runs[1].max() for shard, _ in self.parts) + 1, -np.inf, np.float32)
        for (shard, _), similarities in zip(self.parts, rough, strict=True):
            starts, own = shard.columns.runs
            np.maximum.at(bests, own, np.maximum.reduceat(similarities, starts))
        floor = _at_rank(bests, books) - margin
        near = [(shard, allowed & (own >= floor)) for (shard, allowed), own in zip(self.parts, rough, strict=True)]
        by_shard = {shard.last: own for (shard, _), own in zip(self.parts, rough, strict=True)}
        shortlist = []
        for places in replace(self, parts=near).by_book().values():
            found = [by_shard[shard.last][rows] for shard, rows in places]
            least = _at_rank(np.concatenate(found), per_book) - margin
            shortlist += [(shard, rows[own >= least]) for (shard, rows), own in zip(places, found, strict=True)]
        return shortlist


def _book_samples(places: Places, hits: Rows) -> BookSamples:
    size = sum(len(rows) for _, rows in places)
    parts = [shard.take(rows[:: math.ceil(size / SPREAD_PER_BOOK)]) for shard, rows in places]
    spread = Columns.joined([part.columns for part in parts])
    own = np.flatnonzero(hits.books == spread.books[0])[:NEAREST_PER_BOOK]
    nearest = hits.take(own[np.argsort(hits.ids[own])])
    exact, is_spread = widen(nearest.packed), nearest.among(spread.ids)
    vectors = np.concatenate([*(part.codes.vectors() for part in parts), exact[~is_spread]])
    vectors[spread.of(nearest.ids)] = exact[is_spread]
    return BookSamples(Columns.joined([spread, nearest.columns.take(~is_spread)]), vectors, len(spread), size)


def _firsts(hits: Rows) -> NDArray[np.intp]:
    """Where each book first appears."""
    return np.sort(np.unique(hits.books, return_index=True)[1])


def _at_rank(values: Vector, rank: int) -> float:
    """From the largest."""
    return float(np.partition(values, -rank)[-rank]) if len(values) >= rank else -np.inf
