"""Every change to people's work goes through here, so that it records who and when and can be undone."""

import getpass
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from iiifwr.errors import IiifwrError, NotFound
from iiifwr.store.database import Database
from iiifwr.store.standing import restate, touch

Row = dict[str, Any]

EDITED = 2
"""A page's `samples_due` after a person's change, which a server encodes without waiting for a run."""


def new_id() -> str:
    """Unique across workspaces, so that their work can be merged."""
    return uuid.uuid4().hex


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user who has no name
        return "unnamed"


@dataclass(frozen=True)
class Entry:
    id: int
    summary: str
    who: str
    at: str
    undone: bool
    undoes: int | None


class Change:
    """One undoable step, over any number of rows. `id` is set once it is committed, if it changed anything."""

    def __init__(self, db: Database, who: str) -> None:
        self._db = db
        self.who, self.at = who, now()
        self.id: int | None = None
        self.rows: dict[tuple[str, str], tuple[Row | None, Row | None]] = {}

    def get(self, table: str, row_id: str) -> Row | None:
        row = self._db.one(f"SELECT * FROM {table} WHERE id = ?", [row_id])
        return dict(row) if row else None

    def put(self, table: str, row: Row) -> None:
        """Add or replace a whole row, signed by this change."""
        self.restore(table, row["id"], row | {"who": self.who, "at": self.at})

    def drop(self, table: str, row_id: str) -> None:
        self.restore(table, row_id, None)

    def restore(self, table: str, row_id: str, row: Row | None) -> None:
        """Make a row exactly this, with the signature that it brings."""
        before = self.rows[table, row_id][0] if (table, row_id) in self.rows else self.get(table, row_id)
        if row is None:
            self._db.execute(f"DELETE FROM {table} WHERE id = ?", [row_id])
        else:
            self._db.put(table, row)
        self.rows[table, row_id] = before, self.get(table, row_id)


class Journal:
    def __init__(self, db: Database) -> None:
        self._db = db

    @contextmanager
    def change(self, summary: str, who: str | None = None, *, undoes: int | None = None) -> Iterator[Change]:
        """One transaction. Without `who`, it is signed with this computer's login name."""
        with self._db.writing():
            change = Change(self._db, who or login_name())
            yield change
            rows = [(*key, before, after) for key, (before, after) in change.rows.items() if before != after]
            if rows:
                change.id = self._db.execute(
                    "INSERT INTO changes (summary, rows, undoes, who, at) VALUES (?, ?, ?, ?, ?)",
                    [summary, json.dumps(rows), undoes, change.who, change.at],
                ).lastrowid
                self._spread([(table, after or before or {}) for table, _, before, after in rows])

    def history(self, *, limit: int = 50, offset: int = 0) -> list[Entry]:
        """Newest first."""
        rows = self._db.all(
            """SELECT id, summary, who, at, EXISTS (SELECT 1 FROM changes later WHERE later.undoes = changes.id), undoes
            FROM changes ORDER BY id DESC LIMIT ? OFFSET ?""",
            [limit, offset],
        )
        return [Entry(row[0], row[1], row[2], row[3], bool(row[4]), row[5]) for row in rows]

    def undo(self, change_id: int, who: str | None = None) -> int | None:
        """Take a change back, as a new change whose id is returned; undoing that one redoes it."""
        old = self._db.one("SELECT * FROM changes WHERE id = ?", [change_id])
        if old is None:
            raise NotFound(f"There is no change {change_id}. The history lists the changes.")
        with self.change(f"Undo: {old['summary']}", who, undoes=change_id) as change:
            for table, row_id, before, after in json.loads(old["rows"]):
                if change.get(table, row_id) != after:
                    raise IiifwrError(
                        f"What “{old['summary']}” changed has been changed since. Undo that change first."
                    )
                change.restore(table, row_id, before)
            if self._db.one("SELECT 1 FROM attributions WHERE hand NOT IN (SELECT id FROM hands)"):
                raise IiifwrError("Writing has been attributed to this hand since. Undo that change first.")
        return change.id

    def _spread(self, rows: list[tuple[str, Row]]) -> None:
        """Update what is derived from the changed rows."""
        of_book = "book_id = (SELECT id FROM books WHERE key = ?)"
        for place in {(row["book"], row["canvas"]) for table, row in rows if table in ("verdicts", "statements")}:
            for page_id in self._db.column(f"SELECT id FROM pages WHERE {of_book} AND canvas = ?", place):
                restate(self._db, page_id)
                self._db.execute("UPDATE pages SET samples_due = ? WHERE id = ?", [EDITED, page_id])
        for key in {row["book"] for table, row in rows if table == "book_kinds"}:
            self._db.execute(f"UPDATE pages SET samples_due = ? WHERE {of_book}", [EDITED, key])
        for key in {row["book"] for _, row in rows if "book" in row}:
            touch(self._db, key)
