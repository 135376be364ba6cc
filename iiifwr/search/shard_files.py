"""The index's files: one for each shard of sample ids. They are a cache, and any may be missing or damaged."""

from __future__ import annotations

import logging
import re
import struct
import zlib
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from iiifwr.search.codes import Codes
from iiifwr.search.shards import Columns, Shard

FOLDER = "index"
_HEADER = struct.Struct("<5q")
"""A stamp, the number of samples, and the length of their vectors."""
_COLUMNS = tuple(map(np.dtype, ("<f4", "<i4", "<i8", "<i4", "i1", "<f4")))
"""The steps and sums of `Codes`, and then `Columns`. The codes themselves follow, and the file ends with its CRC-32."""
_CHECKSUM_BYTES = 4
_READERS = 4
_OURS = re.compile(r"\d+\.codes|writing|\d+-\d+-\d+-[0-9a-f]{8}\.hnsw")
"""With the graphs of 0.1.0. Any folder can be made a workspace, so other files here may be someone's own."""

log = logging.getLogger(__name__)


class Stamp(NamedTuple):
    """What the record was like when a file was written."""

    model: int
    last: int
    """The file holds the model's samples in its shard up to this id."""
    deletions: int


Filed = tuple[Stamp, Shard]


class ShardFiles:
    def __init__(self, workspace: Path) -> None:
        self._folder, self._has_warned = workspace / FOLDER, False

    def stamp(self, number: int) -> Stamp | None:
        """Without reading the rest, which may be damaged."""
        with suppress(OSError, struct.error), self._path(number).open("rb") as file:
            return Stamp(*_HEADER.unpack(file.read(_HEADER.size))[:3])
        return None

    def load(self, number: int) -> Filed | None:
        """It is read and not mapped, so that nothing which happens to the file later can reach a search."""
        try:
            data = np.fromfile(self._path(number), np.uint8)
        except OSError:
            return None
        body, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
        if len(body) < _HEADER.size or zlib.crc32(body.data) != int.from_bytes(checksum.data, "little"):
            return None
        model, last, deletions, count, size = _HEADER.unpack_from(body.data)
        edges = np.cumsum([0, *(count * kind.itemsize for kind in _COLUMNS)])
        *parts, block = np.split(body[_HEADER.size :], edges[1:])
        steps, sums, *columns = (part.view(kind).copy() for part, kind in zip(parts, _COLUMNS, strict=True))
        codes = Codes([block.view(np.int8).reshape(size, count)], steps, sums)
        return Stamp(model, last, deletions), Shard(Columns(*columns), codes, np.ones(count, bool))

    def load_all(self, numbers: Sequence[int]) -> dict[int, Filed | None]:
        with ThreadPoolExecutor(_READERS) as pool:
            return dict(zip(numbers, pool.map(self.load, numbers), strict=True))

    def save(self, number: int, stamp: Stamp, shard: Shard) -> None:
        """The shard must be compacted."""
        (block,), columns = shard.codes.blocks, [shard.codes.steps, shard.codes.sums, *shard.columns.arrays]
        parts = [_HEADER.pack(*stamp, len(shard.columns), len(block))]
        parts += [column.astype(kind).tobytes() for column, kind in zip(columns, _COLUMNS, strict=True)]
        checksum = zlib.crc32(block.data, reduce(lambda value, part: zlib.crc32(part, value), parts, 0))
        scratch = self._folder / "writing"
        with self._unless_refused():
            self._folder.mkdir(exist_ok=True)
            with self._lock():
                try:
                    with scratch.open("wb") as file:
                        file.writelines([*parts, block.data, checksum.to_bytes(_CHECKSUM_BYTES, "little")])
                    scratch.replace(self._path(number))
                finally:
                    scratch.unlink(missing_ok=True)

    def keep_only(self, numbers: Collection[int]) -> None:
        if self._folder.is_dir():
            with self._unless_refused(), self._lock():
                for path in set(self._folder.iterdir()) - set(map(self._path, numbers)):
                    if _OURS.fullmatch(path.name):
                        path.unlink(missing_ok=True)

    def _path(self, number: int) -> Path:
        return self._folder / f"{number}.codes"

    def _lock(self) -> FileLock:
        return FileLock(self._folder / "lock", blocking=False)

    @contextmanager
    def _unless_refused(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            pass  # another thread or process is writing the same
        except OSError as error:
            if not self._has_warned:
                log.warning("Search by hand is slower to start until %s can be written: %s", self._folder, error)
            self._has_warned = True
