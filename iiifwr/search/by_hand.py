"""Search by hand: which books hold the hand of this writing?"""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from iiifwr.search.index import Index
from iiifwr.search.queries import Queries
from iiifwr.search.records import BookMatch, Matches, Query, Scope, Specimen
from iiifwr.search.samples import Samples
from iiifwr.search.shards import LEVELS
from iiifwr.search.shelf import books_in
from iiifwr.search.uploads import Uploads
from iiifwr.settings.analysis import Level

if TYPE_CHECKING:
    from iiifwr.workspace import Workspace


class SearchByHand:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._db = workspace, workspace.db
        self._samples = Samples(workspace.db, workspace.books)
        self._queries = Queries(workspace)
        self.index = Index(workspace.db, workspace.folder)
        self.uploads = Uploads(workspace.folder)

    def find(self, query: Query, scope: Scope | None = None, *, limit: int = 20, per_book: int = 4) -> Matches:
        scope = scope or Scope()
        resolved = self._queries.resolve(query, scope.published_only)
        pieces = resolved.pieces + resolved.accepted
        if not pieces:
            return Matches("too little writing", "No handwriting was found there.", (), (), 0)
        vector = np.sum([piece.vector * piece.ink for piece in pieces], axis=0)
        vector /= np.linalg.norm(vector)
        gallery = self.index.gallery().where("ids", [p.specimen.sample or 0 for p in resolved.rejected], keep=False)
        if (among := books_in(self._db, scope.collection, scope.published_only)) is not None:
            gallery = gallery.where("books", among)
        if scope.other_books:
            gallery = gallery.where("books", [self._workspace.books.get(key).id for key in resolved.books], keep=False)
        if scope.level:
            gallery = gallery.where("levels", [LEVELS.index(scope.level)])
        ids, books = gallery.nearest(vector, 2000)
        matches = []
        for book_id in list(dict.fromkeys(books.tolist()))[:limit]:
            best = self._samples.by_id(ids[books == book_id][:per_book].tolist()).values()
            shown = sorted(
                (replace(p.specimen, similarity=float(p.vector @ vector)) for p in best), key=lambda s: -s.similarity
            )
            book = self._workspace.books.get(shown[0].page.book)
            matches.append(BookMatch(book, "weak", 0.0, shown[0].similarity, tuple(shown)))
        shown = tuple(piece.specimen for piece in pieces[:8])
        return Matches(
            "no convincing match", "Strengths are not calibrated yet.", shown, tuple(matches), len(gallery.books())
        )

    def specimens(self, page_id: int, level: Level | None = None) -> list[Specimen]:
        """A page's samples, each of which can be a query."""
        pieces = self._samples.on_pages([self._workspace.books.page(page_id).id])[page_id]
        return [piece.specimen for piece in pieces if level in (None, piece.specimen.level)]

    def specimen(self, sample_id: int) -> Specimen:
        return self._samples.named([sample_id])[0].specimen

    def update_index(self, stop: threading.Event | None = None) -> None:
        """Bring both indexes up to date, in bounded memory. No search needs this first; it makes them quicker."""
        self._workspace.text.catch_up()
        self.index.update(stop)

    def warm(self) -> None:
        """Load the index now, so that the first search does not wait for it."""
        self.index.gallery()

    def close(self) -> None:
        self.index.close()
