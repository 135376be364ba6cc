"""Snapshots: the census frozen with its models, settings, verdicts and marks, under an id that can be cited."""

from __future__ import annotations

import hashlib
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from pydantic import TypeAdapter

from iiifwr.census.counting import check_paging, showable
from iiifwr.census.grouping import add_up_by_kind
from iiifwr.census.records import BookCount, Report, public_page
from iiifwr.errors import IiifwrError, NotFound
from iiifwr.exchange.frozen import FrozenBook, freeze
from iiifwr.exchange.records import FrozenCensus, MarkedPage, Provenance, Snapshot
from iiifwr.exchange.selection import Selection
from iiifwr.iiif import image, manifests
from iiifwr.iiif.addresses import Addresses
from iiifwr.iiif.presentation import Json
from iiifwr.store.packing import as_json, deflate
from iiifwr.work.journal import login_name, now

if TYPE_CHECKING:
    from iiifwr.workspace import Workspace

LONGEST_LABEL = 200
SETTINGS = ("detector", "threshold", "hands", "levels")
"""Only these are frozen: other settings can hold paths, hosts and passwords."""

_COUNT, _BOOK, _PROVENANCE = TypeAdapter(BookCount), TypeAdapter(FrozenBook), TypeAdapter(Provenance)
_SEEN = "(NOT :published OR snapshot_books.key IN (SELECT id FROM publications))"


class Snapshots:
    """With `published_only`, a snapshot holds just its books that are published now; with none, it is not found."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._db = workspace, workspace.db

    def take(self, label: str = "", *, who: str | None = None) -> Snapshot:
        """The id is a digest of the contents, so freezing the same census again gives the same snapshot."""
        label = " ".join(label.split()) or "Census of readers' marks"
        if len(label) > LONGEST_LABEL:
            raise IiifwrError(f"A snapshot's label holds at most {LONGEST_LABEL} characters. Shorten it.")
        # Reading takes the time, and keeps no other writer waiting.
        with self._db.reading():
            selection = Selection(self._workspace)
            if not selection.books:
                raise IiifwrError("There are no books to take a snapshot of. Add some with `iiifwr run SOURCE`.")
            provenance = as_json(self._provenance())
            books = [_packed(freeze(self._workspace, selection, book)) for book in selection.books]
        snapshot_id = _digest(as_json([label, provenance, [row["digest"] for row, _ in books]]).encode())[:16]
        with self._db.writing():
            signed = [snapshot_id, label, provenance, who or login_name(), now()]
            if self._db.execute("INSERT OR IGNORE INTO snapshots VALUES (?, ?, ?, ?, ?)", signed).rowcount:
                for position, (row, marked) in enumerate(books):
                    self._db.execute(
                        "INSERT OR IGNORE INTO frozen_books VALUES (:digest, :key, :count, :contents)", row
                    )
                    self._db.connection.executemany(
                        "INSERT OR IGNORE INTO frozen_marked_pages VALUES (?, ?)",
                        [(page_id, row["digest"]) for page_id in marked],
                    )
                    place = [snapshot_id, row["key"], position, row["digest"]]
                    self._db.execute("INSERT INTO snapshot_books VALUES (?, ?, ?, ?)", place)
        return self.get(snapshot_id)

    def all(self, *, published_only: bool = False) -> list[Snapshot]:
        """Newest first."""
        return self._read(None, published_only)

    def get(self, snapshot_id: str, *, published_only: bool = False) -> Snapshot:
        for snapshot in self._read(snapshot_id, published_only):
            return snapshot
        raise NotFound(f"There is no snapshot {snapshot_id!r}. `iiifwr snapshot list` lists them.")

    def census(
        self, snapshot_id: str, *, published_only: bool = False, limit: int | None = None, offset: int = 0
    ) -> FrozenCensus:
        check_paging(limit, offset)
        snapshot, made = self.get(snapshot_id, published_only=published_only), self.provenance(snapshot_id)
        counts = self._db.column(
            f"""SELECT count FROM snapshot_books JOIN frozen_books USING (digest)
            WHERE snapshot = :id AND {_SEEN} ORDER BY position""",
            {"id": snapshot_id, "published": published_only},
        )
        books = [book.public if published_only else book for book in map(_COUNT.validate_json, counts)]
        printed, manuscripts = add_up_by_kind(books)
        estimate = showable(made.estimate, published_only) if snapshot == self.get(snapshot_id) else None
        report = Report(
            books[offset:][:limit], len(books), printed, manuscripts, [], estimate, made.models, made.threshold
        )
        return FrozenCensus(snapshot, report, made.version, made.settings)

    def provenance(self, snapshot_id: str) -> Provenance:
        row = self._db.one("SELECT provenance FROM snapshots WHERE id = ?", [self.get(snapshot_id).id])
        return _PROVENANCE.validate_json(row[0])

    def book(self, snapshot_id: str, key: str, *, published_only: bool = False) -> FrozenBook:
        return self._frozen(snapshot_id, "snapshot_books.key = :wanted", key, published_only)

    def pages(self, snapshot_id: str, key: str, *, published_only: bool = False) -> list[MarkedPage]:
        """A book's pages as they were, with their verdicts and marks."""
        pages = self.book(snapshot_id, key, published_only=published_only).pages
        return list(map(public_page, pages)) if published_only else pages

    def collection(self, snapshot_id: str, addresses: Addresses, *, published_only: bool = False) -> Json:
        frozen = self.census(snapshot_id, published_only=published_only)
        books = [(book.key, book.label) for book in frozen.census.books if book.pages]
        return manifests.collection(addresses, frozen.snapshot.label, books, searchable=False)

    def manifest(
        self, snapshot_id: str, key: str, addresses: Addresses, live: Addresses, *, published_only: bool = False
    ) -> Json:
        """Images are not frozen. Those of local files are served at the `live` addresses."""
        book = self.book(snapshot_id, key, published_only=published_only)
        pictures = {page: image.served_picture(live.image_service(page), size) for page, size in book.local.items()}
        return book.derived_manifest(addresses, pictures)

    def annotation_page(
        self, snapshot_id: str, page_id: int, addresses: Addresses, *, published_only: bool = False
    ) -> Json:
        holding = "digest IN (SELECT digest FROM frozen_marked_pages WHERE page_id = :wanted)"
        book = self._frozen(snapshot_id, holding, page_id, published_only)
        return book.annotation_page(addresses, next(page for page in book.pages if page.id == page_id))

    def write_site(
        self, snapshot_id: str, target: str | Path | BinaryIO, base_url: str, *, published_only: bool = True
    ) -> list[str]:
        """Files for any web host to serve at `base_url`: into a new folder, or zipped into a stream.

        Returns what had to be left out.
        """
        from iiifwr.exchange.site import write_site

        return write_site(self._workspace, snapshot_id, target, base_url, published_only)

    def _read(self, snapshot_id: str | None, published_only: bool) -> list[Snapshot]:
        rows = self._db.all(
            f"""SELECT id, label, who, at,
                (SELECT count(*) FROM snapshot_books WHERE snapshot = id AND {_SEEN}) AS books
            FROM snapshots WHERE (:id IS NULL OR id = :id) AND books ORDER BY at DESC, rowid DESC""",
            {"id": snapshot_id, "published": published_only},
        )
        return [Snapshot(*row) for row in rows]

    def _frozen(self, snapshot_id: str, condition: str, wanted: str | int, published_only: bool) -> FrozenBook:
        row = self._db.one(
            f"""SELECT contents FROM snapshot_books JOIN frozen_books USING (digest)
            WHERE snapshot = :id AND {condition} AND {_SEEN}""",
            {"id": snapshot_id, "wanted": wanted, "published": published_only},
        )
        if row is None:
            raise NotFound(f"Snapshot {snapshot_id} holds no such book or marked page. Its census lists its books.")
        return _BOOK.validate_json(zlib.decompress(row[0]))

    def _provenance(self) -> Provenance:
        models, choices = self._workspace.models, self._db.state("choices") or {}
        settings = {name: choices[name] for name in SETTINGS if choices.get(name) is not None}
        estimate = self._workspace.census.estimate()
        return Provenance(version("iiifwr"), models.in_use(), models.threshold, settings, estimate)


def _packed(book: FrozenBook) -> tuple[dict[str, str | bytes], list[int]]:
    """A row of `frozen_books`, and the ids of the book's marked pages."""
    contents = deflate(book)
    row: dict[str, str | bytes] = {"key": book.count.key, "count": as_json(book.count), "contents": contents}
    return row | {"digest": _digest(contents)}, [page.id for page in manifests.marked_pages(book.pages)]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
