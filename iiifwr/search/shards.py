"""Samples in memory, and finding the nearest of them. Nothing here changes once made, so any thread may search."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import get_args

import cv2
import hnswlib
import numpy as np
from numpy.typing import NDArray

from iiifwr.settings.analysis import Level

LEVELS: tuple[Level, ...] = get_args(Level)
ROWS_PER_NEIGHBOUR = 25
"""Comparing this many samples costs as much as asking a graph for one more neighbour."""
NEIGHBOURS = 150
"""The fewest allowed samples that a graph must give. What it is asked for is also the breadth of its search."""
LEAST_GRAPHED = 256
_SPARE = 1.3
_BLOCK = 256
"""Rows widened to float32 at a time, so that they stay in the processor's cache."""

Vector = NDArray[np.float32]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Rows:
    """Samples as columns, in order of id."""

    ids: NDArray[np.int64]
    books: NDArray[np.int32]
    levels: NDArray[np.int8]
    """Indexes into `LEVELS`."""
    ink: NDArray[np.float32]
    packed: NDArray[np.float16]

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Mask | NDArray[np.intp]) -> Rows:
        return Rows(self.ids[rows], self.books[rows], self.levels[rows], self.ink[rows], self.packed[rows])

    @staticmethod
    def joined(parts: Sequence[Rows]) -> Rows:
        if len(parts) == 1:
            return parts[0]
        return Rows(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(Rows)))

    @cached_property
    def runs(self) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """Where each run of one book's rows starts, and its book. There are far fewer of these than rows."""
        starts = np.flatnonzero(np.diff(self.books, prepend=-1))
        return starts, self.books[starts]

    def among(self, ids: Sequence[int]) -> Mask:
        rows = np.minimum(np.searchsorted(self.ids, ids), len(self) - 1)
        found = np.zeros(len(self), bool)
        found[rows[self.ids[rows] == ids]] = True
        return found

    def in_books(self, books: Sequence[int]) -> Mask:
        starts, own = self.runs
        return np.repeat(np.isin(own, books), np.diff(starts, append=len(self)))


def widen(packed: NDArray[np.float16]) -> Vector:
    """As float32. OpenCV uses the processor's instruction for it, and NumPy does not."""
    if not packed.size:
        return packed.astype(np.float32)
    return np.asarray(cv2.add(packed, 0, dtype=cv2.CV_32F), np.float32)


def graphed_size(size: int) -> int:
    """How many of a vector's numbers a graph holds. The leading ones find neighbours, and all of them order those."""
    return min(size, max(LEAST_GRAPHED, size // 2))


@dataclass(frozen=True)
class Found:
    """Rows of a shard, in no order."""

    rows: NDArray[np.intp]
    similarities: Vector
    floor: float
    """Rows that were not found are less similar than about this."""


@dataclass(frozen=True)
class Shard:
    rows: Rows
    alive: Mask
    graph: hnswlib.Index | None = None
    graphed: int = 0
    """The graph holds the samples up to this id, and may hold deleted ones."""

    def near(self, query: Vector, allowed: Mask, count: int) -> Found:
        """The `count` nearest allowed rows, among others."""
        in_graph = int(np.searchsorted(self.rows.ids, self.graphed, "right"))
        rows = self._from_graph(query, allowed[:in_graph], count)
        if rows is None:
            return self.exact(query, np.flatnonzero(allowed))
        found = self.exact(query, np.concatenate([rows, in_graph + np.flatnonzero(allowed[in_graph:])]))
        return replace(found, floor=float(np.median(found.similarities[len(rows) * 3 // 4 : len(rows)])))

    def exact(self, query: Vector, rows: NDArray[np.intp]) -> Found:
        similarities = np.empty(len(rows), np.float32)
        for at in range(0, len(rows), _BLOCK):
            similarities[at : at + _BLOCK] = widen(self.rows.packed.take(rows[at : at + _BLOCK], axis=0)) @ query
        return Found(rows, similarities, -np.inf)

    def _from_graph(self, query: Vector, allowed: Mask, count: int) -> NDArray[np.intp] | None:
        """Nearest first, or None if comparing all is quicker. hnswlib's own filter would hold up other threads."""
        usable = np.count_nonzero(allowed)
        if self.graph is None or not usable:
            return None
        wanted = max(NEIGHBOURS, 2 * count)
        effort = math.ceil(_SPARE * wanted * self.graph.element_count / usable)
        while effort * ROWS_PER_NEIGHBOUR < usable:
            try:
                ids = self.graph.knn_query(query[: self.graph.dim], k=effort, num_threads=1)[0][0].astype(np.int64)
            except RuntimeError:  # it reached fewer than that
                return None
            rows: NDArray[np.intp] = np.minimum(np.searchsorted(self.rows.ids, ids), len(allowed) - 1)
            rows = rows[allowed[rows] & (self.rows.ids[rows] == ids)]
            if len(rows) >= wanted:
                return rows
            effort *= 3
        return None
