"""From a scope to the samples that it allows."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from iiifwr.errors import IiifwrError
from iiifwr.search.folding import fold
from iiifwr.search.gallery import Gallery
from iiifwr.search.records import Scope
from iiifwr.search.samples import NOT_WRITING
from iiifwr.search.shards import LEVELS
from iiifwr.search.shelf import books_in
from iiifwr.search.strength import LEAST_INK
from iiifwr.settings.analysis import Level
from iiifwr.store.database import AMONG, Database

if TYPE_CHECKING:
    from iiifwr.workspace import Workspace

_TEXT_LEVELS: tuple[Level, ...] = ("passage", "page", "line", "word")
_MOST_WORDS_READ = 200_000


def gallery_for(workspace: Workspace, scope: Scope, without_books: Collection[str] = ()) -> Gallery:
    db = workspace.db
    levels = [LEVELS.index(level) for level in _levels(workspace, scope)]
    gallery = workspace.search.index.gallery().where(
        lambda rows: (rows.levels == levels[0]) | (rows.levels == levels[-1])
    )
    if scope.word is None:
        gallery = gallery.where(lambda rows: rows.ink >= LEAST_INK)
    else:
        instances = _instances(workspace, scope.word)
        gallery = gallery.where(lambda rows: rows.among(instances))
    if (books := books_in(db, scope.collection, scope.published_only)) is not None:
        gallery = gallery.of_books(books)
    if own := db.column(f"SELECT id FROM books WHERE key {AMONG}", [json.dumps(list(without_books))]):
        gallery = gallery.where(lambda rows: ~rows.in_books(own))
    return gallery.without(not_writing(db))


def not_writing(db: Database) -> list[int]:
    """Samples that people have since shown to be print or pictures."""
    return db.column(
        f"""SELECT samples.id FROM statements CROSS JOIN marks ON marks.id = statements.id
        CROSS JOIN samples ON samples.page_id = marks.page_id AND level = 'mark'
            AND abs(samples.x - marks.x) + abs(samples.y - marks.y) + abs(samples.w - marks.w) < 3
        WHERE tags != '[]' AND NOT EXISTS (SELECT 1 FROM json_each(tags) WHERE value NOT {AMONG})
        UNION ALL
        SELECT samples.id FROM book_kinds CROSS JOIN books ON key = book CROSS JOIN samples ON book_id = books.id
        WHERE kind = 'print' AND level != 'mark'""",
        [json.dumps(NOT_WRITING)],
    )


def commonest_words(workspace: Workspace, limit: int, published_only: bool) -> list[str]:
    if "word" not in _indexed_levels(workspace):
        return []
    texts = workspace.db.column(
        """SELECT text FROM shelf CROSS JOIN samples ON book_id = shelf.id
        WHERE published >= ? AND model_id = ? AND level = 'word' LIMIT ?""",
        [published_only, workspace.db.state("hands"), _MOST_WORDS_READ],
    )
    return [word for word, _ in Counter(filter(None, map(fold, texts))).most_common(limit)]


def _indexed_levels(workspace: Workspace) -> Sequence[str]:
    model = workspace.models.current("hands")
    return model.settings.get("levels", LEVELS) if model else LEVELS


def _levels(workspace: Workspace, scope: Scope) -> list[Level]:
    """One or two, which between them hold each stroke once."""
    indexed = _indexed_levels(workspace)
    asked = "word" if scope.word is not None else scope.level
    if asked is None:
        return ["mark", next((level for level in _TEXT_LEVELS if level in indexed), "mark")]
    if asked not in LEVELS:
        raise IiifwrError(f"{asked!r} is not a level. Choose one of: {', '.join(LEVELS)}.")
    if asked not in indexed:
        wanted = ",".join([*indexed, asked])
        raise IiifwrError(f"This workspace has no samples of level {asked}. Add them: iiifwr run --levels {wanted}")
    return [asked]


def _instances(workspace: Workspace, word: str) -> list[int]:
    pages, wanted = workspace.text.pages_with(word), fold(word)
    rows = workspace.db.all(
        f"SELECT id, text FROM samples WHERE page_id {AMONG} AND level = 'word'", [json.dumps(pages)]
    )
    spellings = {text for text in {row["text"] for row in rows} if fold(text) == wanted}
    return [row["id"] for row in rows if row["text"] in spellings]
