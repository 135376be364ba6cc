"""Files may be renumbered between runs. What a person then said of one would be kept as said of another picture."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from iiifwr.analyse.identity import is_file
from iiifwr.errors import IiifwrError
from iiifwr.fingerprint import HEIGHT, fingerprint, is_blank, same_picture
from iiifwr.harvest.versions import version_now
from iiifwr.records.pages import Page
from iiifwr.store.database import Database
from iiifwr.store.packing import as_json, unpack_page

if TYPE_CHECKING:
    from iiifwr.harvest.fetcher import Fetcher


class ChangedFiles:
    def __init__(self, db: Database) -> None:
        self._db = db

    def check(self, fetcher: Fetcher, page_id: int, page: Page) -> None:
        """Raises if the page's file may now be another picture than the one that its results and work are about."""
        files = [picture for picture in page.pictures if is_file(picture)]
        versions = tuple(map(version_now, files))
        if versions == tuple(picture.version for picture in files):
            return
        if look := self._db.one("SELECT digest, fingerprint FROM looks WHERE page_id = ?", [page_id]):
            (digest, now), before = _look_at(fetcher, as_json(page), versions), look["fingerprint"]
            if digest == look["digest"] or (before and same_picture(before, now) and not is_blank(now)):
                return
        raise IiifwrError(f"{files[0].location} has changed since the last run. Bring it up to date: iiifwr run")


@lru_cache(maxsize=256)
def _look_at(fetcher: Fetcher, description: str, _versions: tuple[str, ...]) -> tuple[str, bytes]:
    from iiifwr.harvest.views import fetch_view  # a command that only reads results needs no HTTP library

    view = fetch_view(fetcher, unpack_page(description), HEIGHT)
    return view.digest, fingerprint(view.pixels())
