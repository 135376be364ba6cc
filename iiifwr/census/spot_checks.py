"""A workspace's spot checks: of all its printed books, and of any single book.

What is left of a draw when books are removed is still a random draw of the others, so its estimate stays current.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from iiifwr.census import estimation
from iiifwr.census.book_set import BookSet
from iiifwr.census.estimation import ROUND, Stratum
from iiifwr.census.tallies import Tallies
from iiifwr.records.census import OPEN, Estimate, Interval, Needed
from iiifwr.records.pages import PageStatus, Verdict
from iiifwr.store.spot_checks import ANALYSED, Draw
from iiifwr.store.view import StoreView
from iiifwr.timestamps import now
from iiifwr.work.journal import Change, new_id

_JUDGED: tuple[PageStatus, ...] = ("confirmed_marked", "confirmed_clean")
_ANALYSED = attrgetter(*ANALYSED)


@dataclass(frozen=True)
class Pick:
    round: int
    page: int
    stratum: int
    verdict: Verdict | None


@dataclass(frozen=True)
class Check:
    """A draw, as it bears on the books that are here now."""

    id: str
    drawn: Draw
    books: BookSet
    sizes: list[int]
    """Of its strata, and then of the pages that were judged before it."""
    picks: list[Pick]
    outdated: bool

    @property
    def waiting(self) -> list[Pick]:
        return [pick for pick in self.picks if pick.verdict is None]

    @property
    def counted(self) -> list[Pick]:
        """The whole rounds before the first page without a verdict."""
        end = min((pick.round for pick in self.waiting), default=None)
        return [pick for pick in self.picks if end is None or pick.round < end]

    @property
    def has_estimate(self) -> bool:
        return bool(self.counted) or (self.sizes[-1] > 0 and not any(self.sizes[:-1]))


class SpotChecks:
    def __init__(self, store: StoreView, tallies: Tallies) -> None:
        self._store, self._tallies = store, tallies

    def under_way(self, book: str | None) -> Check:
        """The newest. One is drawn if there is none, or if it has no page left to offer and others have come."""
        checks = self._checks(book)
        if not checks or (not checks[0].picks and checks[0].books.count(*OPEN)):
            self.draw(book)
            checks = self._checks(book)
        return checks[0]

    def draw(self, book: str | None, seed: int | None = None, change: Change | None = None) -> None:
        """As part of a `change`, it stands until that is undone."""
        with self._store.reading():
            books = BookSet.of(self._store, self._tallies, book)
            strata = estimation.stratify(*(np.array(books.ranks.best(status), np.int64) for status in OPEN))
            judged = [page for status in _JUDGED for page in books.ranks.best(status)]
            book_of = self._store.draws.books_of_pages([tally.id for tally in books.tallies])
        picks = estimation.draw(strata, np.random.default_rng(seed))
        stratum_of = np.zeros(len(book_of), np.uint8)
        counts = np.zeros((book_of.max() + 1, len(strata) + 1), int)
        for number, pages in enumerate([*strata, np.array(judged, np.int64)]):
            stratum_of[pages] = number + 1
            counts[:, number] = np.bincount(book_of[pages], minlength=len(counts))
        keys = {tally.id: tally.count.key for tally in books.tallies}
        drawn = Draw(
            at=now(),
            pages=int(counts.sum()),
            confirmed=books.count("confirmed_marked"),
            sizes=[len(pages) for pages in strata],
            picks=picks,
            books={keys[book_id]: sizes for book_id, sizes in enumerate(counts.tolist()) if any(sizes)},
            picked_from=[keys[book_of[page]] for page, _ in picks],
        )
        draw_id = new_id()
        self._store.draws.save(draw_id, book, drawn, stratum_of, redrawn=change is not None)
        if change:
            change.put("redraws", {"id": draw_id, "scope": book or "", "pages": drawn.pages})

    def estimate(self, book: str | None) -> Estimate | None:
        if (check := _best(self._checks(book))) is None:
            return None
        books, strata, pages = check.books, self._strata(check), sum(check.sizes)
        least = 0 if check.outdated else books.count("confirmed_marked")
        most = pages if check.outdated else least + books.count(*OPEN)
        marked = _within(estimation.estimate_marked(strata), least, most)
        missed = _within(estimation.estimate_marked(strata[1:-1]), 0, marked.high)
        missed = replace(missed, value=min(missed.value, marked.value), low=min(missed.low, marked.low))
        return Estimate(marked, missed, pages, len(check.counted), check.drawn.at, check.outdated)

    def needed(self, book: str | None) -> Needed | None:
        """None before the first draw, and while the newest is outdated."""
        checks = self._checks(book)
        if not checks or checks[0].outdated:
            return None
        newest, best = checks[0], _best(checks)
        if not (waiting := newest.waiting):
            return Needed(0, None, is_first=False)
        last_round = waiting[0].round
        if best and best is not newest and not best.outdated:  # it has to catch up with an earlier draw
            last_round = max(last_round, newest.picks[: len(best.counted)][-1].round if best.counted else 0)
        to_halve = None
        if best is newest:
            ahead = newest.picks[len(newest.counted) :]
            more = estimation.checks_to_halve(self._strata(newest), tuple(pick.stratum for pick in ahead))
            to_halve = more and sum(pick.verdict is None for pick in ahead[:more])
        return Needed(sum(pick.round <= last_round for pick in waiting), to_halve, not best or best.outdated)

    def _checks(self, book: str | None) -> list[Check]:
        """Newest first."""
        if not (standing := self._store.draws.standing(book)):
            return []
        books = BookSet.of(self._store, self._tallies, book)
        return [self._check(draw_id, drawn, books) for draw_id, drawn in standing.items()]

    def _check(self, draw_id: str, drawn: Draw, books: BookSet) -> Check:
        pages = {each.count.key: sum(_ANALYSED(each.count)) for each in books.tallies}
        analysed = {key: count for key, count in pages.items() if count}
        verdicts = self._store.draws.verdicts([page for page, _ in drawn.picks], [each.id for each in books.tallies])
        picks = [
            Pick(n // ROUND, page, stratum, verdicts[page])
            for n, (page, stratum) in enumerate(drawn.picks)
            if page in verdicts
        ]
        if drawn.books is None:
            sizes = [*drawn.sizes, drawn.pages - sum(drawn.sizes)]
            outdated = (sum(analysed.values()), len(picks)) != (drawn.pages, len(drawn.picks))
            return Check(draw_id, drawn, books, sizes, picks, outdated)
        left = {key: sizes for key, sizes in drawn.books.items() if key in analysed}
        sizes = [sum(own[n] for own in left.values()) for n in range(len(drawn.sizes) + 1)]
        has_every_pick = len(picks) == sum(key in left for key in drawn.picked_from or ())
        is_current = has_every_pick and analysed == {key: sum(own) for key, own in left.items()}
        return Check(draw_id, drawn, books, sizes, picks, not is_current)

    def _strata(self, check: Check) -> tuple[Stratum, ...]:
        """The last holds the pages that were judged before the draw."""
        said = Counter((pick.stratum, pick.verdict) for pick in check.counted)
        marked, clean = self._known(check)
        return tuple(
            Stratum(size, said[n, "yes"], said[n, "no"], said[n, "unsure"], marked[n], clean[n], n == 0)
            for n, size in enumerate(check.sizes)
        )

    def _known(self, check: Check) -> list[list[int]]:
        """In each stratum, the pages that are now confirmed marked, and those confirmed clean."""
        stratum_of = self._store.draws.strata_of(check.id)
        if stratum_of is None:
            said = Counter((pick.stratum, pick.verdict) for pick in check.picks)
            before: dict[Verdict, int] = {"yes": check.drawn.confirmed, "no": check.sizes[-1] - check.drawn.confirmed}
            return [[*(said[n, each] for n in range(len(check.drawn.sizes))), before[each]] for each in before]
        judged = (np.array(check.books.ranks.best(status), np.int64) for status in _JUDGED)
        return [
            np.bincount(stratum_of[pages[pages < len(stratum_of)]], minlength=len(check.sizes) + 1)[1:].tolist()
            for pages in judged
        ]


def _best(checks: Sequence[Check]) -> Check | None:
    """An earlier draw speaks until a later one has as many verdicts. What the verdicts say plays no part in this."""
    usable = (check for check in checks if check.has_estimate)
    return max(usable, key=lambda check: (not check.outdated, len(check.counted)), default=None)


def _within(interval: Interval, least: int, most: int) -> Interval:
    return Interval(*(min(max(each, least), most) for each in (interval.value, interval.low, interval.high)))
