"""What a run does so that people's work follows the picture, beyond looking at pages."""

import threading
from collections.abc import Collection
from contextlib import suppress

from iiifwr.analyse.identity import is_file
from iiifwr.errors import IiifwrError, RunError
from iiifwr.fingerprint import HEIGHT, fingerprint
from iiifwr.geometry import UNIT
from iiifwr.harvest.documents import parse_json
from iiifwr.harvest.fetcher import Fetcher
from iiifwr.harvest.host import Tries
from iiifwr.harvest.pictures import subject_of
from iiifwr.harvest.reuse import cached_plan
from iiifwr.harvest.versions import version_now
from iiifwr.harvest.views import View, fetch_view
from iiifwr.records.pages import Page
from iiifwr.store import joining, looks
from iiifwr.store.audience import OWNER
from iiifwr.store.books import Books
from iiifwr.store.database import Database


def add_fingerprints(db: Database, fetcher: Fetcher, tried: set[int], stop: threading.Event) -> None:
    """For work from version 0.1.0, or on pages that no run has reached yet.

    They are made from files that are still the same and from the cache. No library is asked.
    """
    for page_id, digest in looks.wanting_fingerprints(db).items():
        if page_id not in tried and not stop.is_set():
            tried.update([page_id] if digest else [])  # an unseen page comes into the cache when someone opens it
            with suppress(IiifwrError):  # its digest and its address still speak for it
                if view := view_at_hand(fetcher, Books(db, OWNER).source(page_id), digest, HEIGHT):
                    found = fingerprint(view.pixels())
                    with db.writing():
                        looks.add_fingerprint(db, page_id, digest or view.digest, found)


def lost_books(db: Database, fetcher: Fetcher, brought: Collection[int]) -> set[int]:
    """The books that are no longer at their addresses. A library is asked only if its pictures have come again."""
    lost = set(joining.out_of_reach(db, brought))
    for double in joining.doubles(db):
        if double.id not in lost and (double.shares_a_collection or _has_left(fetcher, double.source)):
            lost.add(double.id)
    return lost


def view_at_hand(fetcher: Fetcher, page: Page, digest: str | None, height: int) -> View | None:
    """From a file that is still the same, or from the cache."""
    picture, *others = page.pictures
    if all(map(is_file, page.pictures)):
        view = fetch_view(fetcher, page, height)
        is_untouched = all(version_now(each) == each.version for each in page.pictures)
        return view if view.digest == digest or (digest is None and is_untouched) else None
    is_plain = not others and picture.is_as_scanned and picture.target == page.frame
    if is_plain and cached_plan(fetcher.cache, subject_of(page, picture), UNIT, height):
        return fetch_view(fetcher, page, height)
    return None


def _has_left(fetcher: Fetcher, source: str) -> bool:
    try:
        return fetcher.get(source, "manifest", parse_json, tries=Tries(1)).url != source
    except RunError:
        raise
    except IiifwrError:
        return True
