"""Which marks stand on a page, and its status, once people's work is laid over the detector's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from iiifwr.geometry import Box
from iiifwr.store.database import Database
from iiifwr.store.records import UNIT, Status, StoredMark, Verdict, box_of

COVERED = 0.5
"""A person's box speaks for a candidate when this much of the candidate lies inside it."""


@dataclass(frozen=True)
class Statement:
    id: str
    box: Box
    replaces: Box | None
    is_mark: bool

    def covers(self, other: Box) -> bool:
        return any(other.within(box).area >= COVERED * other.area for box in (self.box, self.replaces) if box)


def standing_marks(
    page_id: int,
    candidates: Sequence[StoredMark],
    statements: Sequence[Statement],
    verdict: Verdict | None,
    threshold: float,
) -> list[StoredMark]:
    """`candidates` come best first."""
    if verdict == "no":
        return []
    guesses = [mark for mark in candidates if (mark.score or 0) >= threshold]
    if verdict == "yes" and not guesses and not statements:
        guesses = list(candidates[:1])
    unanswered = [mark for mark in guesses if not any(statement.covers(mark.box) for statement in statements)]
    return unanswered + [StoredMark(each.id, page_id, each.box, None) for each in statements if each.is_mark]


def status_of(marks: Sequence[StoredMark], verdict: Verdict | None, *, detected: bool, failed: bool) -> Status:
    if verdict == "no":
        return "confirmed_clean"
    if verdict == "yes" or any(mark.score is None for mark in marks):
        return "confirmed_marked"
    if failed:
        return "failed"
    if not detected:
        return "unprocessed"
    return "predicted" if marks else "clean"


def restate(db: Database, page_id: int) -> None:
    """Bring a page's marks and status up to date, after any change to its results or to people's work on it."""
    page = db.one(
        """SELECT pages.*, key, verdict FROM pages JOIN books ON books.id = book_id
        LEFT JOIN verdicts ON verdicts.book = key AND verdicts.canvas = pages.canvas WHERE pages.id = ?""",
        [page_id],
    )
    frame = Box(0, 0, page["width"], page["height"])
    candidates = [
        StoredMark(f"m{row['id']}", page_id, box_of(row), row["score"])
        for row in db.all("SELECT * FROM candidates WHERE page_id = ? ORDER BY score DESC", [page_id])
    ]
    statements = [
        Statement(
            row["id"],
            box_of(row).moved(UNIT, frame),
            row["replaces"] and Box(*json.loads(row["replaces"])).moved(UNIT, frame),
            row["verdict"] == "yes",
        )
        for row in db.all("SELECT * FROM statements WHERE book = ? AND canvas = ?", [page["key"], page["canvas"]])
    ]
    marks = standing_marks(page_id, candidates, statements, page["verdict"], db.state("threshold"))
    status = status_of(marks, page["verdict"], detected=bool(page["detected_by"]), failed=bool(page["error"]))
    db.execute("DELETE FROM marks WHERE page_id = ?", [page_id])
    db.connection.executemany(
        "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(mark.id, page_id, page["book_id"], *mark.box, mark.score) for mark in marks],
    )
    db.execute("UPDATE pages SET status = ?, samples_due = 1 WHERE id = ?", [status, page_id])
    _drop_fallen_samples(db, page_id, {mark.box.whole() for mark in marks})
    touch(db, page["key"])


def touch(db: Database, key: str) -> None:
    """Tell whatever is cached about this book that it has changed."""
    db.execute("UPDATE books SET revision = revision + 1 WHERE key = ?", [key])


def _drop_fallen_samples(db: Database, page_id: int, standing: set[tuple[int, int, int, int]]) -> None:
    for row in db.all("SELECT id, x, y, w, h FROM samples WHERE page_id = ? AND level = 'mark'", [page_id]):
        if box_of(row).whole() not in standing:
            db.execute("DELETE FROM samples WHERE id = ?", [row["id"]])
            db.execute("UPDATE pages SET sampled_as = NULL WHERE id = ?", [page_id])
