"""The one way into PDFium, which only one thread may use at a time."""

import atexit
import ctypes
import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pypdfium2 as pdfium
from pypdfium2 import raw

from iiifwr.errors import IiifwrError
from iiifwr.geometry import Point
from iiifwr.harvest.files import file_version, opened_file
from iiifwr.images import MAX_PAGES, TooLarge

_TURN, _CLOSING = threading.Lock(), threading.Lock()
_MOST_OPEN, _BYTES_KEPT, _SECONDS_OPEN = 2, 8 << 20, 5
_GRID = 1 << 20
_END_BYTES = 4096


@dataclass
class _Open:
    document: pdfium.PdfDocument
    uses_left: int


_open: dict[tuple[Path, str], _Open] = {}


@contextmanager
def opened(path: Path, name: str) -> Iterator[pdfium.PdfDocument]:
    """For one page. Opening a long document is slow, but an open one keeps every image that it has read.

    So it stays open for a few pages, and for a few seconds at most, since Windows lets nobody move an open file.
    """
    key = path, file_version(str(path))
    with _TURN:
        if key not in _open:
            if len(_open) == _MOST_OPEN:
                _open.pop(next(iter(_open))).document.close()
            document = _load(path, name)
            _open[key] = _Open(document, _BYTES_KEPT * len(document) // path.stat().st_size)
            if _CLOSING.acquire(blocking=False):
                threading.Thread(target=_close_soon, name="iiifwr-pdf", daemon=True).start()
        held = _open[key]
        try:
            yield held.document
        finally:
            held.uses_left -= 1
            if held.uses_left <= 0:
                _open.pop(key).document.close()


@contextmanager
def opened_page(path: Path, name: str, number: int) -> Iterator[pdfium.PdfPage]:
    with opened(path, name) as document:
        try:
            # Closed here, since the collector would close it from any thread.
            with closing(document[number - 1]) as page:
                yield page
        except pdfium.PdfiumError as error:
            raise IiifwrError(f"Page {number} of {name} is damaged: {error} Replace the PDF.") from None


@contextmanager
def new_document() -> Iterator[pdfium.PdfDocument]:
    with _TURN, closing(pdfium.PdfDocument.new()) as document:
        yield document


def on_page(page: pdfium.PdfPage, x: float, y: float) -> Point:
    """A point of the PDF's space, in shares of the page as it is shown: cropped, turned, and from the top left."""
    across, down = ctypes.c_int(), ctypes.c_int()
    raw.FPDF_PageToDevice(page, 0, 0, _GRID, _GRID, 0, x, y, across, down)
    return across.value / _GRID, down.value / _GRID


def _load(path: Path, name: str) -> pdfium.PdfDocument:
    _check_end(path, name)
    if not (handle := raw.FPDF_LoadDocument(os.fsencode(path) + b"\0", None)):
        if raw.FPDF_GetLastError() in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise IiifwrError(f"{name} is an encrypted PDF. Save a copy without its password.")
        raise IiifwrError(f"{name} is a damaged PDF. Replace it with a sound copy.")
    document = pdfium.PdfDocument(handle)
    if 0 < (count := len(document)) <= MAX_PAGES:
        return document
    document.close()
    if count:
        raise TooLarge(f"{name} has more than {MAX_PAGES:,} pages, which is past the limit. Split it.")
    raise IiifwrError(f"{name} is a PDF without pages. Replace it with a sound copy.")


def _close_soon() -> None:
    time.sleep(_SECONDS_OPEN)
    _CLOSING.release()
    _close_all()


@atexit.register
def _close_all() -> None:
    with _TURN:
        while _open:
            _open.popitem()[1].document.close()


def _check_end(path: Path, name: str) -> None:
    """PDFium opens what it can of a file that is cut short, and shows the lost pages as blank."""
    with opened_file(path) as file:
        if b"%PDF-" not in file.read(_END_BYTES):
            raise IiifwrError(f"{name} is not a PDF, whatever its name says. Replace it with a sound copy.")
        file.seek(max(file.seek(0, os.SEEK_END) - _END_BYTES, 0))
        if b"%%EOF" not in file.read():
            raise IiifwrError(f"{name} is a PDF that is cut short. Download or copy it again.")
