"""Which books a search may see."""

from iiifwr.errors import NotFound
from iiifwr.store.books import Books
from iiifwr.store.database import Database
from iiifwr.store.records import StoredBook


def books_in(db: Database, collection: str | None, published_only: bool) -> list[int] | None:
    """Their ids, or None for every book."""
    if collection is None and not published_only:
        return None
    return db.column(
        """SELECT id FROM books WHERE (NOT ?1 OR key IN (SELECT id FROM publications))
        AND (?2 IS NULL OR ?2 IN (SELECT value FROM json_each(collections)))""",
        [published_only, collection],
    )


def visible_book(books: Books, key: str, published_only: bool) -> StoredBook:
    """An unpublished book is refused in the same words as one that does not exist."""
    book = books.get(key)
    if published_only and not book.published:
        raise NotFound(f"There is no book {key!r}. The census lists the books.")
    return book
