"""What a search by hand takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from iiifwr.geometry import Box
from iiifwr.settings.analysis import Level
from iiifwr.store.records import StoredBook, StoredPage

Strength = Literal["strong", "likely", "possible", "weak"]
Outcome = Literal["match", "no convincing match", "too little writing"]


@dataclass(frozen=True)
class DrawnBox:
    page: int
    box: Box
    """In canvas coordinates."""


@dataclass(frozen=True, kw_only=True)
class Writing:
    """Handwriting in the workspace, picked in any mix of ways."""

    samples: Sequence[int] = ()
    marks: Sequence[str] = ()
    pages: Sequence[int] = ()
    books: Sequence[str] = ()
    """Keys. All of a printed book's marks, or all of a manuscript's pages."""
    boxes: Sequence[DrawnBox] = ()


@dataclass(frozen=True, kw_only=True)
class Query(Writing):
    """Writing that is taken to be in one hand, and pooled."""

    images: Sequence[bytes | Path] = ()
    hands: Sequence[str] = ()
    same: Sequence[int] = ()
    """Samples among the results that a person accepts. They join the query, and their books stay in the list."""
    not_same: Sequence[int] = ()
    """Samples that a person rejects. They leave the results, and writing like them falls."""


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Where to look."""

    other_books: bool = True
    """Leave out the books that the query comes from."""
    level: Level | None = None
    """Without one: marks, passages and pages."""
    collection: str | None = None
    published_only: bool = False
    """The query too may then name nothing unpublished."""
    word: str | None = None
    """Compare only instances of this word."""


@dataclass(frozen=True)
class Specimen:
    """A piece of writing to show. Crops scaled to one `period` have the same script size."""

    sample: int | None
    """None for writing that was encoded for this query alone."""
    page: StoredPage | None
    """None for an image of the query."""
    level: Level
    box: Box
    """In canvas coordinates, or in the image's pixels."""
    period: float
    """From stroke to stroke, in the units of `box`."""
    text: str = ""
    image: int | None = None
    """Which of the query's images."""
    similarity: float | None = None
    """The cosine with the query."""


@dataclass(frozen=True)
class BookMatch:
    book: StoredBook
    strength: Strength
    probability: float
    """That the book holds the query's hand."""
    similarity: float
    """The cosine between the query and the book's nearest hand."""
    samples: tuple[Specimen, ...]
    """The best few, best first."""


@dataclass(frozen=True)
class Matches:
    outcome: Outcome
    message: str
    """The outcome as a sentence, with what to try next."""
    query: tuple[Specimen, ...]
    """The largest few pieces of the query."""
    books: tuple[BookMatch, ...]
    """Best first, whatever the outcome; empty only when there is nothing to compare."""
    searched: int
    """How many books in the scope have handwriting."""
