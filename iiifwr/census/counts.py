"""Counting one book's pages and marks, and adding books up."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from operator import attrgetter, itemgetter
from typing import get_args

from iiifwr.analyse.evidence import chance_at
from iiifwr.catalogue.dating import year_of
from iiifwr.geometry import UNIT, Box
from iiifwr.records.books import StoredBook
from iiifwr.records.census import FINDINGS, OPEN, PLACES, STRIP, BookCount, BookFinding, Counts, TopPage, Total
from iiifwr.records.marks import FORMS
from iiifwr.records.pages import PageStatus, StoredPage
from iiifwr.store.tallies import PlacedMark

STRIP_LENGTH, TOP_PAGES, TENTHS = 60, 5, 10
SUREST = 0.99
"""Only a person makes a book certain."""
MARGIN = 0.2
"""The share of the page, on each side, that counts as its margin."""
_SUMMED = [field.name for field in fields(Counts) if field.type in (int, float)]


def note_pages_of(
    pages: Sequence[StoredPage], marks: Sequence[PlacedMark], affirmed: Collection[int]
) -> dict[int, PageStatus]:
    """The pages with a reader's mark, by id, and whether that is confirmed or predicted.

    Only a person who says that a reader left a mark confirms that. `affirmed` are the positions of the pages to which a
    person said yes; one with no box on it is predicted to be a reader's.
    """
    notes = [mark for mark in marks if mark.role == "note"]
    noted = {mark.position for mark in notes} | (set(affirmed) - {mark.position for mark in marks})
    confirmed = {mark.position for mark in notes if mark.said_role}
    return {
        page.id: "confirmed_marked" if page.position in confirmed else "predicted"
        for page in pages
        if page.position in noted and page.status in ("confirmed_marked", "predicted")
    }


def count_book(
    book: StoredBook,
    pages: Sequence[StoredPage],
    marks: Sequence[PlacedMark],
    noted: Mapping[int, PageStatus],
    hidden: float,
) -> BookCount:
    """`pages` are all of the book's, in order, and `noted` is `note_pages_of` them.

    `hidden` is the best score of a reader's mark under the book's threshold.
    """
    statuses = Counter(page.status for page in pages)
    by_role, by_form = Counter(mark.role for mark in marks), Counter(mark.form for mark in marks)
    # Sorted so that each page ends up with its largest note, or failing that its largest mark.
    chief = {mark.position: mark for mark in sorted(marks, key=lambda mark: (mark.role == "note", mark.box.area))}
    marked = [page for page in pages if page.status in ("confirmed_marked", "predicted")]
    note_pages = Counter(noted.values())
    marked.sort(
        key=lambda page: (page.id not in noted, noted.get(page.id, page.status) == "predicted", -(page.score or 0))
    )
    places = Counter(_place(mark.box) for mark in marks)
    tenths = Counter(mark.position * TENTHS // len(pages) for mark in marks)
    finding = _finding(book, statuses, note_pages)
    return BookCount(
        pages=len(pages),
        **{status: statuses[status] for status in get_args(PageStatus)},
        confirmed_note_pages=note_pages["confirmed_marked"],
        predicted_note_pages=note_pages["predicted"],
        marks=len(marks),
        confirmed_marks=sum(mark.score is None for mark in marks),
        notes=by_role["note"],
        library_marks=by_role["library"],
        ownership_marks=by_role["ownership"],
        area=round(sum((mark.box.area for mark in marks), 0.0), 4),
        places={place: places[place] for place in PLACES},
        tenths=tuple(tenths[tenth] for tenth in range(TENTHS)),
        forms={form: by_form[form] for form in FORMS},
        key=book.key,
        label=book.label,
        source=book.source,
        kind=book.kind,
        published=book.published,
        error=book.error,
        metadata=book.metadata,
        private_fields=book.private_fields,
        shelfmark=book.shelfmark,
        date=book.date,
        record_number=book.record_number,
        year=year_of(book.date),
        attribution=book.attribution,
        rights=book.rights,
        collections=book.collections,
        finding=finding,
        annotated=finding in ("confirmed", "predicted"),
        strip=_strip([page.status for page in pages]),
        top_pages=tuple(_top_page(page, chief.get(page.position)) for page in marked[:TOP_PAGES]),
        threshold=book.threshold,
        chance=_chance(book, finding, [hidden, *(mark.score or 0 for mark in marks if mark.role == "note")]),
    )


def count_confirmed(book: StoredBook, pages: Sequence[StoredPage], marks: Sequence[PlacedMark]) -> BookCount:
    """As if no model had looked at the book: a page without a verdict is still to do, and nothing is guessed."""
    judged = [replace(page, score=None, status="unprocessed" if page.status in OPEN else page.status) for page in pages]
    stated = [mark for mark in marks if mark.score is None]
    sorted_out = [mark for mark in stated if mark.said_role]
    count = count_book(replace(book, threshold=None), judged, stated, note_pages_of(judged, sorted_out, ()), 0)
    by_role = Counter(mark.role for mark in sorted_out)
    by_form = Counter(mark.form for mark in stated if mark.said_form)
    is_open = len(sorted_out) < len(marks) or len({mark.position for mark in stated}) < count.confirmed_marked
    return replace(
        count,
        notes=by_role["note"],
        library_marks=by_role["library"],
        ownership_marks=by_role["ownership"],
        forms={form: by_form[form] for form in FORMS},
        finding="incomplete" if count.finding == "other_marks" and is_open else count.finding,
        chance=None,
    )


def add_up(books: Sequence[BookCount]) -> Total:
    columns = zip(*map(attrgetter(*_SUMMED), books), strict=True)  # one visit to each book is far quicker than many
    sums = dict.fromkeys(_SUMMED, 0) | dict(zip(_SUMMED, map(sum, columns), strict=False))
    marked = [book for book in books if book.marks]
    places, tenths = [book.places for book in marked], [book.tenths for book in marked]
    forms = [book.forms for book in marked]
    findings = Counter(map(attrgetter("finding"), books))
    return Total(
        **sums | {"area": round(sums["area"], 4)},
        places={place: sum(map(itemgetter(place), places)) for place in PLACES},
        tenths=tuple(sum(map(itemgetter(tenth), tenths)) for tenth in range(TENTHS)),
        forms={form: sum(map(itemgetter(form), forms)) for form in FORMS} if all(forms) else {},
        books=len(books),
        findings={finding: findings[finding] for finding in FINDINGS},
    )


def _finding(book: StoredBook, statuses: Counter[PageStatus], note_pages: Counter[PageStatus]) -> BookFinding:
    if statuses["failed"] == statuses.total() and (book.error or statuses["failed"]):
        return "failed"
    if book.kind == "manuscript":
        return "manuscript"
    if note_pages:
        return "confirmed" if note_pages["confirmed_marked"] else "predicted"
    if statuses["failed"] or statuses["unprocessed"] or not statuses:
        return "incomplete"
    return "other_marks" if statuses["confirmed_marked"] or statuses["predicted"] else "clean"


def _chance(book: StoredBook, finding: BookFinding, scores: Sequence[float]) -> float | None:
    if finding == "confirmed":
        return 1.0
    if not book.threshold or finding not in ("predicted", "other_marks", "clean"):
        return None
    # Rounding must not carry it to the other side of a half.
    lowest, highest = (0.51, SUREST) if finding == "predicted" else (1 - SUREST, 0.49)
    return round(min(max(chance_at(max(scores), book.threshold), lowest), highest), 2)


def _place(box: Box) -> str:
    x, y = box.x + box.w / 2, box.y + box.h / 2
    distance, edge = min((y, "head"), (1 - y, "foot"), (x, "left"), (1 - x, "right"))
    return edge if distance < MARGIN else "middle"


def _strip(statuses: Sequence[PageStatus]) -> str:
    length = min(len(statuses), STRIP_LENGTH)
    stretches = (statuses[n * len(statuses) // length : (n + 1) * len(statuses) // length] for n in range(length))
    return "".join(next((sign for sign, status in STRIP.items() if status in each), ".") for each in stretches)


def _top_page(page: StoredPage, mark: PlacedMark | None) -> TopPage:
    box = Box(*mark.box.turned(UNIT, -page.turn).moved(UNIT, page.frame).whole()) if mark else None
    return TopPage(page.id, page.label, page.position, page.status, page.score, box, mark.form if mark else "writing")
