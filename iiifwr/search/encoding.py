"""Encoding writing that has no sample: a drawn box, or an image from outside."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from iiifwr.analyse.heat import Heat
from iiifwr.geometry import Box
from iiifwr.images import read_image
from iiifwr.run.jobs import fetch_detail
from iiifwr.search.records import Specimen
from iiifwr.search.samples import Piece
from iiifwr.settings.analysis import Level
from iiifwr.store.records import StoredPage

if TYPE_CHECKING:
    from iiifwr.workspace import Workspace

REMEMBERED = 2000


class Encoding:
    """It remembers its results, since refining a search asks for them again."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: dict[Hashable, list[Piece]] = {}
        self._lock = threading.Lock()

    def box(self, page: StoredPage, box: Box) -> list[Piece]:
        workspace = self._workspace
        source, heat = workspace.books.source(page.id), workspace.books.heat(page.id)
        printed = workspace.books.get(page.book).kind != "manuscript"

        def encode() -> list[Piece]:
            view = fetch_detail(workspace.fetcher, source, [box], workspace.analyst)
            samples = workspace.analyst.encode_marks(view, [box], Heat(heat, page.frame) if heat and printed else None)
            return [Piece(Specimen(None, page, "mark", s.box, s.period), s.vector, s.ink) for s in samples]

        return self._once((page.id, repr(source), box, printed), encode)

    def image(self, image: bytes | Path) -> list[Piece]:
        def encode() -> list[Piece]:
            sample = self._workspace.analyst.hands.encode_region(read_image(image))
            return [
                Piece(Specimen(None, None, cast(Level, s.level), s.box, s.period), s.vector, s.ink)
                for s in ([sample] if sample else [])
            ]

        return self._once(hashlib.sha256(image if isinstance(image, bytes) else image.read_bytes()).digest(), encode)

    def _once(self, what: Hashable, encode: Callable[[], list[Piece]]) -> list[Piece]:
        key = what, self._workspace.db.state("hands"), self._workspace.db.state("detector")
        if (pieces := self._known.get(key)) is None:
            pieces = encode()
            with self._lock:
                self._known[key] = pieces
                if len(self._known) > REMEMBERED:
                    del self._known[next(iter(self._known))]
        return pieces
