"""Samples in memory, and finding the nearest of them. Nothing here changes once made, so any thread may search."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import cv2
import hnswlib
import numpy as np
from numpy.typing import NDArray

from iiifwr.settings.analysis import Level

LEVELS: tuple[Level, ...] = get_args(Level)
EXACT_UP_TO = 4096
"""For this many rows or fewer, comparing them all is as quick as the graph."""
EFFORT = 400
"""The fewest neighbours that a graph is asked for, which is also its search breadth."""
MOST_EFFORT = 3200
_BLOCK = 1024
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
        return Rows(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])})


def widen(packed: NDArray[np.float16]) -> Vector:
    """As float32. OpenCV uses the processor's instruction for it, and NumPy does not."""
    if not packed.size:
        return packed.astype(np.float32)
    return np.asarray(cv2.add(packed, 0, dtype=cv2.CV_32F), np.float32)  # type: ignore[call-overload]


@dataclass(frozen=True)
class Shard:
    rows: Rows
    alive: Mask
    graph: hnswlib.Index | None = None
    graphed: int = 0
    """The graph holds the samples up to this id, and may hold deleted ones."""

    def nearest(self, query: Vector, allowed: Mask, count: int) -> tuple[NDArray[np.intp], Vector]:
        """Rows and their similarities, in no order. Among them are the `count` nearest allowed rows."""
        in_graph = int(np.searchsorted(self.rows.ids, self.graphed, "right"))
        found = self._from_graph(query, allowed[:in_graph], count)
        if found is None:
            return self._exact(query, np.flatnonzero(allowed))
        newer = self._exact(query, in_graph + np.flatnonzero(allowed[in_graph:]))
        return np.concatenate([found[0], newer[0]]), np.concatenate([found[1], newer[1]])

    def _from_graph(self, query: Vector, allowed: Mask, count: int) -> tuple[NDArray[np.intp], Vector] | None:
        """None where the graph cannot give enough. hnswlib's own filter would take the GIL for every candidate."""
        if self.graph is None or np.count_nonzero(allowed) <= EXACT_UP_TO:
            return None
        effort = max(EFFORT, 2 * count)
        while effort <= MOST_EFFORT:
            try:
                labels, distances = self.graph.knn_query(query, k=effort, num_threads=1)
            except RuntimeError:  # it reached fewer than that
                return None
            ids = labels[0].astype(np.int64)
            rows = np.minimum(np.searchsorted(self.rows.ids, ids), len(allowed) - 1)
            kept = allowed[rows] & (self.rows.ids[rows] == ids)
            if np.count_nonzero(kept) >= max(count, EFFORT // 2):
                return rows[kept], 1 - distances[0][kept]
            effort *= 2
        return None

    def _exact(self, query: Vector, rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], Vector]:
        similarities = np.empty(len(rows), np.float32)
        for at in range(0, len(rows), _BLOCK):
            similarities[at : at + _BLOCK] = widen(self.rows.packed[rows[at : at + _BLOCK]]) @ query
        return rows, similarities


@dataclass(frozen=True)
class Gallery:
    """The samples that one search may return."""

    shards: Sequence[Shard]
    allowed: Sequence[Mask]

    def __len__(self) -> int:
        return sum(int(np.count_nonzero(mask)) for mask in self.allowed)

    def where(self, column: str, values: Sequence[int] | NDArray[np.integer], *, keep: bool = True) -> Gallery:
        """Only the samples whose `ids`, `books` or `levels` are among these values, or only the others."""
        masks = [
            mask & np.isin(getattr(shard.rows, column), values, invert=not keep) if len(values) else mask & (not keep)
            for shard, mask in zip(self.shards, self.allowed, strict=True)
        ]
        return Gallery(self.shards, masks)

    def books(self) -> NDArray[np.int32]:
        """In order of id."""
        columns = [shard.rows.books[mask] for shard, mask in zip(self.shards, self.allowed, strict=True)]
        books = np.concatenate([np.empty(0, np.int32), *columns])
        return np.unique(books[np.diff(books, prepend=-1) != 0])  # a book's samples mostly follow one another

    def rows(self) -> Rows:
        """Every allowed sample, of which there must be some."""
        pairs = zip(self.shards, self.allowed, strict=True)
        return Rows.joined([shard.rows.take(np.flatnonzero(mask)) for shard, mask in pairs])

    def nearest(self, query: Vector, count: int) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """The ids and books of the `count` nearest, best first; fewer only if there are no more."""
        ids, books, similarities = [np.empty(0, np.int64)], [np.empty(0, np.int32)], [np.empty(0, np.float32)]
        for shard, mask in zip(self.shards, self.allowed, strict=True):
            rows, found = shard.nearest(query, mask, count)
            best = np.argpartition(-found, count)[:count] if len(rows) > count else slice(None)
            ids.append(shard.rows.ids[rows[best]])
            books.append(shard.rows.books[rows[best]])
            similarities.append(found[best])
        order = np.argsort(-np.concatenate(similarities), kind="stable")[:count]
        return np.concatenate(ids)[order], np.concatenate(books)[order]
