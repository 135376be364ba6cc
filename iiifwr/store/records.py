"""Books, pages and marks as the workspace holds them. Boxes are in canvas coordinates."""

import sqlite3
from dataclasses import dataclass
from typing import Any, Literal

from iiifwr.geometry import Box

Kind = Literal["print", "manuscript"]
Verdict = Literal["yes", "no", "unsure"]
Status = Literal["unprocessed", "failed", "clean", "predicted", "confirmed_marked", "confirmed_clean"]

UNIT = Box(0, 0, 1, 1)
"""The canvas, in the fractions that people's boxes are stored in."""


def box_of(row: sqlite3.Row | dict[str, Any]) -> Box:
    return Box(row["x"], row["y"], row["w"], row["h"])


@dataclass(frozen=True)
class StoredBook:
    id: int
    key: str
    source: str
    label: str
    metadata: dict[str, str]
    attribution: str
    rights: str
    collections: tuple[str, ...]
    kind: Kind | None
    """A person's word if there is one, else the detector's; None until the pages have been looked at."""
    published: bool
    error: str | None
    revision: int


@dataclass(frozen=True)
class StoredPage:
    id: int
    book: str
    canvas: str
    position: int
    label: str
    width: float
    height: float
    status: Status
    score: float | None
    verdict: Verdict | None
    error: str | None

    @property
    def frame(self) -> Box:
        return Box(0, 0, self.width, self.height)


@dataclass(frozen=True)
class StoredMark:
    """A model's guess, which has a score, or a person's statement, which has `who` and `at`."""

    id: str
    page: int
    box: Box
    score: float | None
    tags: tuple[str, ...] = ()
    transcription: str = ""
    note: str = ""
    who: str | None = None
    at: str | None = None


@dataclass(frozen=True)
class Model:
    """What made a result."""

    id: int
    role: Literal["detector", "hands"]
    name: str
    hash: str
    settings: dict[str, Any]
