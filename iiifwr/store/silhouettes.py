"""The silhouettes of marks, and which of them are impressions of a plate or stamp."""

import json
import sqlite3
from collections.abc import Collection

from iiifwr.store import state
from iiifwr.store.database import AMONG, Database

_NOT_BY_READERS = """marks CROSS JOIN samples ON samples.page_id = marks.page_id AND mark_id = marks.id
    CROSS JOIN silhouettes ON sample_id = samples.id WHERE role != 'note' AND model_id = ?"""
_IN_DOUBT = 2
"""As `printed`: it still counts as an impression, but the book with the other one may be gone."""


def doubt_others(db: Database, book_id: int) -> None:
    """For a book that is about to be removed."""
    if db.one(
        "SELECT 1 FROM silhouettes CROSS JOIN samples ON id = sample_id WHERE printed AND book_id = ?", [book_id]
    ):
        db.execute("UPDATE silhouettes SET printed = ? WHERE printed", [_IN_DOUBT])


def forget_doubted(db: Database) -> None:
    """So that they are compared again."""
    db.execute("UPDATE silhouettes SET printed = NULL WHERE printed AND printed = ?", [_IN_DOUBT])


def comparable(db: Database) -> list[sqlite3.Row]:
    """Those of owners' and libraries' marks; or none, if all have been compared."""
    model = [state.HANDS.get(db)]
    if not db.one(f"SELECT 1 FROM {_NOT_BY_READERS} AND printed IS NULL", model):
        return []
    columns = "sample_id, samples.page_id, samples.book_id, vector, png, printed"
    return db.all(f"SELECT {columns} FROM {_NOT_BY_READERS}", model)


def on_page(db: Database, page_id: int) -> dict[int, bytes]:
    """By sample."""
    rows = db.all("SELECT id, png FROM samples JOIN silhouettes ON sample_id = id WHERE page_id = ?", [page_id])
    return dict(map(tuple, rows))


def note_compared(db: Database, sample_id: int, impressions: Collection[int]) -> None:
    db.execute("UPDATE silhouettes SET printed = 0 WHERE sample_id = ? AND printed IS NULL", [sample_id])
    db.execute(f"UPDATE silhouettes SET printed = 1 WHERE sample_id {AMONG}", [json.dumps(list(impressions))])
