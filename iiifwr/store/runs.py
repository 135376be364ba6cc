"""What a run tells other processes and is told by them, and the account of what has failed."""

from dataclasses import asdict

from iiifwr.records.census import NO_PAGES
from iiifwr.records.runs import Failures, Problem, Progress, RunStatus
from iiifwr.store import pending, state
from iiifwr.store.catalogue import title_of
from iiifwr.store.database import Database
from iiifwr.store.models import Models
from iiifwr.store.pending import FAILED
from iiifwr.store.unplaced import StoredUnplaced

_FAILED_BOOKS = """SELECT key, label, error, NOT EXISTS (SELECT 1 FROM pages WHERE book_id = books.id) AS bare
    FROM books WHERE error IS NOT NULL OR bare"""


def save_progress(db: Database, progress: Progress) -> None:
    state.LAST_RUN.set(db, asdict(progress))


def ask_to_pause(db: Database, pause: bool) -> None:
    state.PAUSE.set(db, pause)


def is_asked_to_pause(db: Database) -> bool:
    return state.PAUSE.get(db)


def read_failures(db: Database) -> Failures:
    with db.reading():
        books, sources = db.one(f"SELECT count(*), count(*) FILTER (WHERE bare) FROM ({_FAILED_BOOKS})")
        errors, pages, layouts, passages = db.one(
            f"""SELECT count(error), count(*) FILTER (WHERE status = 'failed'), count(layout_error),
            count(passage_error) FROM pages WHERE {FAILED}"""
        )
        wholly_failed = db.one(
            f"""SELECT count(*) FROM (SELECT DISTINCT book_id AS book FROM pages WHERE {FAILED})
            WHERE NOT EXISTS (SELECT 1 FROM pages WHERE book_id = book AND status != 'failed')"""
        )[0]
    return Failures(
        failed_books=books,
        failed_sources=sources,
        failed_pages=pages,
        wholly_failed_books=wholly_failed,
        failed_judged_pages=errors - pages,
        failed_layouts=layouts,
        failed_passages=passages,
    )


def read_status(db: Database, limit: int, *, running: bool) -> RunStatus:
    models, unplaced = Models(db), StoredUnplaced(db)
    with db.reading():
        failures, books = read_failures(db), db.all(f"{_FAILED_BOOKS} LIMIT ?", [limit])
        pages = db.all(
            f"""SELECT key, books.label, pages.id, pages.label, pages.error, layout_error, passage_error
            FROM pages JOIN books ON books.id = book_id WHERE {FAILED} LIMIT ?""",
            [limit],
        )
        problems = [
            Problem("book", key, label, None, None, cause or NO_PAGES, bool(bare)) for key, label, cause, bare in books
        ]
        titles = {key: title_of(db, key) for key in {row[0] for row in pages}}
        problems += [
            Problem(
                "page" if error else "layout" if layout else "passages",
                key,
                titles[key] or book,
                page,
                label,
                error or layout or passages,
            )
            for key, book, page, label, error, layout, passages in pages
        ]
        last_run, waiting = state.LAST_RUN.get(db), pending.waiting(db, limit)
        return RunStatus(
            **asdict(failures),
            running=running,
            finished=not (running or waiting),
            waiting=waiting,
            last_run=Progress(**last_run) if last_run else None,
            books=db.one("SELECT count(*) FROM books")[0] - failures.failed_sources,
            pages=db.one("SELECT count(*) FROM pages")[0],
            unprocessed=db.one("SELECT count(*) FROM pages WHERE detected_by IS NULL AND error IS NULL")[0],
            problems=problems[:limit],
            models=models.in_use(),
            threshold=models.threshold,
            unplaced_pages=unplaced.count(),
            unplaced=unplaced.pages(limit),
        )
