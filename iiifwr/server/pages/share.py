"""Exports, import, and snapshots to cite."""

from flask import render_template

from iiifwr.server.access import public, visitor, workspace
from iiifwr.server.pages.blueprint import pages
from iiifwr.server.pages.books import BOOKS_AT_ONCE
from iiifwr.server.parameters import Offset, Query, read_query


class ShareView(Query):
    book: str | None = None
    confirmed_only: bool = False


class SnapshotView(Query):
    offset: Offset = 0


@pages.get("/share")
@public
def share() -> str:
    view = read_query(ShareView)
    return render_template(
        "share.html",
        view=view,
        book=view.book and visitor().book(view.book),
        formats=workspace().exports.formats(),
        snapshots=workspace().snapshots.all(published_only=visitor().published_only),
    )


@pages.get("/snapshots/<snapshot_id>")
@public
def snapshot(snapshot_id: str) -> str:
    view = read_query(SnapshotView)
    frozen = workspace().snapshots.census(
        snapshot_id, published_only=visitor().published_only, limit=BOOKS_AT_ONCE, offset=view.offset
    )
    return render_template("snapshot.html", frozen=visitor().shown(frozen), view=view, step=BOOKS_AT_ONCE)
