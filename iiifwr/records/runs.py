"""How far a run is, what is waiting, and what failed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from iiifwr.records.models import Model
from iiifwr.records.unplaced import UnplacedPage
from iiifwr.records.words import counted

Stage = Literal["waiting", "harvesting", "analysing", "indexing", "finished", "stopped"]


@dataclass(frozen=True)
class Progress:
    """One run's own counts. It may finish and leave work that it was not asked for: see `RunStatus.finished`."""

    stage: Stage = "waiting"
    books: int = 0
    total: int = 0
    """Pages to look at, of the books harvested so far."""
    done: int = 0
    to_encode: int = 0
    """Pages with handwriting to encode or passages to read, of the books looked at so far."""
    encoded: int = 0
    failed_pages: int = 0
    failed_books: int = 0
    seconds: float = 0
    seconds_left: float | None = None
    device: str = ""
    left_out: int = 0
    """Books that its sources hold and that someone has removed."""
    notice: str = ""
    """What it does again because a model has changed. It is reported before any of that is done."""
    waiting_for: Sequence[str] = ()
    """A sentence for each library that holds it up now."""
    failed_texts: int = 0
    """Layout files, and pages' passages, that could not be read."""

    @property
    def timing(self) -> str:
        """The time that it took, or that is left, in words. Empty until there is a pace to go by."""
        if self.stage in ("finished", "stopped"):
            return f"in {duration(self.seconds)}"
        if self.seconds_left is None:
            return ""
        return f"{'at least' if self.stage == 'harvesting' else 'about'} {duration(self.seconds_left)} left"


@dataclass(frozen=True)
class Problem:
    what: Literal["book", "page", "layout", "passages"]
    book: str
    book_label: str
    page: int | None
    page_label: str | None
    cause: str
    gave_no_book: bool = False
    """For `book`: whether it is a link or file from which no page has ever come."""

    @property
    def remark(self) -> str:
        """What to say after its name, if anything."""
        if self.what == "book":
            return "gave no book" if self.gave_no_book else "could not be read again"
        return "" if self.what == "page" else f"{self.what} only"


@dataclass(frozen=True)
class UnreadSource:
    """One that a user named, and that no run has read to its end."""

    source: str
    members: int
    """The manifests, collections and files that it is known to list, and that are not read."""
    labels: list[str]
    """Of the first few of those."""

    @property
    def words(self) -> str:
        if not self.members:
            return "not read yet"
        more = f" and {self.members - len(self.labels):,} more" if self.members > len(self.labels) else ""
        return f"{self.members:,} of its members not read yet: {'; '.join(self.labels)}{more}"


@dataclass(frozen=True)
class Waiting:
    """What is left to do, apart from what has failed. It is false when that is nothing."""

    sources: int
    pages: int
    """To look at: for the first time, with another detector, or for their layout."""
    books_to_encode: int
    """With pages that have been looked at, and whose marks have still to be weighed, encoded and read."""
    unread: list[UnreadSource]
    """The first of `sources`."""

    def __bool__(self) -> bool:
        return bool(self.sources or self.pages or self.books_to_encode)

    @property
    def caveat(self) -> str:
        """What to say beside a search's answer."""
        return f"This is provisional: the work is not finished. Waiting: {self.words}."

    @property
    def words(self) -> str:
        return _listed(
            (self.sources, "link or file to read", "links or files to read"),
            (self.pages, "page to look at", "pages to look at"),
            (
                self.books_to_encode,
                "book whose marks are not searchable yet",
                "books whose marks are not searchable yet",
            ),
        )


@dataclass(frozen=True)
class Failures:
    failed_books: int
    """The sources whose last harvest failed: `failed_sources`, and books that keep their earlier pages."""
    failed_sources: int
    """The links, files and folders that gave no book."""
    failed_pages: int
    """As in the census."""
    wholly_failed_books: int
    """Those in which every page failed, which the census calls failed."""
    failed_judged_pages: int
    """Pages that failed too, but that the census counts by a person's verdict."""
    failed_layouts: int
    """Pages that were analysed without their layout file."""
    failed_passages: int
    """Pages whose marks were found, but whose passages could not be read."""

    @property
    def failures(self) -> str:
        """In words; empty when nothing has failed."""
        whole = _listed((self.wholly_failed_books, "whole book", "whole books"))
        stale = self.failed_books - self.failed_sources
        among = f" ({whole} among them)" if whole else ""
        return _listed(
            (self.failed_sources, "link or file that gave no book", "links or files that gave no book"),
            (stale, "book that could not be read again", "books that could not be read again"),
            (self.failed_pages, f"page{among}", f"pages{among}"),
            (self.failed_judged_pages, "page that has a verdict", "pages that have a verdict"),
            (self.failed_layouts, "layout file", "layout files"),
            (self.failed_passages, "page's passages", "pages' passages"),
        )


@dataclass(frozen=True)
class RunStatus(Failures):
    running: bool
    finished: bool
    """No run is under way and nothing is waiting. Some things may have failed."""
    waiting: Waiting
    last_run: Progress | None
    books: int
    """Those that have pages."""
    pages: int
    unprocessed: int
    problems: list[Problem]
    models: list[Model]
    threshold: float | None
    unplaced_pages: int
    """Those with people's work whose pictures cannot surely be found."""
    unplaced: list[UnplacedPage]


def _listed(*counts: tuple[int, str, str]) -> str:
    return ", ".join(counted(number, one, many) for number, one, many in counts if number)


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.1f} seconds"
