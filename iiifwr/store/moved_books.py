"""Knowing a book again at another address, where it goes on under its old key."""

import hashlib
import itertools
import json
import os
import sqlite3
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from iiifwr.analyse.identity import stamp_of, vouched_for
from iiifwr.harvest.files import file_version
from iiifwr.harvest.versions import version_now
from iiifwr.records.books import Book
from iiifwr.records.looks import KnownBook
from iiifwr.records.pages import Page
from iiifwr.store import former_pages
from iiifwr.store.database import Database
from iiifwr.store.looks import BookLooks, books_with, books_with_images_of, looks_of
from iiifwr.store.packing import pack_known_book, unpack_known_book, unpack_page
from iiifwr.store.renaming import canvases_in_history
from iiifwr.urls import is_url

_ENOUGH_IMAGES = 3
"""Fewer may be shared by two records, such as those of the two sides of a letter, or be a library's notice."""


def key_of(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:12]


def free_key(db: Database, source: str) -> str:
    """That of its source, unless a book that was once there has taken it along."""
    keys = (key_of(source + "\n" * n) for n in itertools.count())
    taken = "SELECT 1 FROM books WHERE key = :key UNION SELECT 1 FROM book_aliases WHERE alias = :key"
    taken += " UNION SELECT 1 FROM set_aside WHERE key = :key"
    return next(key for key in keys if not db.one(taken, {"key": key}))


def is_gone(db: Database, book_id: int) -> bool:
    """Whether it was on this computer, and its files no longer are."""
    source = db.one("SELECT source FROM books WHERE id = ?", [book_id])[0]
    if is_url(source):
        return False
    if not file_version(source) and not any(each.is_file() for each in Path(source).parents):  # or it is in a zip
        return True
    rows = db.execute("SELECT description FROM pages JOIN page_sources ON page_id = id WHERE book_id = ?", [book_id])
    pictures = (picture for (description,) in rows for picture in unpack_page(description).pictures)
    return not any(is_url(each.location) or version_now(each) for each in pictures)


def by_addresses(db: Database, book: Book) -> int | None:
    """The book that this one was at another address, where that is plain without looking at any picture."""
    stamps = set(map(stamp_of, book.pages))
    is_local = any(picture.local for picture in book.pages[0].pictures)
    found = []
    for book_id in books_with_images_of(db, {n: book.pages[n] for n in (0, len(book.pages) // 2, -1)}.values()):
        if is_local and not is_gone(db, book_id):
            continue
        others = [stamp_of(page) for page in sources_of(db, book_id).values()]
        label = db.one("SELECT label FROM books WHERE id = ?", [book_id])[0]
        # Files of one length and time, as an archive unpacks a scanner's TIFFs, count once.
        is_same = 2 * len(stamps.intersection(others)) > max(len(others), len(book.pages))
        if is_same and (is_local or stamps == set(others)) and (len(stamps) >= _ENOUGH_IMAGES or label == book.label):
            found.append(book_id)
    return found[0] if len(found) == 1 else None


def sources_of(db: Database, book_id: int) -> dict[int, Page]:
    """By the page's id, in the book's order."""
    rows = db.all(
        "SELECT id, description FROM pages JOIN page_sources ON page_id = id WHERE book_id = ? ORDER BY position",
        [book_id],
    )
    return {page_id: unpack_page(description) for page_id, description in rows}


def move(db: Database, book_id: int, source: str) -> None:
    old = db.one("SELECT source FROM books WHERE id = ?", [book_id])[0]
    db.execute("DELETE FROM books WHERE source = ?", [source])  # the record of a failure to read it
    db.execute("UPDATE books SET source = ? WHERE id = ?", [source, book_id])
    forget_source(db, old)


def seek(db: Database, book: KnownBook, *, was_here: bool) -> None:
    """Look out for these pictures, in whatever book they come."""
    row = {"key": book.key, "description": pack_known_book(replace(book, pages={})), "was_here": was_here}
    same = "FROM sought_books WHERE key = :key AND description = :description"
    if was_here:
        db.execute(f"DELETE {same}", row)
    if not db.one(f"SELECT 1 {same}", row):
        db.put("sought_books", row | {"beside": 0})


def sought_books(db: Database, key: str) -> list[KnownBook]:
    """Under this key, the latest first."""
    return list(map(known_from, db.all("SELECT * FROM sought_books WHERE key = ? ORDER BY id DESC", [key])))


def books_that_were_here(db: Database) -> list[KnownBook]:
    return list(map(known_from, db.all("SELECT * FROM sought_books WHERE was_here")))


def best_known(db: Database, book: BookLooks) -> KnownBook:
    """While a run has not reached all its new files, a book may be known better by those that it had before."""
    known = [book.known(), *([] if book.is_seen else sought_books(db, book.key))]
    return max(known, key=lambda each: sum(bool(look.digest) for look in each.looks))


def note_removed(db: Database, book_id: int) -> None:
    """Before its rows are set aside. Its pictures may come back from another address, and another book to its own."""
    book = looks_of(db, book_id)
    worked_on = canvases_in_history(db, book.key)
    pages = zip(book.page_ids, book.leaves.canvases, strict=True)
    former_pages.set_aside(db, book, {page_id for page_id, canvas in pages if canvas in worked_on})
    beside = 0 if is_gone(db, book_id) else db.one("SELECT max(id) FROM books")[0]
    seek(db, best_known(db, book), was_here=True)
    db.execute("UPDATE sought_books SET beside = ? WHERE key = ? AND was_here", [beside, book.key])


def note_returned(db: Database, key: str) -> None:
    db.execute("UPDATE sought_books SET beside = 0 WHERE key = ?", [key])
    former_pages.return_to_pages(db)


def let_go(db: Database, book_id: int) -> None:
    """Delete a book, keeping all by which its work and its addresses can return to its pictures."""
    book = looks_of(db, book_id)
    if book.page_ids:
        seek(db, book.known(), was_here=True)
        former_pages.set_aside(db, book, set(book.page_ids))
    db.execute("DELETE FROM books WHERE id = ?", [book_id])


def showing(db: Database, known: KnownBook, but: Collection[int] = ()) -> BookLooks | None:
    """The one book that has its pictures. Where several have, its key or else its label decides."""
    if known.witnesses:
        canvases = json.dumps(list(known.witnesses))
        ids = set(db.column("SELECT book_id FROM pages WHERE canvas IN (SELECT value FROM json_each(?))", [canvases]))
    else:
        ids = books_with(db, known.looks) | set(db.column("SELECT id FROM books WHERE key = ?", [known.key]))
    found = [book for book in (looks_of(db, each) for each in ids.difference(but)) if shows(db, book, known)]
    found = [book for book in found if book.key == known.key] or found
    if len(found) > 1:
        found = [book for book in found if not is_gone(db, book.id)]
        found = [book for book in found if book.label == known.label] or found
    return found[0] if len(found) == 1 else None


def shows(db: Database, book: BookLooks, known: KnownBook) -> bool:
    if not known.witnesses:
        return book.leaves.shows(known.looks)
    return vouched_for(known, sources_of(db, book.id).values(), book.key, book.label)


def known_from(sought: sqlite3.Row) -> KnownBook:
    return replace(unpack_known_book(sought["description"]), key=sought["key"])


def forget_source(db: Database, old: str) -> None:
    """Stop asking for the address that a book has left, and for a folder above it that has gone with all its books."""
    db.execute("DELETE FROM sources WHERE source = ?", [old])
    for source in db.column("SELECT source FROM sources WHERE instr(?, source || ?) = 1", [old, os.sep]):
        below = db.one("SELECT 1 FROM books WHERE instr(source, ?) = 1", [source + os.sep])
        if not (is_url(source) or file_version(source) or below):
            db.execute("DELETE FROM sources WHERE source = ?", [source])
            db.execute("DELETE FROM books WHERE source = ? AND fingerprint IS NULL", [source])
