"""A snapshot as a static site: a page to read, the census as JSON, and IIIF files for any viewer."""

from __future__ import annotations

import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import jinja2
from pydantic_core import to_json

from iiifwr.census.records import FINDINGS, public_page
from iiifwr.errors import IiifwrError
from iiifwr.exchange.frozen import FrozenBook
from iiifwr.exchange.selection import Selection
from iiifwr.iiif.addresses import Addresses
from iiifwr.iiif.manifests import marked_pages
from iiifwr.iiif.presentation import Json

if TYPE_CHECKING:
    from iiifwr.workspace import Workspace

IMAGE_HEIGHT = 2400
File = tuple[str, bytes]


def write_site(
    workspace: Workspace, snapshot_id: str, target: str | Path | BinaryIO, base_url: str, published_only: bool
) -> list[str]:
    snapshots = workspace.snapshots
    snapshot = snapshots.get(snapshot_id)
    if published_only and snapshot.id not in {each.id for each in snapshots.all(published_only=True)}:
        raise IiifwrError(
            "A site is for anyone to read, and none of this snapshot's books is published. "
            "Publish some with `iiifwr publish`, or ask for the unpublished books too."
        )
    selection = Selection(workspace, [], base_url=base_url)
    addresses = Addresses(selection.addresses.base, ".json")
    files = (
        (address.removeprefix(f"{addresses.base}/"), data)
        for address, data in _files(workspace, snapshot_id, selection, addresses, published_only)
    )
    if isinstance(target, str | Path):
        _write_folder(Path(target).absolute(), files)
    else:
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files:
                archive.writestr(name, data)
    return selection.problems


def _write_folder(folder: Path, files: Iterator[File]) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise IiifwrError(f"{folder} is not empty. Name a new folder for the site.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".iiifwr-", dir=folder.parent) as scratch:
        for name, data in files:
            path = Path(scratch, "site", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        folder.mkdir(exist_ok=True)
        for part in Path(scratch, "site").iterdir():
            part.replace(folder / part.name)


def _files(
    workspace: Workspace, snapshot_id: str, selection: Selection, addresses: Addresses, published_only: bool
) -> Iterator[File]:
    snapshots = workspace.snapshots
    frozen = snapshots.census(snapshot_id, published_only=published_only)
    frozen.census.books[:] = [book.public for book in frozen.census.books]
    template = jinja2.Template(Path(__file__).with_name("site.html").read_text(encoding="utf-8"), autoescape=True)
    yield "index.html", template.render(frozen=frozen, addresses=addresses, findings=FINDINGS).encode()
    yield "census.json", to_json(frozen)
    yield addresses.collection, to_json(snapshots.collection(snapshot_id, addresses, published_only=published_only))
    for count in frozen.census.books:
        if count.pages:
            yield from _book_files(workspace, snapshots.book(snapshot_id, count.key), selection, addresses)


def _book_files(workspace: Workspace, book: FrozenBook, selection: Selection, addresses: Addresses) -> Iterator[File]:
    pictures: dict[int, Json] = {}
    for page in (page for page in book.pages if page.id in book.local):
        address = f"{addresses.base}/images/{page.id}.jpg"
        # Also when the image is gone, so that no path on this computer is left in the manifest.
        pictures[page.id] = {"id": address, "type": "Image", "format": "image/jpeg"}
        today = workspace.books.page_at(page.book, page.canvas)
        if today is None:
            selection.problems.append(f"{book.book.label}, {page.label}: the image has left the workspace.")
        elif image := selection.image(today, IMAGE_HEIGHT):
            pictures[page.id] |= {"width": image.frame.w, "height": image.frame.h}
            yield address, image.jpeg
    yield addresses.manifest(book.book.key), to_json(book.derived_manifest(addresses, pictures))
    marked = {page.id for page in marked_pages(book.pages)}
    for page in book.pages:
        if page.id in marked:
            yield addresses.annotation_page(page), to_json(book.annotation_page(addresses, page))
    judged = [public_page(page) for page in book.pages if page.id in marked or page.verdict]
    yield f"books/{book.book.key}.json", to_json(judged)
