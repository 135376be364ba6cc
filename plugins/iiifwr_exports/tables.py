"""The tables that spreadsheets and notebooks get. Each yields its headings, then its rows."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from iiifwr.plugin import FINDINGS, FORMS, PARTICULARS, Author, BookCount, Box, Form, Selection, StoredPage
from iiifwr_exports.copy_notes import CopyNotes
from iiifwr_exports.descriptions import CREDITS, credits, form_and_role, said_by

Cell = str | int | float | list[str] | tuple[tuple[int, int], ...] | None
"""A tuple holds an outline's points."""
Rows = Iterator[Sequence[Cell]]

MOST_METADATA = 40
_COUNTS = (
    *("pages", "confirmed_marked", "confirmed_clean", "predicted", "clean", "failed", "unprocessed"),
    *("confirmed_note_pages", "predicted_note_pages"),
    *("marks", "confirmed_marks", "notes", "library_marks", "ownership_marks", "area"),
)
_PREDICTED = ("predicted", "clean", "unprocessed", "predicted_note_pages")
"""Left empty in a table of what is confirmed, where a zero would be a claim."""
_PAGE = ("book", "book_key", "page", "image_number", "shelfmark")
_OF_A_HAND = ("name", "notes", "authority")
_ASSESSMENT = ("certainty", "reason")
_LINKS = ("crop", "library_crop", "viewer", "canvas")


class Hyperlink(str):
    """An address that iiifwr made, which a spreadsheet may offer to open."""


def books(selection: Selection) -> Rows:
    common = Counter(label for book in selection.books for label in book.metadata)
    labels, notes = [label for label, _ in common.most_common(MOST_METADATA)], CopyNotes(selection)
    if len(common) > MOST_METADATA:
        selection.notices.append(
            f"The table of books has the {MOST_METADATA} commonest of {len(common)} metadata fields."
        )
    yield (
        *("book", "book_key", "kind", "finding", *_COUNTS, "estimate", "estimate_low", "estimate_high", "top_pages"),
        *("crop", "viewer", "source", "attribution", "rights", "detector", "threshold", "error"),
        *(f"{form}_marks" for form in FORMS),
        *("chance", "book_threshold"),
        *("shelfmark", "date", "year", "record_number", "copy_note", "hands"),
        *(f"metadata: {label}" for label in labels),
    )
    detectors = "; ".join(f"{model.name} {model.hash}" for model in selection.detectors.values())
    blank = _PREDICTED if selection.confirmed_only else ()
    findings = FINDINGS | {"incomplete": "not fully checked"} if selection.confirmed_only else FINDINGS
    if not selection.books:
        selection.notices.append("The table of books is empty: no book has what was asked for.")
    for book in selection.books:
        caveat = "" if selection.confirmed_only else book.caveat
        top, estimate = book.top_pages[0] if book.top_pages else None, selection.estimate(book)
        yield (
            *(book.label, book.key, book.kind, "; ".join(filter(None, (findings[book.finding], caveat)))),
            *(None if name in blank else getattr(book, name) for name in _COUNTS),
            *((estimate.marked.value, estimate.marked.low, estimate.marked.high) if estimate else (None,) * 3),
            [page.label for page in book.top_pages],
            Hyperlink(selection.addresses.crop(top.id, top.box, top.form, upright=True)) if top and top.box else None,
            Hyperlink(selection.addresses.mirador(book.key, top.id if top else None)) if book.pages else None,
            *(book.source, book.attribution, book.rights, detectors, selection.threshold, book.error),
            *(book.forms[form] for form in FORMS),
            *(book.chance, book.threshold),
            *(book.shelfmark, book.date, book.year, book.record_number),
            *(notes.in_words(book), list(notes.hands[book.key])),
            *(book.metadata.get(label) for label in labels),
        )


def pages(selection: Selection) -> Rows:
    yield (
        *(*_PAGE, "status", "score", "verdict", "judged_by", "judged_at", "marks", "roles", *_LINKS),
        *("error", "forms", "turn", "negative"),
    )
    is_empty = True
    for book in selection.books:
        for page in selection.pages(book):
            is_empty, said = False, [form_and_role(mark, guesses=not selection.confirmed_only) for mark in page.marks]
            box = Box.around(mark.box for mark in page.marks) if page.marks else None
            yield (
                *_page(book, page),
                *(page.status, _rounded(page.score), page.verdict, page.judged_by, page.judged_at, len(page.marks)),
                sorted({role for _, role in said if role}),
                *_links(selection, page, box, page.marks[0].form if len(page.marks) == 1 else "writing"),
                page.error,
                sorted({form for form, _ in said if form}),
                *(page.turn, page.negative),
            )
    if is_empty:
        why = "nobody has judged one here" if selection.confirmed_only else "none has what was asked for"
        selection.notices.append(f"The table of pages is empty: {why}.")


def marks(selection: Selection) -> Rows:
    yield (
        *(*_PAGE, "page_status", "said_by", "score", "who", "when", "role", "tags", "transcription", "note", "hands"),
        *("x", "y", "w", "h", *_LINKS, "mark_id", "form", "passage", "stated", "outline", *CREDITS),
        *(*PARTICULARS, "certainty", "reason", "attributed_by", "transcription_source", "other_opinions"),
        "caveat",
    )
    for book, page in selection.marked_pages():
        for mark in page.marks:
            form, role = form_and_role(mark, guesses=not selection.confirmed_only)
            said = sorted(page.attributions_of(mark), key=lambda each: each.name)  # in the order of `hands`
            yield (
                *(*_page(book, page), page.status, said_by(mark), _rounded(mark.score), mark.who, mark.at, role),
                *(list(mark.tags), mark.transcription, mark.note, list(page.hands.get(mark.id, ()))),
                *(*mark.box.whole(), *_links(selection, page, mark.box, mark.form), mark.id),
                *(form, mark.passage, list[str](mark.stated)),
                tuple((round(x), round(y)) for x, y in mark.outline),
                *(value for _, value in credits(mark)),
                *(getattr(mark, name) for name in PARTICULARS),
                *([getattr(each, name) for each in said] for name in ("standing", "reason", "who")),
                typist.source if (typist := mark.author_of("transcription")) else None,
                [words for each in said for words in each.opinions],
                selection.caveat,
            )


def hands(selection: Selection) -> Rows:
    yield (
        *("hand", "authority", "hand_notes", *_PAGE, "level", "who", "when", "x", "y", "w", "h", *_LINKS),
        *(*_by_and_at(_OF_A_HAND), *_ASSESSMENT, *_by_and_at(_ASSESSMENT)),
    )
    by_key = {book.key: book for book in selection.books}
    for hand, writing in selection.hands:
        named, credited = (hand.name, hand.authority, hand.notes), _credited(hand.authors, _OF_A_HAND)
        if not writing:
            yield (*named, *(None,) * (len(_PAGE) + 7 + len(_LINKS)), *credited, *(None,) * 3 * len(_ASSESSMENT))
        for said in writing:
            yield (
                *(*named, *_page(by_key[said.page.book], said.page), said.level, said.who, said.at),
                *(*said.box.whole(), *_links(selection, said.page, said.box), *credited),
                *(said.standing, said.reason, *_credited(said.authors, _ASSESSMENT)),
            )


def failed_sources(selection: Selection) -> Rows:
    yield ("name", "source", "cause")
    yield from ((each.label, each.source, each.cause) for each in selection.failed_sources)


TABLES: dict[str, Callable[[Selection], Rows]] = {
    "books": books,
    "pages": pages,
    "marks": marks,
    "hands": hands,
    "failed sources": failed_sources,
}


def records(selection: Selection, table: str) -> Iterator[dict[str, Any]]:
    """A row by its headings, with times as datetimes and None for an empty text."""
    rows = TABLES[table](selection)
    headings = list(map(str, next(rows)))
    times = [name for name in headings if name == "when" or (name.endswith("_at") and name.isidentifier())]
    for row in rows:
        cells = ((str(cell) or None) if isinstance(cell, str) else cell for cell in row)
        record: dict[str, Any] = dict(zip(headings, cells, strict=True))
        yield record | {name: datetime.fromisoformat(record[name]) for name in times if record[name]}


def _by_and_at(names: Sequence[str]) -> list[str]:
    return [f"{name}_{what}" for name in names for what in ("by", "at")]


def _credited(authors: Mapping[str, Author], names: Sequence[str]) -> list[Cell]:
    return [getattr(authors.get(name), what, None) for name in names for what in ("who", "at")]


def _page(book: BookCount, page: StoredPage) -> tuple[Cell, ...]:
    return book.label, book.key, page.label, page.position + 1, book.shelfmark


def _links(selection: Selection, page: StoredPage, box: Box | None, form: Form = "writing") -> tuple[Cell, ...]:
    """Without a box, the crop is the whole page; and plain text, to leave a sheet's few links for the marks."""
    addresses = selection.addresses
    crop = addresses.crop(page.id, box or page.frame, form, upright=bool(page.turn or page.negative))
    viewer = addresses.mirador(page.book, page.id)
    if box is None:
        return crop, None, viewer, addresses.canvas(page)
    at_library = selection.library_crop(page, box, form)
    return Hyperlink(crop), at_library and Hyperlink(at_library), Hyperlink(viewer), addresses.canvas(page)


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 4)
