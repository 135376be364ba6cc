"""Real development pages as a loopback library's books."""

import io
from collections.abc import Sequence
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from PIL import Image

from iiifwr.images import image_files
from tests.library import Library
from tests.shared_library import PAGES, development

PRINTED_PAGES, SCAN_HEIGHT = 100, 3000
WRITTEN_PAGES = 6


def _as_jpeg(path: str, height: int | None = None) -> bytes:
    image, file = Image.open(PAGES / path).convert("RGB"), io.BytesIO()
    if height:
        image = image.resize((image.width * height // image.height, height), Image.Resampling.BICUBIC)
    image.save(file, "JPEG", quality=85)
    return file.getvalue()


def _spaced(kind: str, count: int) -> list[str]:
    paths = [row["path"] for own in development(kind, "book").values() for row in own]
    return [paths[n * len(paths) // count] for n in range(count)]


@cache
def printed(folder: Path | None) -> list[bytes]:
    """A hundred pages. Enlarged ones are smoother than a folder's true scans, which makes their full images cheap."""
    if folder:
        return list(islice(cycle([path.read_bytes() for path in image_files(folder)]), PRINTED_PAGES))
    return [_as_jpeg(path, SCAN_HEIGHT) for path in _spaced("print", PRINTED_PAGES)]


@cache
def written() -> list[bytes]:
    return [_as_jpeg(path) for path in _spaced("manuscript", WRITTEN_PAGES)]


def shelve(library: Library, name: str, pages: Sequence[bytes], copies: int) -> str:
    """A collection of so many books, each with these pages under addresses of its own."""
    return library.add_collection(name, [library.add_book(f"{name}-{n}", pages) for n in range(copies)])
