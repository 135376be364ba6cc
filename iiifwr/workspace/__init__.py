"""The Python API. The command line, the HTTP API and the pages all call this."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from iiifwr.errors import IiifwrError, NotFound
from iiifwr.plugin.registry import Plugins
from iiifwr.records.books import Leftovers, StoredBook
from iiifwr.records.runs import Progress, RunStatus, Waiting
from iiifwr.run.lock import is_running
from iiifwr.settings import load_settings
from iiifwr.store import database, pending, work_copies
from iiifwr.store.audience import OWNER
from iiifwr.store.runs import read_failures, read_status
from iiifwr.store.signatures import OwnerSignature
from iiifwr.store.unplaced import StoredUnplaced
from iiifwr.work.conflicts import Conflicts
from iiifwr.work.journal import new_id
from iiifwr.work.statements import Work
from iiifwr.work.unplaced import Unplaced
from iiifwr.workspace import backups
from iiifwr.workspace.hands import Hands
from iiifwr.workspace.parts import part
from iiifwr.workspace.resources import Resources
from iiifwr.workspace.uploaded_books import UploadedBooks
from iiifwr.workspace.view import WorkspaceView

if TYPE_CHECKING:
    from iiifwr.analyse.page import Pipeline
    from iiifwr.exports.exports import ExportsAndImport
    from iiifwr.exports.snapshots import Snapshots
    from iiifwr.harvest.fetcher import Fetcher
    from iiifwr.run.background import Background
    from iiifwr.run.runner import Runner
    from iiifwr.search.indexes import Indexes
    from iiifwr.store.accounts import Accounts
    from iiifwr.work.catalogue import Catalogue
    from iiifwr.workspace.copies import OwnCopies

log = logging.getLogger(__name__)


class Workspace(WorkspaceView):
    """A folder of results, safe to share between threads and processes. Keyword arguments override settings.

    This is the owner's view of it, with all that changes it. `public` is a stranger's.
    """

    def __init__(self, folder: str | Path, *, create: bool = True, **settings: Any) -> None:
        self.folder = Path(folder).absolute()
        if not create and not (self.folder / database.FILE).is_file():
            raise NotFound(f"{folder} is not a workspace. Name yours with --workspace, or make it with `iiifwr run`.")
        self.settings = load_settings(self.folder, **settings)
        self.folder.mkdir(parents=True, exist_ok=True)
        super().__init__(Resources(self.folder, self.settings), OWNER)
        self.db, self.journal = self._resources.db, self._resources.journal
        self.public = WorkspaceView(self._resources)
        self.work = Work(self.books, self.store.former, self.journal, self._check_may_publish)
        self.uploaded_books = UploadedBooks(self.folder)
        self.signature = OwnerSignature(self.db)
        self.unplaced = Unplaced(StoredUnplaced(self.db), self.books, self.journal)
        self.conflicts = Conflicts(self.books, self.journal)

    def run(
        self,
        sources: Iterable[str | Path] = (),
        *,
        retry_failed: bool = False,
        refresh: bool = False,
        on_progress: Callable[[Progress], None] | None = None,
        stop: threading.Event | None = None,
    ) -> Progress:
        """Harvest and analyse these sources. Setting `stop` ends it early.

        With no source, go on with all that were named before. The workspace keeps its models unless the settings name
        others. What a changed model makes it do again is said first, in the log and as `Progress.notice`.
        """
        from iiifwr.run.request import RunRequest

        request = RunRequest.for_sources(self.db, sources, retry_failed=retry_failed, refresh=refresh)
        return self._runner().run(request, on_progress, stop)

    def next_run_notice(self) -> str:
        """What the next run will do again because a model has changed, as after an upgrade; empty if nothing."""
        return self._resources.chosen_models.notice()

    def status(self, *, limit: int = 1000) -> RunStatus:
        """Whether the work is finished, and the first `limit` things that wait and that failed, with their causes."""
        return read_status(self.db, limit, running=self.is_running)

    @property
    def is_running(self) -> bool:
        """Whether a run is under way or about to start, in any process."""
        return ("background" in vars(self) and self.background.is_busy) or is_running(self.folder)

    def waiting(self) -> Waiting:
        """What is left to do. This is far quicker than `status`, which counts every page."""
        with self.db.reading():
            return pending.waiting(self.db, 0)

    def failures(self) -> str:
        """What has failed, in words. This too is far quicker than `status`."""
        return read_failures(self.db).failures

    def remove(self, key: str, *, who: str | None = None) -> int | None:
        """Withdraw a book and set it aside with its results, until it is named again or this change is undone."""
        label = self.books.get(key).label
        with self.journal.change(f"Remove a book: {label}", who) as change:
            change.put("removals", {"id": new_id(), "book": key, "label": label})
            change.drop("publications", key)
        return change.id

    def purge(self, *, dry_run: bool = False) -> Leftovers:
        """Delete the results, cached images and uploads of removed books for good. People's work and snapshots stay."""
        from iiifwr.workspace.purging import purge

        return purge(self._resources, dry_run=dry_run)

    def backup(self, folder: str | Path) -> None:
        """Make a verified copy of the record and the settings, without logins, which opens as a workspace."""
        backups.back_up(self.folder, Path(folder))

    @staticmethod
    def restore(folder: str | Path, backup: str | Path) -> backups.Restored:
        """Put a backup or an automatic copy into the workspace in `folder`, which nothing may have open."""
        return backups.restore(Path(folder), Path(backup))

    def copy_work(self) -> None:
        """Keep an automatic copy of people's work, if it has changed. A failure is logged, and stops nothing."""
        try:
            work_copies.copy_if_changed(self.db.path)
        except (IiifwrError, OSError) as error:
            log.warning("No automatic copy of people's work was made. %s", error)

    @property
    def hands(self) -> Hands:
        return Hands(self._resources, self.store, lambda: self.suggestions)

    @property
    def catalogue(self) -> Catalogue:
        from iiifwr.work.catalogue import Catalogue

        return Catalogue(self.db, self.books, self.journal, lambda: self.plugins.link_patterns.values())

    @property
    def copies(self) -> OwnCopies:
        from iiifwr.workspace.copies import OwnCopies

        return OwnCopies(self._resources, self.store, lambda: self.snapshots)

    @property
    def exports(self) -> ExportsAndImport:
        from iiifwr.exports.exports import ExportsAndImport

        return self._exports(ExportsAndImport)

    @property
    def snapshots(self) -> Snapshots:
        from iiifwr.exports.snapshots import Snapshots

        return Snapshots(
            self.db,
            self.store,
            self.census,
            self.journal,
            lambda: self.fetcher,
            self._base_url,
            self._check_may_publish,
        )

    @part
    def background(self) -> Background:
        from iiifwr.run.background import Background

        return Background(self._runner(), self._resources.chosen_models)

    @property
    def accounts(self) -> Accounts:
        from iiifwr.store.accounts import Accounts

        return Accounts(self.db)

    @property
    def plugins(self) -> Plugins:
        return self._resources.plugins

    @property
    def fetcher(self) -> Fetcher:
        return self._resources.fetcher

    @property
    def indexes(self) -> Indexes:
        return self._resources.indexes

    @property
    def pipeline(self) -> Pipeline:
        """The models that made this workspace's results, which a query must be encoded with too."""
        return self._resources.chosen_models.recorded()

    def close(self) -> None:
        if "background" in vars(self):
            self.background.close()
        self.copy_work()
        self._resources.close()

    def _check_may_publish(self, book: StoredBook) -> None:
        from iiifwr.workspace.logins import check_may_publish

        check_may_publish(self.settings, self.books, book)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _runner(self) -> Runner:
        from iiifwr.run.runner import Runner

        return Runner(self.folder, self.db, self.settings, self.plugins, self.fetcher, self._resources)
