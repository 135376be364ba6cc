"""A workspace's spot checks: one for all its printed books, and one for any single book."""

import json
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from iiifwr.census import estimation
from iiifwr.census.records import OPEN, Estimate
from iiifwr.census.scope import Scope
from iiifwr.census.tallies import Tallies
from iiifwr.store.database import Database
from iiifwr.store.packing import as_json
from iiifwr.store.records import Verdict
from iiifwr.work.journal import now


@dataclass(frozen=True)
class Draw:
    at: str
    pages: int
    confirmed: int
    """The pages already confirmed marked, which were not drawn from."""
    sizes: list[int]
    picks: list[tuple[int, int]]
    """Page ids with their strata."""


_DRAW = TypeAdapter(Draw)
_VERDICTS = """
    SELECT json_group_object(CAST(pages.id AS TEXT), iif(status = 'confirmed_marked', 'yes', verdict))
    FROM json_each(?) picks CROSS JOIN pages ON pages.id = picks.value CROSS JOIN books ON books.id = book_id
    LEFT JOIN verdicts ON verdicts.book = books.key AND verdicts.canvas = pages.canvas
"""


class SpotChecks:
    def __init__(self, db: Database, tallies: Tallies) -> None:
        self._db, self._tallies = db, tallies

    def latest(self, book: str | None) -> tuple[Draw, list[Verdict | None]] | None:
        """The draw, and the verdict on each of its pages. It is void once one of them has left the workspace."""
        row = self._db.one("SELECT draw FROM spot_checks WHERE scope = ?", [book or ""])
        if row is None:
            return None
        drawn = _DRAW.validate_json(row[0])
        ids = [page for page, _ in drawn.picks]
        found = json.loads(self._db.one(_VERDICTS, [json.dumps(ids)])[0])
        return (drawn, [found[str(page)] for page in ids]) if len(found) == len(ids) else None

    def draw(self, book: str | None, seed: int | None = None) -> Draw:
        with self._db.reading():
            scope = Scope.of(self._db, self._tallies, book)
            strata = estimation.stratify(*(np.array(scope.best(status), np.int64) for status in OPEN))
        picks = estimation.draw(strata, np.random.default_rng(seed))
        drawn = Draw(now(), _covered(scope), scope.count("confirmed_marked"), [len(each) for each in strata], picks)
        with self._db.writing():
            self._db.put("spot_checks", {"scope": book or "", "draw": as_json(drawn)}, key="scope")
        return drawn

    def estimate(self, book: str | None) -> Estimate | None:
        latest = self.latest(book)
        if latest is None or not latest[0].pages:
            return None
        drawn, verdicts = latest
        answers = [(stratum, verdict) for (_, stratum), verdict in zip(drawn.picks, verdicts, strict=True)]
        strata = estimation.tally_strata(drawn.sizes, answers)
        if any(stratum.size and not stratum.checked for stratum in strata):
            return None
        scope = Scope.of(self._db, self._tallies, book)
        outdated = _covered(scope) != drawn.pages
        least = 0 if outdated else scope.count("confirmed_marked")
        most = drawn.pages if outdated else least + scope.count(*OPEN)
        marked = estimation.bounded(estimation.estimate_marked(strata), drawn.confirmed, least, most)
        missed = estimation.bounded(estimation.estimate_marked(strata[1:]), 0, 0, marked.high)
        return Estimate(marked, missed, drawn.pages, sum(each.checked for each in strata), drawn.at, outdated)


def _covered(scope: Scope) -> int:
    return scope.count("confirmed_marked", "confirmed_clean", *OPEN)
