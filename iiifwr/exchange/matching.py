"""Recognising another workspace's book here, when its source, and so its key, is not the same."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from iiifwr.harvest.records import Page
from iiifwr.store.books import Books
from iiifwr.store.database import Database
from iiifwr.store.packing import unpack_page
from iiifwr.store.records import StoredBook

WITNESSES = 9


@dataclass(frozen=True)
class KnownBook:
    key: str
    label: str
    witnesses: dict[str, str]
    """For a few canvases through the book, a digest of what is painted on them."""


def describe_book(books: Books, book: StoredBook) -> KnownBook:
    pages = books.pages(book)
    spread = [pages[n * len(pages) // WITNESSES] for n in range(WITNESSES if pages else 0)]
    return KnownBook(book.key, book.label, {page.canvas: _digest(books.source(page.id)) for page in spread})


def match_books(db: Database, theirs: Sequence[KnownBook]) -> dict[str, str]:
    """Our key for each of their keys that we lack, where just one book of ours has most of the same images."""
    ours = dict(db.execute("SELECT key, label FROM books").fetchall())
    strangers = [book for book in theirs if book.key not in ours]
    if not strangers:
        return {}
    holders = defaultdict(list)
    for key, canvas, description in db.execute(
        """SELECT key, canvas, description FROM pages CROSS JOIN page_sources ON page_id = pages.id
        CROSS JOIN books ON books.id = book_id WHERE canvas IN (SELECT value FROM json_each(?))""",
        [json.dumps(list({canvas for book in strangers for canvas in book.witnesses}))],
    ):
        holders[canvas, _digest(unpack_page(description))].append(key)
    matched = {}
    taken = {book.key for book in theirs}
    for book in strangers:
        votes = Counter(key for witness in book.witnesses.items() for key in holders[witness])
        alike = [key for key, count in votes.items() if 2 * count > len(book.witnesses) and key not in taken]
        alike = [key for key in alike if ours[key] == book.label] or alike
        if len(alike) == 1:
            matched[book.key] = alike[0]
    return matched


def _digest(page: Page) -> str:
    # Copying a file changes its path and its time, but not its length.
    images = [picture.version.partition("-")[0] if picture.local else picture.location for picture in page.pictures]
    return hashlib.sha256(repr((float(page.width), float(page.height), images)).encode()).hexdigest()[:16]
