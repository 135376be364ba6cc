"""Removing a book and bringing it back.

Its rows are set aside whole, so that its pages return with their ids and results, and links and spot checks still hold.
"""

import json
import zlib
from typing import Any

from iiifwr.errors import IiifwrError
from iiifwr.records.pages import Page
from iiifwr.store import moved_books, pending, silhouettes
from iiifwr.store.database import Database
from iiifwr.store.effective_marks import bump_revision, recompute_marks
from iiifwr.store.faults import explained
from iiifwr.store.files import owners_of, tables_of
from iiifwr.store.logins import DEFLATED
from iiifwr.store.packing import deflate, unpack_page
from iiifwr.store.thresholds import weigh_book

_FIRST = ("sources", "books", "pages", "samples")
"""The others depend on these."""
_ITS_PAGES = "IN (SELECT id FROM pages WHERE book_id = :id)"


def follow_removal(db: Database, removal: dict[str, Any]) -> None:
    """This row of `removals` has just been added, or taken back."""
    key = removal["book"]
    if db.one("SELECT 1 FROM removals WHERE id = :id", removal):
        _set_aside(db, key)
    elif not bring_back(db, key):
        raise IiifwrError(
            f"The results of {removal['label']} are not here. Add its source again; the work on it is kept."
        )


def bring_back(db: Database, key: str) -> bool:
    """Whether the book is in the workspace now."""
    kept = dict(map(tuple, db.all("SELECT name, contents FROM set_aside WHERE key = ?", [key])))
    db.execute("DELETE FROM set_aside WHERE key = ?", [key])
    is_here = db.one("SELECT 1 FROM books WHERE key = ?", [key])
    if not is_here and "books" not in kept:
        return False
    db.execute("DELETE FROM removed_books WHERE key = ?", [key])
    if is_here:
        return True
    sample_ids: dict[int, int | None] = {}
    for table in dict.fromkeys([*_FIRST, *tables_of(db.connection)]):
        rows = _rows(kept[table]) if table in kept else []
        if table == "silhouettes":
            rows = [{**row, "sample_id": sample_ids[row["sample_id"]]} for row in rows]
        given = _insert(db, table, rows)
        if table == "samples":
            sample_ids = dict(zip((row["id"] for row in rows), given, strict=True))
    book = db.one("SELECT * FROM books WHERE key = ?", [key])
    moved_books.note_returned(db, key)
    # The threshold, the models and people's work may all have changed meanwhile.
    for page_id in db.column("SELECT id FROM pages WHERE book_id = ?", [book["id"]]):
        recompute_marks(db, page_id)
    if book["detected_kind"]:
        weigh_book(db, book["id"])
    pending.encode_book(db, book["id"], edited=True)
    bump_revision(db, key)
    return True


def keys_set_aside(db: Database) -> set[str]:
    return set(db.column("SELECT DISTINCT key FROM set_aside"))


def removal_that_closed_a_citation(db: Database, key: str) -> tuple[int, str] | None:
    """The change that last removed a book that is here again, and its label, if a snapshot's readers lost it so."""
    last = db.one(
        """SELECT changes.id, label, removals.at, rows FROM removals JOIN changes USING (at)
        WHERE book = ? AND instr(rows, removals.id) AND book IN (SELECT key FROM books) ORDER BY changes.id DESC""",
        [key],
    )
    if not last or not any(table == "publications" for table, *_ in json.loads(last["rows"])):
        return None
    cited = db.one(
        """SELECT 1 FROM snapshot_books JOIN snapshots ON id = snapshot
        WHERE key = ? AND at <= ? AND id NOT IN (SELECT id FROM snapshot_withdrawals)""",
        [key, last["at"]],
    )
    return (last["id"], last["label"]) if cited else None


def with_results(db: Database) -> list[dict[str, Any]]:
    """The rows of the removed books that can be brought back."""
    return [row for each in db.column("SELECT contents FROM set_aside WHERE name = 'books'") for row in _rows(each)]


def sources_in_use(db: Database) -> list[str]:
    return [*db.column("SELECT source FROM books"), *pending.unharvested(db)]


def discard(db: Database, key: str) -> list[Page]:
    """Delete a removed book's results, and return its pages. One empty row goes on holding its key for its work."""
    [pages] = db.column("SELECT contents FROM set_aside WHERE key = ? AND name = 'page_sources'", [key])
    db.execute("DELETE FROM set_aside WHERE key = ?", [key])
    db.execute("INSERT INTO set_aside VALUES (?, 'discarded', ?)", [key, deflate([])])
    return [unpack_page(row["description"]) for row in _rows(pages)]


def shrink(db: Database) -> None:
    with explained(db.path):
        db.connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


def _rows(contents: bytes) -> list[dict[str, Any]]:
    return list(json.loads(zlib.decompress(contents)))


def _set_aside(db: Database, key: str) -> None:
    """It is also left out from now on when a collection or folder brings it again."""
    if (row := db.one("SELECT * FROM books WHERE key = ?", [key])) is None:
        return
    moved_books.note_removed(db, row["id"])
    silhouettes.doubt_others(db, row["id"])
    book, wanted = dict(row), {"sources": "source = :source", "books": "id = :id"}
    wanted["silhouettes"] = "sample_id IN (SELECT id FROM samples WHERE book_id = :id)"  # before they go with these
    wanted["samples"] = "book_id = :id"
    for table in tables_of(db.connection):
        if owners := owners_of(db.connection, table):
            wanted[table] = f"{owners['pages']} {_ITS_PAGES}" if "pages" in owners else f"{owners['books']} = :id"
    db.execute("DELETE FROM set_aside WHERE key = ?", [key])
    for table, condition in wanted.items():
        rows = [
            {column: _packed(table, column, value) for column, value in dict(row).items()}
            for row in db.execute(f"SELECT * FROM {table} WHERE {condition}", book)
        ]
        db.execute("INSERT INTO set_aside VALUES (?, ?, ?)", [key, table, deflate(rows)])
        if table == "samples":  # deleting them notes where they were, by which their addresses last
            db.execute(f"DELETE FROM samples WHERE {condition}", book)
    db.put("removed_books", {name: book[name] for name in ("source", "fingerprint", "key")}, key="source")
    db.execute("DELETE FROM books WHERE id = :id", book)
    db.execute("DELETE FROM sources WHERE source = :source", book)


def _insert(db: Database, table: str, rows: list[dict[str, Any]]) -> list[int | None]:
    """Of the columns, those that the table still has. Returns the rowids: samples get new ones, for the index."""
    columns = set(db.column("SELECT name FROM pragma_table_info(?)", [table])) - {"id" if table == "samples" else ""}
    given = []
    for row in rows:
        values = {column: _unpacked(value) for column, value in row.items() if column in columns}
        marks = ", ".join("?" * len(values))
        statement = f"INSERT OR IGNORE INTO {table} ({', '.join(values)}) VALUES ({marks})"
        given.append(db.execute(statement, list(values.values())).lastrowid)
    return given


def _packed(table: str, column: str, value: object) -> object:
    """Deflated documents are kept readable, so that a backup finds the logins in them."""
    if not isinstance(value, bytes):
        return value
    return {"deflated": json.loads(zlib.decompress(value))} if DEFLATED.get(table) == column else {"hex": value.hex()}


def _unpacked(value: object) -> object:
    if not isinstance(value, dict):
        return value
    return deflate(value["deflated"]) if "deflated" in value else bytes.fromhex(value["hex"])
