"""The selection that an exporter is given, read from a view. `plugin/selection.py` documents its members."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import BinaryIO

from iiifwr.census.counting import Census
from iiifwr.census.marked_pages import described
from iiifwr.errors import IiifwrError
from iiifwr.exports.images import PageImages
from iiifwr.exports.names import PageName, mark_name
from iiifwr.geometry import Box
from iiifwr.harvest.views import region_url
from iiifwr.iiif.addresses import Addresses
from iiifwr.iiif.annotations import annotation
from iiifwr.iiif.crops import with_print
from iiifwr.plugin.selection import TALLEST_IMAGE, PageImage
from iiifwr.records.books import Json
from iiifwr.records.census import BookCount, Estimate, caveat_for
from iiifwr.records.hands import Attribution, Hand
from iiifwr.records.lines import Line
from iiifwr.records.looks import Look
from iiifwr.records.marks import Form, StoredMark
from iiifwr.records.models import Model
from iiifwr.records.pages import MarkedPage, StoredPage
from iiifwr.store.filters import MarkFilter
from iiifwr.store.view import StoreView
from iiifwr.work.journal import Journal


class ViewSelection:
    def __init__(
        self,
        store: StoreView,
        census: Census,
        journal: Journal,
        images: PageImages,
        addresses: Addresses,
        *,
        books: Iterable[str] | None,
        wanted: MarkFilter,
        confirmed_only: bool,
        with_guesses: bool,
    ) -> None:
        if confirmed_only and with_guesses:
            raise IiifwrError("An export cannot hold only what is confirmed, and guesses too. Ask for one of the two.")
        self._store, self._census, self._journal, self._images = store, census, journal, images
        self._wanted, self.confirmed_only, self.with_guesses = wanted, confirmed_only, with_guesses
        self.notices: list[str] = []
        self._looks = lru_cache(1)(journal.whereabouts.looks)
        self._whole = books is None and not wanted
        self.books = census.books() if books is None else [census.book(key) for key in dict.fromkeys(books)]
        named = {book.key for book in self.books if not book.pages}
        self.failed_sources = [each for each in census.failed_sources() if books is None or each.key in named]
        self.books = [book for book in self.books if book.pages]
        self.caveat = "" if confirmed_only else caveat_for(sum(book.provisional for book in self.books))
        if wanted:
            self.books = [book for book in self.books if census.tallies.of(book.key).holds(wanted)]
        if confirmed_only:
            self.books = [census.tallies.confirmed(book.key) for book in self.books if not wanted or self.pages(book)]
        self.addresses, self.problems, self.threshold = addresses, images.problems, store.models.threshold
        self.detectors: dict[int | None, Model] = {m.id: m for m in store.models.in_use() if m.role == "detector"}

    def pages(self, book: BookCount, *, marked_only: bool = False) -> list[MarkedPage]:
        with self._store.reading():
            pages = self._census.pages(book.key, forms=self._wanted.forms, roles=self._wanted.roles)
            if marked_only:
                pages = [page for page in pages if page.status in ("confirmed_marked", "predicted")]
            found = described(self._store, pages, self._wanted)
            return self._without_guesses(found) if self.confirmed_only else found

    def marked_pages(self) -> Iterator[tuple[BookCount, MarkedPage]]:
        is_empty = True
        for book in self.books:
            for page in self.pages(book, marked_only=True) if book.marks else ():
                if page.marks:
                    is_empty = False
                    yield book, page
        if is_empty and self.confirmed_only:
            self.notices.append("The file holds no marks: nobody has confirmed one here. A yes confirms only its page.")
        elif is_empty:
            self.notices.append("The file holds no marks: none was found in these books.")
        if self.caveat:
            self.notices.append(self.caveat)

    def has_guesses(self, page: StoredPage) -> bool:
        return any(not mark.who for mark in self._store.books.marks([page.id])[page.id])

    @cached_property
    def hands(self) -> list[tuple[Hand, list[Attribution]]]:
        hands, keys = self._store.hands, {book.key for book in self.books}
        found = [
            (hand, [said for said in hands.attributions(hand.id) if said.same and said.page.book in keys])
            for hand in hands.all()
        ]
        return [(hand, writing) for hand, writing in found if writing or self._whole]

    def estimate(self, book: BookCount) -> Estimate | None:
        found = self._census.estimate(book.key)
        return None if self.confirmed_only or (found and found.outdated) else found

    def annotations(self, page: MarkedPage) -> list[Json]:
        detector = self.detectors.get(page.detector)
        return [
            annotation(self.addresses, page, mark, detector, guesses=not self.confirmed_only) for mark in page.marks
        ]

    def page_name(self, page: StoredPage) -> str:
        return str(PageName.of(page, self._looks(page.book).get(page.id, Look())))

    def mark_name(self, page: StoredPage, mark: StoredMark) -> str:
        return mark_name(page, mark)

    def lines(self, page: StoredPage) -> Sequence[Line]:
        return self._store.books.lines(page.id)

    def library_crop(self, page: StoredPage, box: Box, form: Form = "writing") -> str | None:
        link = region_url(self._store.books.source(page.id), with_print(page, box, form))
        return link and self._store.books.shown_link(page.book, link)

    def image(self, page: StoredPage, height: int = TALLEST_IMAGE) -> PageImage | None:
        return self._images.get(page, height)

    def write_work(self, file: BinaryIO) -> None:
        from iiifwr.work.exporting import gather

        keys = None if self._whole else {book.key for book in self.books}
        work = gather(self._store, self._journal, keys)
        if not work.ledger():
            self.notices.append("The file is empty: nobody has judged, marked or named anything in these books.")
        file.write(work.model_dump_json(indent=1).encode())

    def _without_guesses(self, pages: Sequence[MarkedPage]) -> list[MarkedPage]:
        kept = []
        for page in pages:
            marks = tuple(
                replace(mark, outline=(), passage=mark.passage if "passage" in mark.stated else "")
                for mark in page.marks
                if mark.who and self._is_said_to_pass(mark)
            )
            if page.status.startswith("confirmed") and (marks or not self._wanted):
                hands = {mark.id: page.hands[mark.id] for mark in marks}
                kept.append(replace(page, marks=marks, hands=hands, score=None))
        return kept

    def _is_said_to_pass(self, mark: StoredMark) -> bool:
        anything = MarkFilter()
        return (self._wanted.forms == anything.forms or "form" in mark.stated) and (
            self._wanted.roles == anything.roles or "role" in mark.stated
        )
