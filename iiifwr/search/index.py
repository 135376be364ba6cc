"""The current model's samples in memory, kept in step with what any process adds or deletes."""

from __future__ import annotations

import threading
from dataclasses import replace
from pathlib import Path

import numpy as np

from iiifwr.search.gallery import Gallery
from iiifwr.search.shard_files import Filed, ShardFiles, Stamp
from iiifwr.search.shards import Rows, Shard
from iiifwr.store.vectors import SHARD_BITS, Vectors

LEAST_ALIVE = 0.5
"""Deleted samples leave memory once less than this share of their shard is left."""
MOST_UNFILED = 2048
"""A shard's file is rewritten once it lacks more samples than this. They are read from the record meanwhile."""
_READ_AT_ONCE = 2048
_CHECKED = 16


class Index:
    """What its files lack is read from the record, so every search is complete."""

    def __init__(self, vectors: Vectors, workspace: Path) -> None:
        self._vectors, self._files = vectors, ShardFiles(workspace)
        self._lock = threading.Lock()
        self._model: int | None = None
        self._shards: dict[int, Shard] = {}
        self._deletions: dict[int, int] = {}
        self._newest = 0

    def gallery(self) -> Gallery:
        """Every sample as of now. Not for use inside a transaction, whose view may be older than memory's."""
        with self._lock, self._vectors.reading():
            if (model := self._vectors.model()) != self._model:
                self._model, self._shards, self._newest = model, {}, 0
            if model is not None:
                self._read_changes(model)
            return Gallery([(shard, shard.alive) for shard in self._shards.values()], self._vectors.packed)

    def update(self, stop: threading.Event | None = None) -> None:
        """Bring the files up to date, one shard in memory at a time."""
        kept = []
        for number in range((self._vectors.newest() >> SHARD_BITS) + 1):
            if stop and stop.is_set():
                return
            with self._vectors.reading():
                model, stamp = self._vectors.model(), self._files.stamp(number)
                if model is not None and (self._is_recent(stamp, model, number) or self._opened(model, number)):
                    kept.append(number)
        self._files.keep_only(kept)

    def _read_changes(self, model: int) -> None:
        deletions, newest = self._vectors.deletions(), self._vectors.newest()
        shards, numbers = {}, range((newest >> SHARD_BITS) + 1)
        filed = self._files.load_all(numbers) if newest and not self._newest else {}
        for number in numbers:
            shard, has_grown = self._shards.get(number), min(newest, _last_in(number)) > self._newest
            if shard and deletions.get(number) != self._deletions.get(number):
                shard = self._without_deleted(shard, model, number) or self._opened(model, number)
            if has_grown and shard:
                shard = self._extended(shard, model, number)
            elif has_grown:
                shard = self._completed(filed.pop(number) if filed else self._files.load(number), model, number)
            if shard:
                shards[number] = shard if shard.alive.mean() >= LEAST_ALIVE else shard.compacted()
        self._shards, self._deletions, self._newest = shards, deletions, newest

    def _opened(self, model: int, number: int) -> Shard | None:
        return self._completed(self._files.load(number), model, number)

    def _completed(self, filed: Filed | None, model: int, number: int) -> Shard | None:
        """From its file as far as that is sound, which is rewritten if it is behind. None if it has no samples."""
        deletions = self._vectors.deletions().get(number, 0)
        stamp, shard = filed or (None, None)
        if stamp and shard and stamp.deletions != deletions:
            shard = self._without_deleted(shard, model, number)
        if not (stamp and shard and self._is_ours(stamp, shard, model, number)):
            stamp = shard = None
        shard = self._extended(shard, model, number)
        if shard and not self._is_recent(stamp, model, number):
            shard = shard.compacted()
            self._files.save(number, Stamp(model, shard.last, deletions), shard)
        return shard

    def _is_recent(self, stamp: Stamp | None, model: int, number: int) -> bool:
        if not stamp or (stamp.model, stamp.deletions) != (model, self._vectors.deletions().get(number, 0)):
            return False
        return len(self._vectors.ids(model, stamp.last + 1, _last_in(number))) <= MOST_UNFILED

    def _is_ours(self, stamp: Stamp, shard: Shard, model: int, number: int) -> bool:
        """Whether these samples are the record's too, and not those of another workspace or of a later state."""
        if (stamp.model, stamp.last >> SHARD_BITS) != (model, number) or stamp.last > self._vectors.last_id_given():
            return False
        alive = np.flatnonzero(shard.alive)
        filed = shard.take(alive[np.linspace(0, len(alive) - 1, min(_CHECKED, len(alive)), dtype=int)])
        found = [part for n in filed.columns.ids.tolist() if (part := self._read(model, n, n))]
        if len(found) < len(filed.columns):
            return False
        recorded = Shard.of(Rows.joined(found))
        return all(map(np.array_equal, *([*each.columns.arrays, *each.codes.blocks] for each in (filed, recorded))))

    def _without_deleted(self, shard: Shard, model: int, number: int) -> Shard | None:
        """None if nothing is left of it, or if the record has samples that it should have had too."""
        left = self._vectors.ids(model, number << SHARD_BITS, shard.last)
        alive = shard.columns.among(left)
        return replace(shard, alive=alive) if 0 < len(left) == np.count_nonzero(alive) else None

    def _extended(self, shard: Shard | None, model: int, number: int) -> Shard | None:
        last = min(self._vectors.newest(), _last_in(number))
        for first in range(shard.last + 1 if shard else number << SHARD_BITS, last + 1, _READ_AT_ONCE):
            if rows := self._read(model, first, min(last, first + _READ_AT_ONCE - 1)):
                shard = shard.followed_by(Shard.of(rows)) if shard else Shard.of(rows)
        return shard

    def _read(self, model: int, first: int, last: int) -> Rows | None:
        if not (found := self._vectors.rows(model, first, last)):
            return None
        ids, books, levels, ink, vectors = zip(*found, strict=True)
        return Rows(
            np.array(ids, np.int64),
            np.array(books, np.int32),
            np.array(levels, np.int8),
            np.array(ink, np.float32),
            np.frombuffer(b"".join(vectors), "<f2").reshape(len(ids), -1),
        )


def _last_in(number: int) -> int:
    return ((number + 1) << SHARD_BITS) - 1
