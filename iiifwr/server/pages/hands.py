"""Search by hand, and named hands."""

from flask import render_template

from iiifwr.server.access import public, visitor, workspace
from iiifwr.server.hand_search import HandSearch
from iiifwr.server.pages.blueprint import pages
from iiifwr.server.parameters import Offset, Query, read_query

SUGGESTIONS_AT_ONCE = 12


class HandsView(Query):
    book: str | None = None
    offset: Offset = 0


@pages.get("/similar")
@public
def similar() -> str:
    search = read_query(HandSearch)
    hands = workspace().hands.all(published_only=visitor().published_only)
    if not any((search.sample, search.mark, search.page, search.book, search.box, search.upload, search.hand)):
        return render_template("similar_start.html", hands=hands)
    matches = visitor().shown(search.find())
    writing = {
        "samples": search.sample,
        "marks": search.mark,
        "pages": search.page,
        "books": search.book,
        "boxes": [{"page": page_id, "box": box} for page_id, box in search.box],
        "same": search.same,
        "not_same": search.not_same,
    }
    return render_template(
        "similar.html",
        search=search,
        matches=matches,
        writing=writing,
        hands=hands,
        named=[hand for hand in hands if hand.id in search.hand],
        books={each.page.book: visitor().book(each.page.book) for each in matches.query if each.page},
    )


@pages.get("/hands")
@public
def hands() -> str:
    view, found, published_only = read_query(HandsView), workspace().hands, visitor().published_only
    book = view.book and visitor().book(view.book)
    suggested = found.suggest(view.book, limit=SUGGESTIONS_AT_ONCE + 1, offset=view.offset) if visitor().trusted else []
    return render_template(
        "hands.html",
        view=view,
        book=book,
        hands=found.all(published_only=published_only),
        links=found.links(published_only=published_only),
        stints=visitor().shown(found.stints(view.book)) if view.book else [],
        suggestions=suggested[:SUGGESTIONS_AT_ONCE],
        more=len(suggested) > SUGGESTIONS_AT_ONCE,
        step=SUGGESTIONS_AT_ONCE,
    )


@pages.get("/hands/<hand_id>")
@public
def hand(hand_id: str) -> str:
    found, published_only = workspace().hands, visitor().published_only
    return render_template(
        "hand.html",
        hand=found.get(hand_id, published_only=published_only),
        books=visitor().shown(found.books(hand_id, published_only=published_only)),
        others=[other for other in found.all(published_only=published_only) if other.id != hand_id],
    )
