"""What exports, imports and snapshots answer with."""

from dataclasses import dataclass
from typing import Any, Literal

from iiifwr.census.records import CountedMark, Estimate, Report
from iiifwr.store.records import Model, StoredPage


@dataclass(frozen=True)
class Format:
    name: str
    summary: str
    suffix: str


@dataclass(frozen=True)
class MarkedPage(StoredPage):
    """A page with all that is known of it. It need not have marks."""

    marks: tuple[CountedMark, ...]
    hands: dict[str, list[str]]
    """The names of the hands that people gave its marks, by the mark's id."""
    judged_by: str | None
    judged_at: str | None
    detector: int | None
    """The id of the model that analysed it."""


@dataclass(frozen=True)
class Conflict:
    """Both workspaces changed one thing, each unaware of the other."""

    what: str
    here: str
    there: str
    kept: Literal["here", "there", "both"]


@dataclass(frozen=True)
class Imported:
    added: int
    changed: int
    deleted: int
    unchanged: int
    conflicts: list[Conflict]
    absent_books: list[str]
    """The books that the file has work on and this workspace lacks. That work is kept for when they come."""
    change: int | None
    """The change whose undoing takes the whole import back."""


@dataclass(frozen=True)
class Snapshot:
    id: str
    label: str
    who: str
    at: str
    books: int


@dataclass(frozen=True)
class Provenance:
    version: str
    """Of iiifwr."""
    models: list[Model]
    threshold: float | None
    settings: dict[str, Any]
    estimate: Estimate | None


@dataclass(frozen=True)
class FrozenCensus:
    snapshot: Snapshot
    census: Report
    version: str
    """Of iiifwr."""
    settings: dict[str, Any]
    """Those that bear on the counts."""
