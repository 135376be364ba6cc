"""One book as a snapshot holds it, and its IIIF documents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from iiifwr.census.records import BookCount
from iiifwr.errors import NotFound
from iiifwr.exchange.records import MarkedPage
from iiifwr.exchange.selection import Selection
from iiifwr.iiif import manifests
from iiifwr.iiif.addresses import Addresses
from iiifwr.iiif.annotations import annotation_page
from iiifwr.iiif.documents import local_sizes
from iiifwr.iiif.presentation import Json
from iiifwr.store.records import Model, StoredBook

if TYPE_CHECKING:
    from iiifwr.workspace import Workspace


@dataclass(frozen=True)
class FrozenBook:
    book: StoredBook
    count: BookCount
    manifest: Json | None
    """The library's; None if it could not be harvested."""
    pages: list[MarkedPage]
    detectors: list[Model]
    local: dict[int, tuple[int, int]]
    """The size of each page that is a local file, by the page's id."""

    def derived_manifest(self, addresses: Addresses, pictures: Mapping[int, Json]) -> Json:
        if self.manifest is None:
            raise NotFound(f"{self.book.label} could not be harvested, so it has no manifest.")
        ranked = manifests.marked_pages(self.pages)
        return manifests.derived_manifest(
            addresses, self.book, self.manifest, self.pages, ranked, pictures, searchable=False
        )

    def annotation_page(self, addresses: Addresses, page: MarkedPage) -> Json:
        detector = next((model for model in self.detectors if model.id == page.detector), None)
        return annotation_page(addresses, page, page.marks, detector, page.hands)


def freeze(workspace: Workspace, selection: Selection, count: BookCount) -> FrozenBook:
    book = workspace.books.get(count.key)
    # Who may read it is decided when it is read, and neither that nor a revision is part of the result.
    return FrozenBook(
        book=replace(book, published=False, revision=0),
        count=replace(count, published=False),
        manifest=workspace.books.manifest(book) if count.pages else None,
        pages=selection.pages(count),
        detectors=list(selection.detectors.values()),
        local=local_sizes(workspace.db, book),
    )
