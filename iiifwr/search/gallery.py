"""The samples that one search may return, and the nearest of them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iiifwr.search.shards import Found, Mask, Rows, Shard, Vector

EXACT_UP_TO = 30_000
"""Comparing this many samples takes a few milliseconds and misses none."""
NEAREST_PER_BOOK = 8


@dataclass(frozen=True)
class Gallery:
    parts: Sequence[tuple[Shard, Mask]]
    """Each shard, and which of its rows are allowed."""

    def __len__(self) -> int:
        return sum(int(np.count_nonzero(allowed)) for _, allowed in self.parts)

    def where(self, test: Callable[[Rows], Mask]) -> Gallery:
        return Gallery([(shard, allowed & test(shard.rows)) for shard, allowed in self.parts])

    def of_books(self, books: Sequence[int]) -> Gallery:
        return self.where(lambda rows: rows.in_books(books))

    def without(self, ids: Sequence[int]) -> Gallery:
        return self.where(lambda rows: ~rows.among(ids)) if ids else self

    def books(self) -> NDArray[np.int32]:
        """In order of id."""
        present = [np.empty(0, np.int32)]
        for shard, allowed in self.parts:
            starts, books = shard.rows.runs
            present.append(books[np.logical_or.reduceat(allowed, starts)])
        return np.unique(np.concatenate(present))

    def rows(self) -> Rows:
        """Every allowed sample. There must be some."""
        return Rows.joined([shard.rows.take(np.flatnonzero(allowed)) for shard, allowed in self.parts])

    def by_book(self) -> dict[int, list[tuple[Rows, NDArray[np.intp]]]]:
        """Where each book's samples are, without copying them: a shard's columns and rows of them."""
        places = defaultdict(list)
        for shard, allowed in self.parts:
            rows = np.flatnonzero(allowed)
            rows = rows[np.argsort(shard.rows.books[rows], kind="stable")]
            books, starts = np.unique(shard.rows.books[rows], return_index=True)
            for book, own in zip(books.tolist(), np.split(rows, starts)[1:], strict=True):
                places[book].append((shard.rows, own))
        return places

    def nearest(self, query: Vector, count: int) -> NDArray[np.int64]:
        """The ids of the `count` nearest samples, best first; fewer only if there are no more."""
        return self._best_first(self._search(query, count))[0][:count] if len(self) else np.empty(0, np.int64)

    def nearest_books(self, query: Vector, sure: int, count: int, spread: int) -> list[tuple[Rows, int]]:
        """Up to `count` books with near samples, among them the `sure` nearest, and how many samples each has.

        A book's rows are its nearest few and about `spread` others.
        """
        if not len(self):
            return []
        found = self._search(query, sure)
        ids, books, similarities = self._best_first(found)
        firsts = np.sort(np.unique(books, return_index=True)[1])
        needed = similarities[firsts[sure - 1]] if len(firsts) >= sure else -np.inf
        # One long book can fill all that a graph returns, and hide the others in its shard.
        if any(each.floor > needed for each in found):
            found = [
                shard.exact(query, np.flatnonzero(allowed)) if each.floor > needed else each
                for each, (shard, allowed) in zip(found, self.parts, strict=True)
            ]
            ids, books, _ = self._best_first(found)
            firsts = np.sort(np.unique(books, return_index=True)[1])
        nearest = {int(book): ids[books == book][:NEAREST_PER_BOOK] for book in books[firsts[:count]]}
        return self._excerpts(nearest, spread)

    def _search(self, query: Vector, count: int) -> list[Found]:
        if len(self) <= EXACT_UP_TO:
            return [shard.exact(query, np.flatnonzero(allowed)) for shard, allowed in self.parts]
        return [shard.near(query, allowed, count) for shard, allowed in self.parts]

    def _best_first(self, found: Sequence[Found]) -> tuple[NDArray[np.int64], NDArray[np.int32], Vector]:
        """Ids, books and similarities."""
        pairs = [(shard.rows, each.rows) for (shard, _), each in zip(self.parts, found, strict=True)]
        similarities = np.concatenate([each.similarities for each in found])
        order = np.argsort(-similarities)
        ids = np.concatenate([columns.ids[rows] for columns, rows in pairs])
        books = np.concatenate([columns.books[rows] for columns, rows in pairs])
        return ids[order], books[order], similarities[order]

    def _excerpts(self, nearest: dict[int, NDArray[np.int64]], spread: int) -> list[tuple[Rows, int]]:
        places = self.of_books(list(nearest)).by_book()
        excerpts = []
        for book, ids in nearest.items():
            size = sum(len(rows) for _, rows in places[book])
            parts = []
            for columns, rows in places[book]:
                if size > spread:
                    kept = (columns.ids[rows, None] == ids).any(axis=1)
                    kept[:: math.ceil(size / spread)] = True
                    rows = rows[kept]
                parts.append(columns.take(rows))
            excerpts.append((Rows.joined(parts), size))
        return excerpts
