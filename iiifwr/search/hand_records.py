"""Named hands, and the groups that are suggested for naming."""

from dataclasses import dataclass

from iiifwr.geometry import Box
from iiifwr.search.records import Specimen, Strength
from iiifwr.settings.analysis import Level
from iiifwr.store.records import StoredBook, StoredPage


@dataclass(frozen=True)
class Hand:
    id: str
    name: str
    notes: str
    authority: str
    """A link to an authority record, such as VIAF's, or empty."""
    who: str
    at: str
    books: int
    pieces: int
    """How many pieces of writing are attributed to it."""


@dataclass(frozen=True)
class SavedHand:
    hand: str
    change: int | None


@dataclass(frozen=True)
class Attribution:
    """A person's word that this writing is, or is not, in a hand."""

    id: str
    hand: str
    name: str
    page: StoredPage
    box: Box
    """In canvas coordinates."""
    level: Level
    same: bool
    who: str
    at: str
    samples: tuple[int, ...]
    """The current model's samples of this writing. A drawn box may have none."""
    period: float | None


@dataclass(frozen=True)
class HandInBook:
    book: StoredBook
    attributions: tuple[Attribution, ...]
    """In the book's order."""


@dataclass(frozen=True)
class Link:
    """A named hand in a book. Books with a link to one hand share it."""

    hand: str
    name: str
    book: str
    label: str
    pieces: int


@dataclass(frozen=True)
class Suggestion:
    """Unnamed writing that looks like one hand. Accept it with `name(..., Writing(samples=samples))`."""

    samples: tuple[int, ...]
    books: tuple[StoredBook, ...]
    specimens: tuple[Specimen, ...]
    """The most typical few, from each book in turn."""
    strength: Strength | None
    """Of what joins its books; None within one book."""
    hand: Hand | None
    """The named hand that it looks like, if any; accept that with `attribute`."""


@dataclass(frozen=True)
class Stint:
    """A run of a manuscript in one hand. The hand changes where the next begins."""

    hand: int
    """From 1, in order of first appearance in the book."""
    first: Specimen
    last: Specimen
    samples: tuple[int, ...]
