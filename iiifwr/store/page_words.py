"""The full-text index: a row of folded words for each page. The schema's triggers note which rows are out of date."""

import json
from collections.abc import Callable, Mapping, Sequence

from iiifwr.store.books import Books
from iiifwr.store.database import AMONG, Database

_BOOK_SHIFT = 32
"""As in the triggers. A row's id is its book's and its page's, so that a book is a range of rows."""
_PAGE_BITS = (1 << _BOOK_SHIFT) - 1
_BATCH = 500


class PageWords:
    def __init__(self, db: Database, books: Books) -> None:
        self._db, self._books = db, books

    def matching(
        self, terms: Sequence[Sequence[str]], most: int, book: str | None = None, collection: str | None = None
    ) -> list[int]:
        """The ids of the pages that have one spelling of each term, book by book.

        Folded terms hold no quotation mark, so quoting makes them plain words to FTS5.
        """
        books = self._books.ids_in(collection)
        if book is not None:
            book_id = self._books.get(book).id
            books = [book_id] if books is None or book_id in books else []
        if not terms or books == []:
            return []
        sql = "SELECT rowid FROM page_words WHERE page_words MATCH ?"
        choices = (" OR ".join(f'"{spelling}"' for spelling in term) for term in terms)
        values: list[str | int] = [" AND ".join(f"({choice})" for choice in choices)]
        if books is not None:
            sql += f" AND rowid BETWEEN ? AND ? AND rowid >> {_BOOK_SHIFT} {AMONG}"
            values += [min(books) << _BOOK_SHIFT, max(books) << _BOOK_SHIFT | _PAGE_BITS, json.dumps(books)]
        # As one row, since each row fetched would queue for the interpreter again.
        found = self._db.one(f"SELECT json_group_array(rowid) FROM ({sql} ORDER BY rowid LIMIT ?)", [*values, most])
        page_ids = [row & _PAGE_BITS for row in sorted(json.loads(found[0]))]
        if books is not None and len(books) == 1:
            return self._db.column(f"SELECT id FROM pages WHERE id {AMONG} ORDER BY position", [json.dumps(page_ids)])
        return page_ids


def index_some_pages(db: Database, words_of: Callable[[list[int]], Mapping[int, str]]) -> bool:
    """Rewrite a batch of the rows that are out of date, with the words for each page's id. False if none is."""
    if not db.one("SELECT 1 FROM words_due"):
        return False
    with db.writing():
        rows = db.column("SELECT place FROM words_due LIMIT ?", [_BATCH])
        words = words_of([row & _PAGE_BITS for row in rows])
        for row in rows:
            db.execute("DELETE FROM page_words WHERE rowid = ?", [row])
            if own := words.get(row & _PAGE_BITS):
                db.execute("INSERT INTO page_words (rowid, words) VALUES (?, ?)", [row, own])
        db.execute(f"DELETE FROM words_due WHERE place {AMONG}", [json.dumps(rows)])
    return True
