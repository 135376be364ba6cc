"""Copies of one edition, side by side."""

from flask import render_template
from pydantic import Field

from iiifwr.census.copies import align, marked_passages
from iiifwr.server.access import public, visitor, workspace
from iiifwr.server.pages.blueprint import pages
from iiifwr.server.parameters import Query, read_query

MOST_COPIES, MOST_CHOICES = 12, 100


class CopiesView(Query):
    book: tuple[str, ...] = Field((), max_length=MOST_COPIES)
    shift: tuple[int, ...] = ()
    """Each copy's offset in pages."""
    leaf: int | None = None
    snapshot: str | None = None
    query: str = ""
    """Narrows the books that are offered."""


@pages.get("/copies")
@public
def copies() -> str:
    view, snapshots, published_only = read_query(CopiesView), workspace().snapshots, visitor().published_only
    if len(view.book) < 2:
        return _choose(view)
    books = [
        snapshots.book(view.snapshot, key, published_only=published_only).count
        if view.snapshot
        else visitor().book(key)
        for key in view.book
    ]
    shifts = [*view.shift, *[0] * len(books)][: len(books)]
    leaves = visitor().shown(align(workspace(), view.book, shifts, view.snapshot))
    annotated = [leaf for leaf in leaves if leaf.annotated]
    wanted = view.leaf if view.leaf is not None else annotated[0].position if annotated else 0
    return render_template(
        "copies.html",
        books=books,
        snapshot=view.snapshot and snapshots.get(view.snapshot, published_only=published_only),
        shifts=shifts,
        leaves=leaves,
        leaf=min(leaves, key=lambda leaf: abs(leaf.position - wanted), default=None),
        annotated=[(leaf, marked_passages(workspace(), leaf)) for leaf in annotated],
    )


def _choose(view: CopiesView) -> str:
    chosen = [visitor().book(key) for key in view.book]
    offered = [
        book for book in visitor().books() if view.query.casefold() in book.label.casefold() and book not in chosen
    ]
    offered.sort(key=lambda book: book.label.casefold())
    return render_template(
        "copies_start.html", view=view, chosen=chosen, books=offered[:MOST_CHOICES], total=len(offered)
    )
