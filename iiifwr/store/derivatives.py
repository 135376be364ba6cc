"""Books that a workspace holds apart and that prove to be forms of one, such as masters and their thumbnails."""

from dataclasses import replace

from iiifwr.harvest.versions import version_now
from iiifwr.records.books import Book, Copy, Standing
from iiifwr.records.pages import Page
from iiifwr.store import aliases, former_pages, pending, spot_checks
from iiifwr.store.catalogue import pass_on_listing
from iiifwr.store.database import Database
from iiifwr.store.effective_marks import bump_revision
from iiifwr.store.harvested import save_book
from iiifwr.store.looks import looks_of
from iiifwr.store.moved_books import sources_of
from iiifwr.store.renaming import Renaming


def standing(db: Database, source: str) -> Standing:
    row = db.one("SELECT key, published FROM shelf WHERE source = ? AND fingerprint IS NOT NULL", [source])
    if not row:
        return Standing.REMOVED if db.one("SELECT 1 FROM removed_books WHERE source = ?", [source]) else Standing.NEW
    if row["published"]:
        return Standing.PUBLISHED
    return Standing.WORKED_ON if former_pages.worked_on(db, row["key"]) else Standing.HELD


def save_in_place_of_copies(db: Database, book: Book) -> int:
    """As `save_book`. People's work on its copies comes to its pages, or waits for a person where verdicts differ."""
    if not book.copies:
        return save_book(db, book)
    heir = _inherit_key(db, book)
    is_published = standing(db, book.source) == Standing.PUBLISHED
    targets: dict[int, str] = {}
    emptied: dict[int, str] = {}
    for copy in book.copies:
        copy = replace(copy, source=book.source) if copy is heir else copy
        row = db.one("SELECT id, key, published FROM shelf WHERE source = ?", [copy.source])
        # Joining a published copy to an unpublished book would either withdraw the one or publish the other.
        if row and (is_published or not row["published"]) and (taken := _take_pages(db, row["id"], copy, book)):
            targets |= taken
            emptied[row["id"]] = row["key"]
    book_id = save_book(db, book)
    if not targets:
        return book_id
    key = looks_of(db, book_id).key
    for other_id, other_key in emptied.items():
        if other_id != book_id:
            _hand_over(db, other_id, other_key, key, targets)
    kept = looks_of(db, book_id)
    places = {canvas: n for n, canvas in enumerate(kept.leaves.canvases)}
    waiting = former_pages.former_pages(db, key)
    former_pages.place(db, kept, ((page, places.get(targets.get(page.page_id or 0, ""))) for page in waiting))
    pending.encode_book(db, book_id)
    bump_revision(db, key)
    return book_id


def _inherit_key(db: Database, book: Book) -> Copy | None:
    """A folder goes on under its key when it is first read through its METS file, or as its one TIFF's pages."""
    first = book.copies[0]
    if standing(db, book.source) >= Standing.HELD or standing(db, first.source) < Standing.HELD:
        return None
    book_id = db.one("SELECT id FROM books WHERE source = ?", [first.source])[0]
    files = {page.pictures[0].location for page in book.pages}
    if not all(page.pictures[0].location in files for page in sources_of(db, book_id).values()):
        return None
    db.execute("DELETE FROM books WHERE source = ?", [book.source])
    db.execute("UPDATE books SET source = ? WHERE id = ?", [book.source, book_id])
    return first


def _take_pages(db: Database, book_id: int, copy: Copy, book: Book) -> dict[int, str]:
    """Take out the copy's pages, setting their work aside. Returns the canvas for each; "" where it is not sure."""
    stored = sources_of(db, book_id)
    staying = {page.canvas for page in book.pages} if copy.source == book.source else set()
    taken = {n: page for n, page in stored.items() if page.canvas in copy.canvases and page.canvas not in staying}
    if taken:
        former_pages.set_aside(db, looks_of(db, book_id), taken.keys())
        db.connection.executemany("DELETE FROM pages WHERE id = ?", [(page_id,) for page_id in taken])
        db.execute("UPDATE books SET fingerprint = '' WHERE id = ?", [book_id])  # so that it is saved anew
    return {page_id: copy.canvases[page.canvas] if _is_unchanged(page) else "" for page_id, page in taken.items()}


def _is_unchanged(page: Page) -> bool:
    """Work on a file that has been replaced since is about another picture. It is placed by its fingerprint."""
    picture = page.pictures[0]
    return version_now(picture) == picture.version


def _hand_over(db: Database, book_id: int, old_key: str, key: str, targets: dict[int, str]) -> None:
    if db.one("SELECT 1 FROM pages WHERE book_id = ?", [book_id]):
        names = {page.canvas: page.canvas for page in former_pages.former_pages(db, old_key) if page.page_id in targets}
        former_pages.rename(db, Renaming(old_key, key, names))
        bump_revision(db, old_key)
    else:
        pass_on_listing(db, book_id, db.one("SELECT id FROM books WHERE key = ?", [key])[0])
        db.execute("DELETE FROM books WHERE id = ?", [book_id])
        former_pages.rename(db, Renaming(old_key, key, {}, whole_book=True))
        aliases.note_book(db, old_key, key)
        spot_checks.follow_book(db, old_key, key, key)
