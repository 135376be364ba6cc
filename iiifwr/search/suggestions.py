"""Suggested hands: groups of unnamed writing, and the stints of a manuscript."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, islice, zip_longest

import numpy as np

from iiifwr.errors import IiifwrError
from iiifwr.search.clustering import Pools, SampleGroup, distinct_hands, groups_in_book, hands_in_order
from iiifwr.search.codes import widen
from iiifwr.search.gallery import Gallery
from iiifwr.search.indexes import Indexes
from iiifwr.search.ranking import Pool, rank_books, stacked
from iiifwr.search.records import Scope, Stint, Suggestion
from iiifwr.search.scopes import gallery_for
from iiifwr.search.shards import Columns, Rows
from iiifwr.search.strength import ENOUGH_INK, ORDER_ONLY, RIVALS, calibration_of, capped, in_words, least_odds
from iiifwr.store.view import StoreView

SHOWN = 8
LINKED_IN_ONE_BOOK, LINKED_IN_EACH_BOOK = 1000, 64
HANDS_PER_BOOK = 8
"""Those with most writing are compared across books."""
MOST_ASKED = 8
"""So many of a suggestion's books are searched from, for its strength."""
UNCALIBRATED = (
    "This hand model has no calibration, so it suggests no hands. `iiifwr train hands --only-calibrate` makes one."
)
LEAST_SHARED_INK = 25
"""Nearly a line in each book. Among thousands of scraps, some always agree."""


@dataclass(frozen=True)
class _Named:
    pool: Pool
    denied: set[int]


@dataclass(frozen=True)
class _Cluster:
    groups: Sequence[SampleGroup]
    background: float
    odds: float | None = None

    def is_like(self, books: set[int], pieces: Sequence[set[int]]) -> bool:
        """Whether it is in just these books, and has most of these pieces."""
        if books != {group.book for group in self.groups}:
            return False
        own = {n for group in self.groups for n in group.samples.tolist()}
        return 2 * sum(not own.isdisjoint(piece) for piece in pieces) > len(pieces)


class Suggestions:
    def __init__(self, store: StoreView, indexes: Indexes) -> None:
        self._store, self._indexes, self._samples = store, indexes, store.samples
        self._lock = threading.Lock()
        self._groups: dict[tuple[int, int], list[SampleGroup]] = {}
        self._clusters: list[_Cluster] = []
        self._grouped_by = calibration_of(store.models)

    @property
    def withheld(self) -> str:
        """Why there are none, if the model cannot say which writing is in one hand. Otherwise empty."""
        models = self._store.models
        return UNCALIBRATED if models.current("hands") and calibration_of(models) is ORDER_ONLY else ""

    def groups(self, key: str | None, limit: int, offset: int, *, library_marks: bool = False) -> list[Suggestion]:
        if limit < 1 or offset < 0:
            raise IiifwrError("Ask for one suggestion or more, from an offset of 0 or more.")
        gallery = gallery_for(self._store, self._indexes, Scope())
        taken, named = self._named(gallery)
        unnamed = gallery.without(taken if library_marks else taken + self._samples.of_library_marks())
        if self.withheld:
            return []
        if key is None:
            with self._lock:
                clusters = self._across_books(unnamed)
        else:
            own = unnamed.of_books([self._store.books.get(key).id])
            groups, background = self._in_one_book(own.rows(), gallery) if len(own) else ([], 0)
            clusters = [_Cluster([group], background) for group in groups if group.pool.ink >= ENOUGH_INK]
        dismissed = self._store.hands.dismissed()
        clusters = [cluster for cluster in clusters if not any(cluster.is_like(*each) for each in dismissed)]
        judged = ((cluster, self._looks_like(cluster, named), self._rated(cluster, gallery)) for cluster in clusters)
        telling = ((cluster, hand, rated) for cluster, hand, rated in judged if key or hand or _convinces(rated))
        found = (self._suggestion(*each) for each in islice(telling, offset, offset + limit))
        return [suggestion for suggestion in found if suggestion.specimens]

    def stints(self, key: str) -> list[Stint]:
        book = self._store.books.get(key)
        gallery = gallery_for(self._store, self._indexes, Scope())
        in_order = self._samples.in_reading_order(book)
        own = gallery.where(lambda rows: rows.among(in_order)).without(self._samples.of_library_marks())
        if not len(own) or self.withheld:
            return []
        rows = own.rows()
        rows = rows.take(np.searchsorted(rows.ids, np.array(in_order)[np.isin(in_order, rows.ids)]))
        groups, background = self._in_one_book(rows, gallery)
        pools = [group.pool for group in groups] or [_pool(rows)]
        labels = hands_in_order(rows, pools, calibration_of(self._store.models), background)
        numbers = {label: n for n, label in enumerate(dict.fromkeys(labels), 1)}
        stints = []
        for label, run in groupby(range(len(rows)), labels.__getitem__):
            ids = rows.ids[list(run)].tolist()
            ends = self._samples.named([ids[0], ids[-1]])
            first, last = (next(p.specimen() for p in ends if p.id == n) for n in (ids[0], ids[-1]))
            stints.append(Stint(numbers[label], first, last, tuple(ids)))
        return stints

    def _in_one_book(self, rows: Rows, gallery: Gallery) -> tuple[list[SampleGroup], float]:
        calibration, book = calibration_of(self._store.models), [int(rows.books[0])]
        background = rank_books(_pool(rows), gallery.without_books(book), calibration, 1).background
        groups = groups_in_book(rows, calibration, background, LINKED_IN_ONE_BOOK)
        return distinct_hands(groups, gallery.of_books(book).rows(), calibration, background), background

    def _across_books(self, gallery: Gallery) -> list[_Cluster]:
        """Surest first. Only the books whose samples have changed are grouped again."""
        calibration, places = calibration_of(self._store.models), gallery.by_book()
        if calibration != self._grouped_by:
            self._grouped_by, self._groups = calibration, {}
        states = {
            book: (book, hash(b"".join(shard.columns.ids[rows].tobytes() for shard, rows in parts)))
            for book, parts in places.items()
        }
        if not places:
            return []
        if set(states.values()) == set(self._groups):
            return self._clusters
        glances = [
            _pool(gallery.read([(shard, rows[:: len(rows) // SHOWN + 1])])) for (shard, rows), *_ in places.values()
        ]
        backgrounds = Pools(glances, calibration, len(places)).background.tolist()
        known = {}
        for (book, parts), background in zip(places.items(), backgrounds, strict=True):
            if (groups := self._groups.get(states[book])) is None:
                rows = gallery.read(parts)
                groups = groups_in_book(rows, calibration, background, LINKED_IN_EACH_BOOK)[:HANDS_PER_BOOK]
                groups = [group for group in groups if group.pool.ink >= LEAST_SHARED_INK]
            known[states[book]] = groups
        groups = list(chain.from_iterable(known.values()))
        if not groups:
            return []
        pools = Pools([group.pool for group in groups], calibration, len(places))
        clusters = []
        for members, odds in sorted(pools.joined(least_odds("likely")), key=lambda joined: -joined[1]):
            shared = len({groups[n].book for n in members}) > 1
            background = float(pools.background[members].mean())
            clusters.append(_Cluster([groups[n] for n in members], background, odds if shared else None))
        self._groups, self._clusters = known, sorted(clusters, key=lambda cluster: cluster.odds is None)
        return self._clusters

    def _rated(self, cluster: _Cluster, gallery: Gallery) -> float | None:
        """As a search gives it: from each of its books to the nearest of the others, and of those the least sure."""
        books = list(dict.fromkeys(group.book for group in cluster.groups))
        found = []
        for book in books[:: len(books) // MOST_ASKED + 1] if len(books) > 1 else ():
            ids = [n for group in cluster.groups if group.book == book for n in group.samples.tolist()]
            own, others = gallery.where(partial(Columns.among, ids=ids)), gallery.without_books([book])
            if len(own):
                ranking = rank_books(_pool(own.rows()), others, self._grouped_by, 1, also=books[:RIVALS])
                found += [each.probability for each in ranking.candidates if each.book in books][:1]
        return None if None in found else min((each for each in found if each is not None), default=None)

    def _named(self, gallery: Gallery) -> tuple[list[int], dict[str, _Named]]:
        """The samples that have a named hand, and each hand's likeness."""
        said = self._store.hands.samples_by_hand()
        taken = [n for (_, same), ids in said.items() if same for n in ids]
        attributed = gallery.where(lambda rows: rows.among(taken))
        if not len(attributed):
            return taken, {}
        rows = attributed.rows()
        own = {hand: rows.take(rows.among(ids)) for (hand, same), ids in said.items() if same}
        return taken, {hand: _Named(_pool(its), set(said.get((hand, False), ()))) for hand, its in own.items() if its}

    def _looks_like(self, cluster: _Cluster, named: dict[str, _Named]) -> str | None:
        if not named:
            return None
        pool = Pool.of(*stacked([group.pool for group in cluster.groups]))
        vectors, ink = stacked([hand.pool for hand in named.values()])
        calibration = calibration_of(self._store.models)
        odds = capped(calibration.odds(vectors @ pool.vector, cluster.background, pool.ink, ink, RIVALS), pool.ink, ink)
        best = list(named)[odds.argmax()]
        denied = any(named[best].denied.intersection(group.samples.tolist()) for group in cluster.groups)
        likelihood = calibration.probability(float(odds.max()), pool.vector, named[best].pool.vector)
        return best if in_words(likelihood) in ("strong", "likely") and not denied else None

    def _suggestion(self, cluster: _Cluster, hand: str | None, rated: float | None) -> Suggestion:
        members = [group.samples.tolist() for group in cluster.groups]
        shown = list(islice(filter(None, chain.from_iterable(zip_longest(*members))), SHOWN))
        with self._store.reading():
            samples = self._samples.by_id(shown)

            return Suggestion(
                samples=tuple(chain.from_iterable(members)),
                books=tuple(self._store.books.by_ids(group.book for group in cluster.groups)),
                specimens=tuple(samples[n].specimen() for n in shown if n in samples),
                strength=in_words(rated),
                probability=rated,
                hand=self._store.hands.get(hand) if hand else None,
            )


def _convinces(likelihood: float | None) -> bool:
    return in_words(likelihood) not in (None, "weak")


def _pool(rows: Rows) -> Pool:
    return Pool.of(widen(rows.packed), rows.ink)
