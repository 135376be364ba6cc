"""The unjudged pages that verdicts can bring to the front, re-ranked. Its size does not grow with the workspace."""

import json
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from iiifwr.census.feedback import Evidence, chances
from iiifwr.census.records import OPEN
from iiifwr.census.scope import Scope
from iiifwr.store.packing import unpack_vectors
from iiifwr.store.records import Status

BEST_SCORERS, LAST_SCORERS = 1000, 100
RECENT_BOOKS, FROM_EACH = 5, 100
"""The books in which marks were last confirmed add their own best scorers."""
LATEST_VERDICTS = 200

# Features from different detectors cannot be compared.
_EVIDENCE = """pages.id, book_id, status, pages.score,
    iif(detected_by = (SELECT value FROM state WHERE name = 'detector'), features, NULL) AS features,
    best.x / width, best.y / height, best.w / width, best.h / height"""
_JOINED = """LEFT JOIN evidence ON evidence.page_id = pages.id LEFT JOIN candidates best
    ON best.id = (SELECT id FROM candidates WHERE page_id = pages.id ORDER BY score DESC LIMIT 1)"""
_BOX = slice(5, 9)


@dataclass(frozen=True)
class Shortlist:
    chances: dict[int, float]
    """By page id, the likeliest first."""
    statuses: Counter[Status]
    left: float
    """The expected number of marked pages among all that are unjudged, on the list or not."""


def shortlist(scope: Scope, without: Sequence[int] = ()) -> Shortlist:
    judged = _latest_judged(scope)
    ids = _best_open(scope, BEST_SCORERS, without)
    if len(ids) == BEST_SCORERS:
        tallies = {tally.id: tally for tally in scope.tallies}
        affirmed = dict.fromkeys(row["book_id"] for row in judged if row["verdict"] == "yes")
        for book_id in [each for each in affirmed if each in tallies][:RECENT_BOOKS]:
            ids += _best_open(Scope(scope.db, [tallies[book_id]]), FROM_EACH, without)
    rows = _rows(scope, list(dict.fromkeys(ids)))
    doubted = {page: score for tally in scope.tallies if tally.doubted for page, score in tally.doubted.items()}
    evidence = _evidence(rows + judged, doubted)
    pages, marked = evidence[: len(rows)], np.array([row["verdict"] == "yes" for row in judged], bool)
    chance = chances(pages, evidence[len(rows) :], marked)
    beyond = sum(tally.open_scores for tally in scope.tallies) - pages.scores.sum()
    beyond -= sum(doubted.get(row["id"], row["score"]) for row in _rows(scope, without))
    # What verdicts did to the last of the best scorers is the best guess at what they would do to the rest.
    last = slice(BEST_SCORERS - LAST_SCORERS, BEST_SCORERS)
    if beyond > 0 and (scored := pages.scores[last].sum()):
        beyond *= chance[last].sum() / scored
    return Shortlist(
        chances={rows[n]["id"]: float(chance[n]) for n in np.argsort(-chance, kind="stable").tolist()},
        statuses=Counter(row["status"] for row in rows),
        left=float(chance.sum() + max(beyond, 0)),
    )


def _best_open(scope: Scope, limit: int, without: Sequence[int]) -> list[int]:
    ids: list[int] = []
    for status in OPEN:
        ids += scope.best(status, limit - len(ids), without=without)
    return ids


def _rows(scope: Scope, ids: Sequence[int]) -> list[sqlite3.Row]:
    return scope.db.all(
        f"""SELECT {_EVIDENCE} FROM json_each(?) wanted CROSS JOIN pages ON pages.id = wanted.value
        {_JOINED}""",
        [json.dumps(ids)],
    )


def _latest_judged(scope: Scope) -> list[sqlite3.Row]:
    """Newest first. A single book's own verdicts come before any other's."""
    latest = f"""SELECT {_EVIDENCE}, verdict FROM verdicts CROSS JOIN shelf ON key = verdicts.book
        CROSS JOIN pages ON book_id = shelf.id AND pages.canvas = verdicts.canvas
        {_JOINED}
        WHERE verdict != 'unsure' AND pages.score IS NOT NULL AND {{}} ORDER BY verdicts.at DESC LIMIT ?"""
    key = scope.tallies[0].count.key if len(scope.tallies) == 1 else ""
    own = scope.db.all(latest.format("verdicts.book = ?"), [key, LATEST_VERDICTS])
    others = latest.format("verdicts.book != ? AND kind IS NOT 'manuscript'")
    return own + scope.db.all(others, [key, LATEST_VERDICTS - len(own)])


def _evidence(rows: Sequence[sqlite3.Row], doubted: Mapping[int, float]) -> Evidence:
    none = bytes(max((len(row["features"]) for row in rows if row["features"]), default=2))
    return Evidence(
        np.array([doubted.get(row["id"], row["score"]) for row in rows], np.float64),
        np.array([row["book_id"] for row in rows], np.int64),
        unpack_vectors([row["features"] or none for row in rows]),
        np.nan_to_num(np.array([row[_BOX] for row in rows], np.float32).reshape(-1, 4)),
    )
