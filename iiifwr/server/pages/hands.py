"""Search by hand, and named hands."""

from functools import partial
from typing import Any

from flask import redirect, render_template, url_for
from pydantic import Field
from werkzeug import Response

from iiifwr.analyse.photographs import read_photograph
from iiifwr.errors import IiifwrError
from iiifwr.exports.dossiers.layout import Layout
from iiifwr.geometry import Box
from iiifwr.images import encode_jpeg
from iiifwr.ink import resized
from iiifwr.records.samples import lies_in
from iiifwr.search.queries import photographs_of
from iiifwr.search.records import Matches
from iiifwr.search.strength import STRENGTHS, in_percent, in_words
from iiifwr.server.access import addresses, public, view, visitor
from iiifwr.server.hand_search import HandSearch, packed
from iiifwr.server.pages import dossiers
from iiifwr.server.pages.blueprint import pages
from iiifwr.server.parameters import Offset, Parameters, Xywh, read_query
from iiifwr.work.photographs import QUALITY

SUGGESTIONS_AT_ONCE = 12
_NAMEABLE = ("samples", "marks", "pages", "books", "library_marks", "same", "not_same")


class HandsParameters(Parameters):
    book: str | None = None
    offset: Offset = 0
    library_marks: bool = False


class PhotographPart(Parameters):
    xywh: Xywh | None = None
    height: int | None = Field(None, ge=1, le=10_000)


@pages.record_once
def _equip(state: Any) -> None:
    state.app.jinja_env.globals.update(STRENGTHS=STRENGTHS, in_percent=in_percent, in_words=in_words, packed=packed)


@pages.get("/similar")
@public
def similar() -> str:
    search = read_query(HandSearch)
    hands = view().hands.all()
    if not any((search.sample, search.mark, search.page, search.book, search.box, search.upload, search.hand)):
        return render_template("similar_start.html", hands=hands)
    if search.hand and "other_books" not in search.model_fields_set:
        search.other_books = False  # more of a hand is often in a book that has some already
    matches, asked = search.find(), view().search.standing(search.query())
    search.same, search.not_same = tuple(asked.same), tuple(asked.not_same)
    writing = {name: getattr(asked, name) for name in _NAMEABLE} | {
        "boxes": [{"page": drawn.page, "box": drawn.box} for drawn in asked.boxes],
        "uploads": search.kept_uploads(),
    }
    images = [partial(url_for, "images.upload", upload=upload) for upload in search.kept_uploads()]
    for photograph in (each for hand_id in asked.hands for each in photographs_of(view().store, hand_id)):
        images.append(partial(url_for, "pages.photograph", photograph_id=photograph.id))
    shown = matches.query + matches.rejected
    return render_template(
        "similar.html",
        search=search,
        matches=matches,
        writing=writing,
        images=images,
        hands=hands,
        named=[hand for hand in hands if hand.id in asked.hands],
        books={each.page.book: view().books.get(each.page.book) for each in shown if each.page},
        names=_names_of(matches),
    )


@pages.get("/hands")
@public
def hands() -> str:
    asked, found = read_query(HandsParameters), view().hands
    book = asked.book and view().books.get(asked.book)
    suggestions, suggested = view().suggestions, []
    if visitor().trusted:
        count = SUGGESTIONS_AT_ONCE + 1
        suggested = suggestions.groups(asked.book, count, asked.offset, library_marks=asked.library_marks)
    return render_template(
        "hands.html",
        asked=asked,
        book=book,
        hands=found.all(),
        links=found.links(),
        withheld=suggestions.withheld,
        stints=suggestions.stints(asked.book) if asked.book else [],
        suggestions=suggested[:SUGGESTIONS_AT_ONCE],
        more=len(suggested) > SUGGESTIONS_AT_ONCE,
        step=SUGGESTIONS_AT_ONCE,
    )


@pages.get("/hands/<hand_id>")
@public
def hand(hand_id: str) -> str | Response:
    found = view().hands
    if (hand := found.get(hand_id)).id != hand_id:
        return redirect(url_for("pages.hand", hand_id=hand.id))  # not for good: the merge may be undone
    return dossiers.shown(
        "hand.html",
        Layout(view().dossier(hand_id), addresses(), None, dossiers.current_picture),
        frozen=[each for each in view().snapshots.all() if each.dossier == hand_id and not each.withdrawn],
        photographs=found.photographs(hand_id),
        disputed=found.disputed(hand_id),
        ruled_out=found.books(hand_id, same=False) if visitor().trusted else [],
        others=[other for other in found.all() if other.id != hand_id],
    )


@pages.get("/photographs/<photograph_id>")
def photograph(photograph_id: str) -> Response:
    """It is encoded anew, so nothing but its pixels is ever served."""
    pixels, asked = read_photograph(view().hands.photograph(photograph_id)), read_query(PhotographPart)
    frame = Box(0, 0, *pixels.shape[1::-1])
    if not (part := (asked.xywh or frame).within(frame)).area:
        raise IiifwrError(f"The region does not lie on the photograph. Give one within {frame.xywh}.")
    x, y, w, h = part.whole()
    shown = resized(pixels[y : y + h, x : x + w], min((asked.height or h) / h, 1))
    return Response(encode_jpeg(shown, QUALITY), mimetype="image/jpeg")


def _names_of(matches: Matches) -> dict[int | None, dict[str, tuple[str, bool]]]:
    """For each result, the hands that people have given it to: by id, the name, and whether for only a part of it."""
    pieces = [(piece, piece.page.id) for match in matches.books for piece in match.samples if piece.page]
    named = view().hands.on_pages({page_id for _, page_id in pieces})
    return {
        piece.sample: {each.hand: (each.name, True) for each in named[page_id] if lies_in(each.box, piece.box)}
        | {each.hand: (each.name, False) for each in named[page_id] if lies_in(piece.box, each.box)}
        for piece, page_id in pieces
    }
