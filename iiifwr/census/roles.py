"""Guessing whether a mark is a reader's note, a library's mark or an ownership inscription."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from iiifwr.census.records import Role
from iiifwr.geometry import Box

TAGGED: dict[str, Role] = {
    "note": "note",
    "manicule": "note",
    "drawing": "note",
    "underlining": "note",
    "ownership": "ownership",
    "bookplate": "ownership",
    "shelfmark": "library",
    "stamp": "library",
    "leaf number": "library",
    "foliation": "library",
    "library": "library",
}
"""Of a mark's tags, the one that comes first here decides."""

FRONT_PAGES, BACK_PAGES = 10, 4
"""Covers, flyleaves and the title page."""
ENDS_SHARE = 0.1
"""In a short book, each end is at most this share of it."""
NUMBER = (0.13, 0.06)
"""The greatest width and height of a leaf number, as shares of the page."""
SHELFMARK = (0.3, 0.1)
INSCRIPTION_AREA = 0.15
"""More writing than this on a flyleaf is a reader's."""
EDGE, CORNER = 0.14, 0.28
"""How far the head and foot reach into the page, and how far their corners reach along them."""
RECURRENCES = 4


class PlacedMark(NamedTuple):
    id: str
    position: int
    box: Box
    """In shares of the page."""
    tags: Sequence[str] = ()


def recurring_slots(marks: Sequence[PlacedMark]) -> tuple[str, ...]:
    """The places in which a book has small marks on many pages."""
    numbered = defaultdict(set)
    for mark in marks:
        if slot := _number_slot(mark.box):
            numbered[slot].add(mark.position)
    return tuple(slot for slot, positions in numbered.items() if len(positions) >= RECURRENCES)


def role_of(mark: PlacedMark, pages: int, recurring: Sequence[str]) -> Role:
    """`pages` is the length of its book, and `recurring` that book's `recurring_slots`."""
    return tagged_role(mark.tags) or _guess(mark, pages, recurring)


def tagged_role(tags: Sequence[str]) -> Role | None:
    given = {tag.casefold() for tag in tags}
    return next((role for tag, role in TAGGED.items() if tag in given), None) if given else None


def _guess(mark: PlacedMark, pages: int, recurring: Sequence[str]) -> Role:
    slot = _number_slot(mark.box)
    if slot == "head corner" or slot in recurring:
        return "library"
    reach = math.ceil(ENDS_SHARE * pages)
    at_front = mark.position < min(FRONT_PAGES, reach)
    at_back = mark.position >= pages - min(BACK_PAGES, reach - 1)
    if not (at_front or at_back) or mark.box.area > INSCRIPTION_AREA or _runs_down_a_margin(mark.box):
        return "note"
    return "library" if _fits(mark.box, SHELFMARK) else "ownership"


def _number_slot(box: Box) -> str | None:
    """Which of the usual places of a leaf number a mark of that size lies in."""
    x, y = box.x + box.w / 2, box.y + box.h / 2
    if not _fits(box, NUMBER) or EDGE < y < 1 - EDGE:
        return None
    return f"{'head' if y <= EDGE else 'foot'} {'centre' if CORNER < x < 1 - CORNER else 'corner'}"


def _runs_down_a_margin(box: Box) -> bool:
    return box.h > SHELFMARK[1] and (box.right < CORNER or box.x > 1 - CORNER)


def _fits(box: Box, size: tuple[float, float]) -> bool:
    return box.w <= size[0] and box.h <= size[1]
