"""From what a query names to the writing that it stands for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from iiifwr.errors import IiifwrError, NotFound
from iiifwr.search.attributions import Attributions, Place
from iiifwr.search.records import Query, Writing
from iiifwr.search.samples import Piece, Samples, inside, lies_in
from iiifwr.store.records import UNIT
from iiifwr.work.statements import fraction_of

if TYPE_CHECKING:
    from iiifwr.search.encoding import Encoding
    from iiifwr.workspace import Workspace

MOST_ENCODED = 20
"""Boxes and images in one query. Each may cost a request and a pass of the networks."""
MOST_NAMED = 10_000
_UNSEEN = "Some of that writing is not here. It may have been changed or removed; choose it again."


@dataclass(frozen=True)
class Resolved:
    pieces: list[Piece]
    accepted: list[Piece]
    rejected: list[Piece]
    books: set[str]
    """The keys of the books that the query comes from."""


class Queries:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._samples = Samples(workspace.db, workspace.books)
        self._attributions = Attributions(workspace.db, workspace.books)

    def resolve(self, query: Query, published_only: bool) -> Resolved:
        _check_size(query)
        pieces, accepted, rejected, places = self._look_up(query, published_only)
        for hand_id in dict.fromkeys(query.hands):
            self._workspace.hands.get(hand_id, published_only=published_only)
            said = self._attributions.of_hand(hand_id, published_only=published_only)
            places += [Place(each.page, each.box, each.level) for each in said if each.same]
            denied = self._attributions.samples_by_hand(hand_id, published_only=published_only)[hand_id, False]
            rejected += self._samples.by_id(denied).values()
        pieces += self._at(places, MOST_ENCODED)
        whole = self._attributions.places(Writing(pages=query.pages, books=query.books))
        pieces += self._at(whole, 0) or self._at(whole, MOST_ENCODED)
        for drawn in query.boxes:
            page = self._workspace.books.page(drawn.page)
            pieces += self._encoding.box(page, fraction_of(page, drawn.box).moved(UNIT, page.frame), vouched=False)
        for number, image in enumerate(query.images):
            pieces += [replace(p, specimen=replace(p.specimen, image=number)) for p in self._encoding.image(image)]
        books = {*query.books, *(piece.specimen.page.book for piece in pieces if piece.specimen.page)}
        refused = {piece.specimen.sample for piece in rejected}
        pieces = _once([piece for piece in pieces if piece.specimen.sample not in refused] or pieces)
        return Resolved(pieces, [piece for piece in accepted if piece.specimen.sample not in refused], rejected, books)

    def _look_up(self, query: Query, published_only: bool) -> tuple[list[Piece], list[Piece], list[Piece], list[Place]]:
        """For a visitor, what is unpublished fails in the same words as what does not exist."""
        books = self._workspace.books
        try:
            named = [self._samples.named(ids) for ids in (query.samples, query.same, query.not_same)]
            places = self._attributions.places(Writing(marks=query.marks))
            if published_only:
                pages = [books.page(page_id) for page_id in (*query.pages, *(drawn.page for drawn in query.boxes))]
                pages += [piece.specimen.page for pieces in named for piece in pieces if piece.specimen.page]
                keys = {*query.books, *(page.book for page in pages), *(place.page.book for place in places)}
                if not all(books.get(key).published for key in keys):
                    raise NotFound(_UNSEEN)
        except NotFound:
            if published_only:
                raise NotFound(_UNSEEN) from None
            raise
        return named[0], named[1], named[2], places

    def _at(self, places: Sequence[Place], most_encoded: int) -> list[Piece]:
        """Their samples. The largest marks that have none, such as one just drawn, are encoded now."""
        on_page = self._samples.on_pages({place.page.id for place in places})
        pieces, without = [], []
        for place in places:
            found = inside(on_page[place.page.id], place.box, place.level)
            pieces += found
            if not found and place.level != "page":
                without.append(place)
        for place in sorted(without, key=lambda place: -place.box.area)[:most_encoded]:
            try:
                pieces += self._encoding.box(place.page, place.box, vouched=True)
            except IiifwrError:
                if not pieces:  # one image that cannot be had need not stop a search with the others
                    raise
        return pieces

    @cached_property
    def _encoding(self) -> Encoding:
        from iiifwr.search.encoding import Encoding

        return Encoding(self._workspace)


def _check_size(query: Query) -> None:
    if not any(parts for name, parts in vars(query).items() if name != "not_same"):
        raise IiifwrError("There is nothing to search with. Give a sample, mark, page, book, box, image or hand.")
    if len(query.boxes) + len(query.images) > MOST_ENCODED or sum(map(len, vars(query).values())) > MOST_NAMED:
        raise IiifwrError(
            f"A query takes {MOST_ENCODED} boxes and images, and {MOST_NAMED:,} things in all. Give fewer."
        )


def _once(pieces: Sequence[Piece]) -> list[Piece]:
    """Without writing that a larger piece holds already, which would count twice as evidence."""
    kept: dict[tuple[int | None, int | None], list[Piece]] = {}
    for piece in sorted(pieces, key=lambda piece: -piece.specimen.box.area):
        new = piece.specimen
        beside = kept.setdefault((new.page.id if new.page else None, new.image), [])
        if not any(
            new.box == old.box or (old.level != new.level and new.level != "mark" and lies_in(new.box, old.box))
            for old in (each.specimen for each in beside)
        ):
            beside.append(piece)
    return [piece for beside in kept.values() for piece in beside]
