"""What an exporter is given, and the records that it reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Protocol

from iiifwr.geometry import Box
from iiifwr.records.books import Json
from iiifwr.records.census import FINDINGS, BookCount, Estimate, FailedSource
from iiifwr.records.hands import Attribution, Hand
from iiifwr.records.lines import Line
from iiifwr.records.marks import Form, StoredMark
from iiifwr.records.models import Model
from iiifwr.records.pages import MarkedPage, StoredPage

__all__ = ["FINDINGS", "BookCount", "CountedMark", "MarkedPage", "PageImage", "Selection", "StoredMark", "StoredPage"]

CountedMark = StoredMark
"""Its name in 0.1.0."""
TALLEST_IMAGE = 4096


@dataclass(frozen=True)
class PageImage:
    jpeg: bytes
    frame: Box
    """Its size in pixels. It covers the whole canvas."""


class Links(Protocol):
    """Addresses on the iiifwr server that the user named."""

    @property
    def base(self) -> str: ...
    def manifest(self, key: str) -> str: ...
    def canvas(self, page: StoredPage) -> str: ...
    def image(self, page_id: int, height: int) -> str: ...
    def crop(self, page_id: int, box: Box, form: Form = "writing", *, upright: bool = False) -> str: ...
    def homepage(self, key: str) -> str: ...
    def mirador(self, key: str, page_id: int | None = None) -> str: ...


class Selection(Protocol):
    """Some of a workspace's books, with the user's choices applied. Boxes are in canvas coordinates.

    Pages are read a book at a time, so memory does not grow with the export.
    """

    books: list[BookCount]
    failed_sources: list[FailedSource]
    """The links, files and folders that gave no book, with their causes."""
    threshold: float | None
    detectors: dict[int | None, Model]
    """By the id that a page has as its `detector`."""
    problems: list[str]
    """What had to be left out, for the user to read."""
    notices: list[str]
    """What else the user should know, such as that the file is empty. Unlike a problem, it is no failure."""
    caveat: str
    """A sentence if a run has not finished these books, or else empty. The file should carry it."""
    confirmed_only: bool
    """Then there is no model's box and no predicted count. Write a mark's form and role only if they are `stated`."""
    with_guesses: bool
    """Whether a training set was asked to hold the model's guesses."""

    @property
    def addresses(self) -> Links: ...

    @property
    def hands(self) -> list[tuple[Hand, list[Attribution]]]:
        """Each named hand with its writing in these books."""

    def pages(self, book: BookCount, *, marked_only: bool = False) -> list[MarkedPage]:
        """In the book's order; with `--confirmed`, those that a person has confirmed as marked or clean."""

    def marked_pages(self) -> Iterator[tuple[BookCount, MarkedPage]]:
        """Every page that has marks, book by book."""

    def has_guesses(self, page: StoredPage) -> bool:
        """Whether a model's box on it is unanswered, even one that this selection leaves out."""

    def estimate(self, book: BookCount) -> Estimate | None:
        """From the book's own spot check, if it has had one."""

    def annotations(self, page: MarkedPage) -> list[Json]:
        """The page's marks as W3C annotations."""

    def page_name(self, page: StoredPage) -> str:
        """For its image and layout file. `iiifwr import` finds the page again by it."""

    def mark_name(self, page: StoredPage, mark: StoredMark) -> str:
        """For its region's id, and with `_line1` and so on for its lines'. `iiifwr import` finds the mark by it."""

    def lines(self, page: StoredPage) -> Sequence[Line]:
        """From the library's layout file."""

    def library_crop(self, page: StoredPage, box: Box, form: Form = "writing") -> str | None:
        """The region at the library's own image service, which needs no iiifwr server; None if it has none."""

    def image(self, page: StoredPage, height: int = TALLEST_IMAGE) -> PageImage | None:
        """The page at about this height, never enlarged; None, and a line in `problems`, if it cannot be had."""

    def write_work(self, file: BinaryIO) -> None:
        """People's work on these books, as `iiifwr import` reads it."""
