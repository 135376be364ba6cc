"""Reading what is on disk: a file, a part of one, or the download of a linked one."""

import math
from functools import lru_cache
from pathlib import Path

from iiifwr.errors import IiifwrError
from iiifwr.file_types import check_type, content_type, is_zip
from iiifwr.harvest.documents import read_file
from iiifwr.harvest.downloads import version_in
from iiifwr.harvest.fetcher import MAX_DOCUMENT_BYTES, MAX_IMAGE_BYTES, Fetcher
from iiifwr.harvest.files import file_version, read_opening
from iiifwr.harvest.zips import opened_zip
from iiifwr.images import frame_file, image_size
from iiifwr.plugin.layout import Layout
from iiifwr.records.pages import Page, Picture
from iiifwr.urls import is_url


def local_size(fetcher: Fetcher, picture: Picture) -> tuple[int, int]:
    if picture.part or is_url(picture.location):
        return local_image(fetcher, picture)[1]
    return image_size(Path(picture.location))


def local_image(fetcher: Fetcher, picture: Picture, height: float | None = None) -> tuple[bytes, tuple[int, int]]:
    """The whole picture, and its size. One that has to be drawn is halved for as long as it stays `height` high."""
    halvings = int(math.log2(max((picture.height or 0) / max(height, 1), 1))) if height else 0
    data = image_file(on_disk(fetcher, picture.location, picture.version), picture.location, picture.part, halvings)
    try:
        return data, image_size(data)
    except IiifwrError as error:
        name = f"{picture.location}, {picture.part}" if picture.part else picture.location
        raise IiifwrError(f"{name}: {error}") from None


def image_file(path: Path, name: str, part: str = "", halvings: int = 0) -> bytes:
    """`name` is what errors call the file."""
    if part:
        halvings = halvings if halvings and _is_drawn(path, part) else 0  # any other is the same at every size
        return _part_file(path, name, part, halvings, file_version(str(path)))
    check_type(name)
    return read_file(path, MAX_IMAGE_BYTES)


def local_layout(fetcher: Fetcher, page: Page) -> bytes | Layout:
    """A layout file, or a PDF's text layer."""
    name = page.layout or ""
    path = on_disk(fetcher, name, page.layout_version)
    if not page.layout_part:
        return read_file(path)
    if is_zip(read_opening(path)):
        return opened_zip(path, name).read(page.layout_part, MAX_DOCUMENT_BYTES)
    from iiifwr.harvest.pdf.text import page_layout

    return page_layout(path, name, page.layout_part)


def on_disk(fetcher: Fetcher, location: str, version: str) -> Path:
    """A download that has left the cache is fetched again."""
    if not is_url(location):
        return Path(location)
    if path := fetcher.downloads.path(version):
        return path
    with fetcher.downloads.fetching_again:
        if not fetcher.downloads.path(version):
            fetcher.get(location, "manifest", version_in)
    if path := fetcher.downloads.path(version):
        return path
    raise IiifwrError(f"{location} has changed since it was read. Run that link again.")


def is_to_be_fetched(fetcher: Fetcher, picture: Picture) -> bool:
    return is_url(picture.location) and not (picture.local and fetcher.downloads.path(picture.version))


def _is_drawn(path: Path, part: str) -> bool:
    if content_type(read_opening(path)) != "pdf":
        return False
    from iiifwr.harvest.pdf.pages import is_drawn

    return is_drawn(part)


@lru_cache(maxsize=2)
def _part_file(path: Path, name: str, part: str, halvings: int, _version: str) -> bytes:
    """Kept, since a page's marks, or a viewer's tiles, are cut one after another from the same page."""
    opening = read_opening(path)
    if is_zip(opening):
        check_type(f"{name}/{part}")
        return opened_zip(path, name).read(part, MAX_IMAGE_BYTES)
    if content_type(opening) == "image":
        return frame_file(path, int(part) - 1)
    from iiifwr.harvest.pdf.pages import page_file

    return page_file(path, name, part, halvings)
