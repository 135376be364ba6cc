"""Folders, zips and files of pages as books, each once."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import TypeVar

from iiifwr.errors import RunError, cause_of
from iiifwr.file_types import is_zip, stem_of
from iiifwr.harvest.contents import KnownContents, image_contents, pdf_contents
from iiifwr.harvest.copy_names import family_of, without_forms
from iiifwr.harvest.derivatives import ALSO_FOUND_AS, Version, fold
from iiifwr.harvest.fetcher import Fetcher
from iiifwr.harvest.file_books import book_of_leaves, with_pages
from iiifwr.harvest.files import name_in, printable, read_opening, type_of_path
from iiifwr.harvest.local import on_disk
from iiifwr.harvest.shelves import Found, Item, Shelf
from iiifwr.harvest.trees import Disk, File, Tree, Zipped
from iiifwr.records.books import Book, Failure, Standing

T = TypeVar("T", Item, Version)

_FEW_NEIGHBOURS = 8
"""Up to so many books in one folder are compared whatever their names."""


def holds_pages(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and type_of_path(path) in ("image", "pdf", "zip"))


class Folders:
    """`standing` says what a workspace holds of a source, which decides between the forms of one book.

    `taken` are the images of METS files that are sources of their own.
    """

    def __init__(
        self,
        fetcher: Fetcher,
        standing: Callable[[str], Standing] = lambda _: Standing.NEW,
        taken: Collection[PurePath] = (),
    ) -> None:
        self._fetcher, self._standing, self._taken = fetcher, standing, taken

    def read(self, paths: Sequence[Path]) -> Iterator[Book | Failure]:
        """Each `holds_pages`. They are read together, since one may be a copy of another."""
        items: list[tuple[Item, tuple[str, ...]]] = []
        for path in paths:
            if path.is_dir():
                items += self._items(Disk(path))
            else:
                items.append((self._shelf(Disk(path.parent)).file_item(path, type_of_path(path)), ()))
        return self._books(items)

    def read_download(self, url: str, version: str) -> Iterator[Book | Failure]:
        path, file, name = on_disk(self._fetcher, url, version), File(url, version), stem_of(name_in(url))
        if is_zip(read_opening(path)):
            yield from self._read_tree(Zipped(file, path, name))
            return
        known = KnownContents(self._fetcher.cache, url)
        is_pdf = type_of_path(path) == "pdf"
        contents = known.of("", version, partial(pdf_contents, path, url) if is_pdf else partial(image_contents, path))
        known.save()
        yield book_of_leaves(url, contents.title or name, file, contents)

    def _shelf(self, tree: Tree) -> Shelf:
        return Shelf(tree, self._fetcher, self._read_tree)

    def _read_tree(self, tree: Tree) -> Iterator[Book | Failure]:
        return self._books(self._items(tree))

    def _items(self, tree: Tree) -> list[tuple[Item, tuple[str, ...]]]:
        """Each with the collections that it is in."""
        shelf, top, source = self._shelf(tree), tree.top, tree.source_of(tree.top)
        empty = f"{source} holds no JPEG, TIFF or other image, and no PDF. If it holds manifests, name those files."
        items = list(shelf.items(self._taken))
        if not items and not any(image.is_relative_to(top) for image in self._taken):
            items = [shelf.failed(top, empty)]
        return [(item, () if item.path == top else (printable(top.name),)) for item in items]

    def _books(self, items: list[tuple[Item, tuple[str, ...]]]) -> Iterator[Book | Failure]:
        collections = dict(items)
        for group in _neighbours(list(collections)):
            versions: list[Version] = []
            origins: dict[PurePath, Item] = {}
            for item in group:
                for found in _guarded(item):
                    if isinstance(found, Failure):
                        yield found
                    else:
                        versions.append(found)
                        origins[found.path] = item
            for near in _neighbours(versions):
                for version in fold(near, self._fetcher, self._standing):
                    item = origins[version.path]
                    book = _named_for_all(version, item.tree.top)
                    inside = collections[item] if version.path != item.tree.top else ()
                    yield replace(book, collections=(*inside, *book.collections))


def _guarded(item: Item) -> Iterator[Found]:
    try:
        yield from item.read()
    except RunError:
        raise
    except Exception as error:  # One bad file must not cost the rest of the shelf.
        yield Failure(printable(item.tree.source_of(item.path)), item.label, printable(cause_of(error)))


def _named_for_all(version: Version, top: PurePath) -> Book:
    """`Herbal`, not `Herbal/tif`, once it stands for `Herbal/jpg` too, which its manifest then names."""
    book = version.book
    if ALSO_FOUND_AS not in book.metadata:
        return book
    row = {"label": {"en": [ALSO_FOUND_AS]}, "value": {"none": [book.metadata[ALSO_FOUND_AS]]}}
    book = replace(book, manifest=book.manifest | {"metadata": [*book.manifest.get("metadata", ()), row]})
    if version.is_described or all(copy.source == book.source for copy in book.copies):
        return book
    label = without_forms(book.label) or printable(top.parent.name if version.path == top else top.name)
    return with_pages(book, book.pages, label or book.label)


def _neighbours(things: list[T]) -> list[list[T]]:
    """In groups that may hold forms of one book: those of one family of names, and the few in one folder."""
    families: dict[object, list[int]] = {}
    folders: dict[object, list[int]] = {}
    for at, thing in enumerate(things):
        families.setdefault(family := family_of(thing.path), []).append(at)
        for place in {family, family[:-1]}:
            folders.setdefault(place, []).append(at)
    groups = [{at} for at in range(len(things))]
    for members in (*families.values(), *(each for each in folders.values() if len(each) <= _FEW_NEIGHBOURS)):
        joined = set[int]().union(*(groups[at] for at in members))
        for at in joined:
            groups[at] = joined
    return [[things[each] for each in sorted(group)] for at, group in enumerate(groups) if at == min(group)]
