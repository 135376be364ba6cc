"""A workspace of each released format opens whole.

Each file in released/ is the record of the three books of `tests.run.books.stock`, after the work that is checked here.
"""

import gzip
from pathlib import Path

import pytest

from iiifwr import Workspace
from iiifwr.search.records import Query
from iiifwr.server.accounts import Accounts
from iiifwr.store import database
from tests.demo import marks_on, page_of
from tests.run.books import statuses

RELEASED = sorted((Path(__file__).parent / "released").glob("*.sqlite.gz"))


@pytest.fixture(params=RELEASED, ids=lambda path: path.name)
def old(request, tmp_path):
    (tmp_path / database.FILE).write_bytes(gzip.decompress(request.param.read_bytes()))
    with Workspace(tmp_path) as workspace:
        yield workspace


def test_its_schema_becomes_that_of_a_new_workspace(old, tmp_path):
    schema = "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite_%' ORDER BY name"
    with Workspace(tmp_path / "new") as new:
        assert old.db.column(schema) == new.db.column(schema)


def test_its_results_are_there(old):
    assert statuses(old, "first") == ["confirmed_marked", "confirmed_marked", "clean", "predicted"]
    assert statuses(old, "second") == ["confirmed_clean", "clean", "predicted"]
    assert len(old.books.manifest(old.books.find("first"))["items"]) == 4
    assert old.books.source(page_of(old, "first", 1).id).width == 2600
    assert old.text.find("Tides").hits[0].book_label == "second"
    assert old.search.find(Query(pages=[page_of(old, "first", 1).id])).books[0].book.label == "second"


def test_peoples_work_is_there_and_can_still_be_undone(old):
    [note], [drawn] = (marks_on(old, page_of(old, "first", number)) for number in (1, 2))
    assert (note.transcription, note.who, drawn.tags) == ("mistakes the season", "curator", ("shelfmark",))
    assert drawn.box == pytest.approx((100, 200, 300, 400))
    assert [(hand.name, hand.notes, hand.books) for hand in old.hands.all()] == [("Reader A", "brown ink", 1)]
    assert [user.name for user in Accounts(old.db).users()] == ["curator"]
    [snapshot] = old.snapshots.all()
    assert old.snapshots.census(snapshot.id).census.printed.confirmed_marked == 2
    assert old.snapshots.pages(snapshot.id, old.books.find("first").key)[0].marks[0].tags == ("note",)
    assert old.books.find("first").published
    old.journal.undo(old.journal.history()[0].id)
    assert not old.books.find("first").published
