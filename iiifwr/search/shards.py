"""Samples in memory. No shard changes once it is made, so any thread may search."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from iiifwr.search.codes import Codes

Mask = NDArray[np.bool_]
Ids = Sequence[int] | NDArray[np.int64]


@dataclass(frozen=True)
class Columns:
    """What samples are filtered by, in order of id."""

    ids: NDArray[np.int64]
    books: NDArray[np.int32]
    levels: NDArray[np.int8]
    """Indexes into `LEVELS`."""
    ink: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def arrays(self) -> list[NDArray[Any]]:
        return [getattr(self, name) for name in self.__dataclass_fields__]

    def take(self, rows: slice | Mask | NDArray[np.intp]) -> Self:
        return type(self)(*(column[rows] for column in self.arrays))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*(part.arrays for part in parts), strict=True)))

    @cached_property
    def runs(self) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """Where each run of one book's rows starts, and its book. There are far fewer of these than rows."""
        starts = np.flatnonzero(np.diff(self.books, prepend=-1))
        return starts, self.books[starts]

    def of(self, ids: Ids) -> NDArray[np.intp]:
        """The rows of those of these samples that are here."""
        rows = np.minimum(np.searchsorted(self.ids, ids), len(self) - 1)
        return np.asarray(rows[self.ids[rows] == ids])

    def among(self, ids: Ids) -> Mask:
        found = np.zeros(len(self), bool)
        found[self.of(ids)] = True
        return found

    def in_books(self, books: Ids) -> Mask:
        starts, own = self.runs
        return np.repeat(np.isin(own, books), np.diff(starts, append=len(self)))


@dataclass(frozen=True)
class Rows(Columns):
    """With their vectors."""

    packed: NDArray[np.float16]

    @property
    def columns(self) -> Columns:
        return Columns(self.ids, self.books, self.levels, self.ink)


@dataclass(frozen=True)
class Shard:
    """It has at least one row, and holds only the codes of its vectors."""

    columns: Columns
    codes: Codes
    alive: Mask

    @classmethod
    def of(cls, rows: Rows) -> Shard:
        return cls(rows.columns, Codes.of(rows.packed), np.ones(len(rows), bool))

    @property
    def last(self) -> int:
        """The id of its newest sample, alive or not."""
        return int(self.columns.ids[-1])

    def followed_by(self, added: Shard) -> Shard:
        columns = Columns.joined([self.columns, added.columns])
        return Shard(columns, self.codes.followed_by(added.codes), np.append(self.alive, added.alive))

    def take(self, rows: NDArray[np.intp]) -> Shard:
        return Shard(self.columns.take(rows), self.codes.take(rows), self.alive[rows])

    def compacted(self) -> Shard:
        """Without its deleted samples."""
        return self.take(np.flatnonzero(self.alive))
