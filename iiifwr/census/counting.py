"""The census: what was found in each book and in the whole collection."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, get_args

from iiifwr.census import grouping
from iiifwr.census.book_set import BookSet
from iiifwr.census.spot_checks import SpotChecks
from iiifwr.census.tallies import Tallies, Tally
from iiifwr.errors import IiifwrError
from iiifwr.letters import plain_letters
from iiifwr.records.books import BookKind
from iiifwr.records.census import FINDINGS, BookCount, BookFinding, Estimate, FailedSource, Needed, Report, Sort
from iiifwr.records.marks import Form, Role, StoredMark
from iiifwr.records.pages import StoredPage
from iiifwr.store.filters import MarkFilter
from iiifwr.store.view import StoreView

_ORDER: dict[BookFinding, int] = {"manuscript": 1, "failed": 2}


class Census:
    def __init__(self, store: StoreView, tallies: Tallies) -> None:
        self._store, self.tallies = store, tallies
        self.spot_checks = SpotChecks(store, tallies)

    def report(
        self,
        *,
        sort: Sort = "notes",
        reverse: bool = False,
        query: str = "",
        kind: BookKind | None = None,
        findings: Iterable[BookFinding] = (),
        forms: Iterable[Form] = (),
        roles: Iterable[Role] = (),
        group_by: str | None = None,
        group: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> Report:
        """Books with the most first, by label from A, or by year from the earliest.

        Every word of `query` must be in a book's label or metadata, with or without accents.
        `group_by` is one of `fields`, and `group`
        keeps only the books of that group. `forms` and `roles` keep the books that hold such a mark.
        """
        findings = set(findings)
        _check("sort by", [sort], get_args(Sort))
        _check("filter by", findings, FINDINGS)
        _check("filter by", [kind] if kind else [], get_args(BookKind))
        check_paging(limit, offset)
        wanted, tallies = MarkFilter.of(forms, roles), self.tallies.all()
        every = [tally.count for tally in tallies if tally.count.pages]
        books = list(every)
        if group_by:
            grouping.check_field(books, group_by)
            if group is not None:
                books = [book for book in books if group in grouping.names_of(book, group_by)]
        if words := plain_letters(query).split():
            books = [book for book in books if _mentions(book, words)]
        provisional = sum(book.provisional for book in books)  # they may yet pass the filters below
        if wanted:
            holding = {tally.count.key for tally in tallies if tally.holds(wanted)}
            books = [book for book in books if book.key in holding]
        if kind:
            books = [book for book in books if (book.kind or "print") == kind]
        if findings:
            books = [book for book in books if book.finding in findings]
        books.sort(key=_sort_key(sort), reverse=reverse)
        printed, manuscripts = grouping.add_up_by_kind(books)
        whole = printed.books == sum(book.kind != "manuscript" for book in every)
        estimate = self.estimate() if whole and printed.books else None
        return Report(
            books=books[offset:][:limit],
            total=len(books),
            printed=printed,
            manuscripts=manuscripts,
            groups=grouping.group(books, group_by) if group_by else [],
            estimate=estimate,
            models=self._store.models.in_use(),
            threshold=self._store.models.threshold,
            failed_sources=_failed_sources(tallies),
            provisional_books=provisional,
        )

    def books(self) -> list[BookCount]:
        """In census order: printed books by their pages with notes, then manuscripts, then failed books."""
        return sorted((tally.count for tally in self.tallies.all() if tally.count.pages), key=_census_order)

    def failed_sources(self) -> list[FailedSource]:
        """The links, files and folders that gave no page, by label."""
        return _failed_sources(self.tallies.all())

    def book(self, key: str) -> BookCount:
        return self.tallies.of(key).count

    def fields(self) -> list[str]:
        """What `report` can group by."""
        return grouping.fields_of([each.count for each in self.tallies.all() if each.count.pages])

    def estimate(self, book: str | None = None) -> Estimate | None:
        """How many pages are truly marked, in a book or in all printed books. None before a spot check."""
        if book:
            return self.spot_checks.estimate(self.book(book).key)
        estimate = self.spot_checks.estimate(None)
        return estimate and self._store.audience.estimate(estimate, is_whole=self.tallies.has_every_printed_book())

    def verdicts_needed(self, book: str | None = None) -> Needed | None:
        """What the spot check under way still needs. None before one is drawn, and once it is outdated."""
        return self.spot_checks.needed(book and self.book(book).key) if self._store.audience.sees_unpublished else None

    def marks(
        self, pages: Iterable[StoredPage], *, forms: Iterable[Form] = (), roles: Iterable[Role] = ()
    ) -> dict[int, tuple[StoredMark, ...]]:
        """The marks on each page, by the page's id; with `forms` or `roles`, only such marks."""
        wanted, marks = MarkFilter.of(forms, roles), self._store.books.marks(page.id for page in pages)
        return {page: tuple(mark for mark in marks[page] if wanted.passes(mark.form, mark.role)) for page in marks}

    def pages(self, key: str, *, forms: Iterable[Form] = (), roles: Iterable[Role] = ()) -> list[StoredPage]:
        """A book's pages in order; with `forms` or `roles`, those that hold such a mark."""
        wanted, books = MarkFilter.of(forms, roles), self._store.books
        pages = books.pages(books.get(key))
        if not wanted:
            return pages
        holding = set(BookSet.of(self._store, self.tallies, key).holding(wanted))
        return [page for page in pages if page.id in holding]

    def refresh(self) -> None:
        """Count the books that have changed and save their counts, so that no reader has to."""
        self.tallies.refresh()


def check_paging(limit: int | None, offset: int = 0) -> None:
    if (limit or 0) < 0 or offset < 0:
        raise IiifwrError("A limit or an offset cannot be negative. Give 0 or more.")


def _check(verb: str, given: Iterable[str], known: Iterable[str]) -> None:
    for name in given:
        if name not in known:
            raise IiifwrError(f"The census cannot {verb} {name!r}. Choose from {', '.join(known)}.")


def _failed_sources(tallies: Iterable[Tally]) -> list[FailedSource]:
    counts = [tally.count for tally in tallies if not tally.count.pages]
    return [FailedSource.of(count) for count in sorted(counts, key=_sort_key("label"))]


def _mentions(book: BookCount, words: list[str]) -> bool:
    text = plain_letters(" ".join([book.label, book.attribution, *book.collections, *book.metadata.values()]))
    return all(word in text or word == book.key for word in words)


def _note_pages(book: BookCount) -> int:
    return book.confirmed_note_pages + book.predicted_note_pages


def _census_order(book: BookCount) -> tuple[int, int, int, str]:
    return _ORDER.get(book.finding, 0), -_note_pages(book), -book.confirmed_marked - book.predicted, book.label


def _sort_key(sort: Sort) -> Callable[[BookCount], Any]:
    if sort == "notes":
        return _census_order
    if sort == "share":
        return lambda book: (_ORDER.get(book.finding, 0), -_note_pages(book) / (book.pages or 1), book.label)
    if sort == "label":
        return lambda book: grouping.in_natural_order(book.label)
    if sort == "shelfmark":
        return lambda book: (not book.shelfmark, grouping.in_natural_order(book.shelfmark), book.label)
    if sort == "year":
        return lambda book: (book.year is None, book.year, book.label)
    if sort == "failed":
        return lambda book: (-book.failed, book.error is None, book.label)
    count = attrgetter(sort)
    return lambda book: (-count(book), book.label)
