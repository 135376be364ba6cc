"""Search by hand: which books hold the hand of this writing?"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from iiifwr.errors import IiifwrError
from iiifwr.search.index import Index
from iiifwr.search.queries import Queries, Resolved
from iiifwr.search.ranking import Candidate, Pool, rank_books
from iiifwr.search.records import BookMatch, Matches, Outcome, Query, Scope, Specimen
from iiifwr.search.samples import Piece, Samples
from iiifwr.search.scopes import commonest_words, gallery_for
from iiifwr.search.strength import (
    CROWDED,
    ENOUGH_INK,
    FEWEST_TRIES,
    LEAST_INK,
    Calibration,
    in_words,
    probability,
)
from iiifwr.search.uploads import Uploads
from iiifwr.settings.analysis import Level

if TYPE_CHECKING:
    from iiifwr.workspace import Workspace

MOST_BOOKS, MOST_PER_BOOK = 1000, 100
QUERY_SHOWN = 8
MOST_REJECTED = 200
"""The latest that count against writing like them. All of them leave the results."""
NO_HANDWRITING = (
    "Too little writing: no handwriting was found, and print and pictures are not compared. "
    "If a faint note was missed, cut the image down to it, or save its box as a mark, and search with that."
)
IN_A_CROWD = (
    " Many books are very like it: either they share this hand, or the model can hardly tell hands apart in this "
    "script. Trust the order more than the strengths."
)


class SearchByHand:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._samples = Samples(workspace.db, workspace.books)
        self._queries = Queries(workspace)
        self.index = Index(workspace.db, workspace.folder)
        self.uploads = Uploads(workspace.folder)

    def find(self, query: Query, scope: Scope | None = None, *, limit: int = 20, per_book: int = 4) -> Matches:
        """The `limit` books most likely to hold the query's hand, each with its `per_book` nearest samples."""
        if not (1 <= limit <= MOST_BOOKS and 1 <= per_book <= MOST_PER_BOOK):
            raise IiifwrError(f"Ask for 1 to {MOST_BOOKS:,} books, with 1 to {MOST_PER_BOOK} samples from each.")
        scope = scope or Scope()
        resolved = self._queries.resolve(query, scope.published_only)
        pieces = resolved.pieces + resolved.accepted
        gallery = gallery_for(self._workspace, scope, resolved.books if scope.other_books else ())
        gallery = gallery.without([p.specimen.sample for p in resolved.pieces + resolved.rejected if p.specimen.sample])
        searched = len(gallery.books())
        if not pieces:
            return Matches("too little writing", NO_HANDWRITING, (), (), searched)
        pool = _pooled(pieces)
        rejected = [_pooled([piece]) for piece in resolved.rejected[-MOST_REJECTED:]]
        ranking = rank_books(pool, gallery, self.calibration, limit, rejected)
        books = self._matches(ranking.candidates[:limit], pool, per_book)
        outcome, message = _outcome(books, pool)
        if ranking.chance >= CROWDED and searched >= FEWEST_TRIES and pool.ink >= ENOUGH_INK:
            message += IN_A_CROWD
        return Matches(outcome, message, _shown(resolved), books, searched)

    def specimens(self, page_id: int, level: Level | None = None) -> list[Specimen]:
        """A page's samples, each of which can be a query."""
        pieces = self._samples.on_pages([self._workspace.books.page(page_id).id])[page_id]
        return [piece.specimen for piece in pieces if level in (None, piece.specimen.level)]

    def specimen(self, sample_id: int) -> Specimen:
        return self._samples.named([sample_id])[0].specimen

    def words(self, limit: int = 20, *, published_only: bool = False) -> list[str]:
        """The commonest words that have samples, for `Scope.word`."""
        return commonest_words(self._workspace, limit, published_only)

    @property
    def calibration(self) -> Calibration:
        model = self._workspace.models.current("hands")
        return Calibration.of(model.name if model else "")

    def update_index(self, stop: threading.Event | None = None) -> None:
        """Bring both indexes up to date, in bounded memory. No search needs this first; it makes them quicker."""
        self._workspace.text.catch_up(stop)
        self.index.update(stop)

    def warm(self) -> None:
        """Load the indexes now, so that the first search does not wait for them."""
        self.index.gallery(warm=True)
        self._workspace.text.catch_up()

    def close(self) -> None:
        self.index.close()

    def _matches(self, candidates: Sequence[Candidate], query: Pool, per_book: int) -> tuple[BookMatch, ...]:
        matches = []
        with self._workspace.db.reading():
            pieces = self._samples.by_id(n for each in candidates for n in each.samples[:per_book].tolist())
            for candidate in candidates:
                own = [pieces[n] for n in candidate.samples[:per_book].tolist() if n in pieces]
                if own and (page := own[0].specimen.page):  # or else it was deleted a moment ago
                    likelihood = probability(candidate.odds) if query.ink >= LEAST_INK else 0.0
                    shown = tuple(replace(p.specimen, similarity=float(p.vector @ query.vector)) for p in own)
                    book = self._workspace.books.get(page.book)
                    matches.append(BookMatch(book, in_words(likelihood), likelihood, candidate.similarity, shown))
        return tuple(matches)


def _pooled(pieces: Sequence[Piece]) -> Pool:
    """Without specks, unless there is nothing else."""
    pieces = [piece for piece in pieces if piece.ink >= LEAST_INK] or [max(pieces, key=lambda piece: piece.ink)]
    return Pool.of(np.stack([piece.vector for piece in pieces]), np.array([piece.ink for piece in pieces]))


def _shown(resolved: Resolved) -> tuple[Specimen, ...]:
    largest = sorted(resolved.pieces or resolved.accepted, key=lambda piece: -piece.ink)
    return tuple(piece.specimen for piece in largest[:QUERY_SHOWN])


def _outcome(books: Sequence[BookMatch], query: Pool) -> tuple[Outcome, str]:
    counts = {word: sum(match.strength == word for match in books) for word in ("strong", "likely")}
    if found := sum(counts.values()):
        told = " and ".join(f"{count} {word}" for word, count in counts.items() if count)
        return "match", f"{told} match{'es' if found > 1 else ''}. Compare the letter forms before you rely on one."
    if query.ink < ENOUGH_INK:
        return "too little writing", "Too little writing to tell the hand. Add more of it: a line or two is enough."
    if not books:
        return "no convincing match", "No convincing match: there is no other handwriting here to compare. Add books."
    return "no convincing match", "No convincing match. These books come nearest, but something always does."
