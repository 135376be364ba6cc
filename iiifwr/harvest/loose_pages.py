"""The pages of files and folders, one by one and with no workspace, as `iiifwr detect` takes them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iiifwr.errors import IiifwrError
from iiifwr.geometry import Box
from iiifwr.harvest.fetcher import Fetcher
from iiifwr.harvest.files import type_of_path
from iiifwr.harvest.local import local_image
from iiifwr.harvest.sources import harvest
from iiifwr.harvest.trees import Disk
from iiifwr.harvest.views import fetch_view
from iiifwr.images import image_size, listed_folders, read_image
from iiifwr.records.books import Failure
from iiifwr.records.pages import Page
from iiifwr.urls import is_url

Reading = Callable[[int], tuple[NDArray[np.uint8], Box]]
"""For a height, pixels of at least that where there are so many, and the frame of the whole."""


@dataclass(frozen=True)
class LoosePage:
    name: str
    """Its file or link."""
    read: Reading
    place: tuple[str, int, str] | None = None
    """In a file of many pages: its book's label, its number from 1, and its own label."""


def loose_pages(name: str, fetcher: Fetcher) -> Iterator[LoosePage | IiifwrError]:
    """A folder stands for each of its files that may hold pages."""
    if is_url(name) or not Path(name).is_dir():
        yield from _pages_of(name, fetcher)
        return
    disk, found = Disk(Path(name)), False
    for folder, names, error in listed_folders(Path(name)):
        if error:
            yield IiifwrError(f"{folder} cannot be listed: {error.strerror}. Check its permissions.")
        for each in (each for each in names if disk.type_of(folder, each) not in ("mets", "other")):
            found = True
            yield from _pages_of(str(folder / each), fetcher)
    if not found:
        raise IiifwrError(f"{name} holds no images. Name image files, PDFs or zips, or a folder that has some.")


def file_reading(path: Path) -> Reading:
    return partial(_read, path)


def _pages_of(name: str, fetcher: Fetcher) -> Iterator[LoosePage | IiifwrError]:
    if not is_url(name) and not _has_many(Path(name)):
        yield LoosePage(name, file_reading(Path(name)))
        return
    for book in harvest([name], fetcher):
        if isinstance(book, Failure):
            yield IiifwrError(book.cause)
            continue
        for number, page in enumerate(book.pages, 1):
            yield LoosePage(name, partial(_read_page, fetcher, page), (book.label, number, page.label))


def _has_many(path: Path) -> bool:
    try:
        kind = type_of_path(path)
    except IiifwrError:
        return False  # Reading it gives the same cause.
    return kind in ("pdf", "zip", "mets") or (kind == "image" and len(Disk(path.parent).contents(path).leaves) > 1)


def _read(image: bytes | Path, height: int) -> tuple[NDArray[np.uint8], Box]:
    return read_image(image, height), Box(0, 0, *image_size(image))


def _read_page(fetcher: Fetcher, page: Page, height: int) -> tuple[NDArray[np.uint8], Box]:
    if page.pictures[0].local:
        return _read(local_image(fetcher, page.pictures[0])[0], height)
    return fetch_view(fetcher, page, height).pixels(), page.frame
