"""The workspace's SQLite file: a connection per thread, transactions, and numbered migrations."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from iiifwr.errors import StorageError
from iiifwr.store.faults import explained
from iiifwr.store.files import BUSY_SECONDS
from iiifwr.store.work_copies import copy_before_migration

FILE = "iiifwr.sqlite"
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes a JSON list, which may be longer than SQLite's limit on parameters."""
OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""

Values = Sequence[Any] | Mapping[str, Any]


class _Connection(sqlite3.Connection):
    def __del__(self) -> None:
        self.close()


class Database:
    """Safe to share between threads. Reads inside `writing` or `reading` see that transaction."""

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StorageError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and iiifwr needs 3.35 or later. "
                "Install iiifwr with `uv tool install --managed-python`, which brings a Python that has it."
            )
        self.path = path
        self._local = threading.local()
        self._connections: weakref.WeakSet[_Connection] = weakref.WeakSet()
        # Threads queue here; SQLite's own wait for another writer polls, and so answers late.
        self._writer = threading.RLock()
        with explained(self.path), opening_lock(path):
            self._migrate()

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(
                self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=_Connection
            )
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            self._connections.add(connection)
            self._local.connection = connection
        found: sqlite3.Connection = self._local.connection
        return found

    def execute(self, sql: str, values: Values = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def all(self, sql: str, values: Values = ()) -> list[sqlite3.Row]:
        return self.execute(sql, values).fetchall()

    def one(self, sql: str, values: Values = ()) -> Any:
        """The first row, or None."""
        return self.execute(sql, values).fetchone()

    def column(self, sql: str, values: Values = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, values)]

    def put(self, table: str, row: Mapping[str, Any], key: str = "id") -> None:
        """Insert a row, or update the one with its key. Table and column names never come from users."""
        updates = ", ".join(f"{name} = excluded.{name}" for name in row)
        self.execute(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            f" ON CONFLICT ({key}) DO UPDATE SET {updates}",
            list(row.values()),
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, all or nothing. Inside another, it is part of that one."""
        with self._writer, self._transaction("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several reads of one moment. Do not write inside it."""
        with self._transaction("BEGIN"):
            yield

    @property
    def in_transaction(self) -> bool:
        return self.connection.in_transaction

    def drop_cache(self) -> None:
        """Free the pages that this thread's connection has cached. The system's own cache keeps them."""
        if hasattr(self._local, "connection"):
            self.execute("PRAGMA shrink_memory")

    def close(self) -> None:
        for connection in list(self._connections):
            connection.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        with explained(self.path), self.connection:
            self.execute(begin)
            yield

    def _migrate(self) -> None:
        version = self.one("PRAGMA user_version")[0]
        check_version(self.path, version)
        self.execute("PRAGMA journal_mode = WAL")
        if version == len(MIGRATIONS):
            # Only a connection that has read through the log holds the lock by which a restore sees it.
            self.one("PRAGMA user_version")
            return
        if version:
            copy_before_migration(self.path, version)
        script = "\n".join(path.read_text(encoding="utf-8") for path in MIGRATIONS[version:])
        self.connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {len(MIGRATIONS)}; COMMIT")


def opening_lock(path: Path) -> BaseFileLock:
    """Whoever opens the file waits for this, which a migration or a restore holds."""
    return FileLock(path.with_suffix(".opening"))


def check_version(path: Path, version: int) -> None:
    if version > len(MIGRATIONS):
        raise StorageError(f"{path} was written by a newer iiifwr. Upgrade iiifwr to open it.")
