import sqlite3
from contextlib import closing

import pytest

from iiifwr import Workspace
from iiifwr.errors import StorageError
from iiifwr.store import database


def test_a_later_migration_runs_once_and_keeps_what_is_there(workspace, tmp_path, monkeypatch):
    later = tmp_path / "999_later.sql"
    later.write_text("ALTER TABLE books ADD COLUMN later TEXT DEFAULT 'added';")
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, later])
    for _ in range(2):
        with Workspace(workspace.folder) as opened:
            assert opened.db.column("SELECT later FROM books") == ["added"] * 5


def test_a_workspace_from_a_newer_release_is_refused(workspace):
    with closing(sqlite3.connect(workspace.db.path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    with pytest.raises(StorageError, match="newer iiifwr"):
        Workspace(workspace.folder)


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    (tmp_path / database.FILE).write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match=r"damaged.*backup"):
        Workspace(tmp_path)
    assert (tmp_path / database.FILE).read_bytes() == b"not a database" * 100


def test_a_failed_transaction_leaves_nothing_behind(workspace):
    with pytest.raises(ZeroDivisionError), workspace.db.writing():
        workspace.db.execute("DELETE FROM books")
        raise ZeroDivisionError
    assert len(workspace.books.all()) == 5
