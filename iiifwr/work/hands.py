"""Named hands. Each change goes through the journal, and its id is returned for undo."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from iiifwr.errors import IiifwrError, NotFound, Taken
from iiifwr.records.ascriptions import Certainty
from iiifwr.records.hands import Hand, SavedHand, tidy
from iiifwr.records.words import counted
from iiifwr.records.writing import Place, Query, Writing
from iiifwr.store.database import Database
from iiifwr.store.hands import StoredHands
from iiifwr.store.overlaps import Overlaps
from iiifwr.store.view import StoreView
from iiifwr.store.work_rows import PARTS_OF_A_HAND, WorkRow, WorkTable
from iiifwr.work import fields
from iiifwr.work.attributions import UNASSESSED, assessed, assessment, attribute, reconcile, release, split_off
from iiifwr.work.consistency import has_namesake
from iiifwr.work.journal import Change, Journal, new_id
from iiifwr.work.naming import checked, merged
from iiifwr.work.parts import NO_LONGER, singled_out
from iiifwr.work.photographs import keep_photograph, photographs_in
from iiifwr.work.places import places_of
from iiifwr.work.statements import fraction_of

DISMISSED_PER_BOOK = 4
"""So many pieces are enough to know a suggestion again."""


class NamedHands(StoredHands):
    """The owner's: every hand, and the changes that can be made to one."""

    def __init__(self, db: Database, store: StoreView, journal: Journal) -> None:
        super().__init__(db, store.audience, store.books, store.samples)
        self._store, self._journal = store, journal
        self._db = db

    def name(
        self,
        name: str,
        writing: Writing | None = None,
        *,
        notes: str = "",
        authority: str = "",
        certainty: Certainty | Literal[""] | None = None,
        reason: str = "",
        take: bool = False,
        who: str | None = None,
    ) -> SavedHand:
        """A new hand, with this writing if any is given. `certainty`, `reason` and `take` are as in `attribute`."""
        photographs, said = photographs_in(writing), {"same": 1, **assessment(certainty, reason)}
        with self._journal.change(f"Name a hand: {tidy(name)}", who) as change:
            hand_id = self._save(change, {"id": new_id(), "name": name, "notes": notes, "authority": authority})
            if writing:
                self._attribute(change, hand_id, writing, photographs, said, take)
        return SavedHand(hand_id, change.id)

    def edit(
        self,
        hand_id: str,
        *,
        name: str | None = None,
        notes: str | None = None,
        authority: str | None = None,
        seen: Mapping[str, str | None] | None = None,
        who: str | None = None,
    ) -> int | None:
        """Change whatever is given and differs from what was `seen`. Raises `EditConflict` as `Work.edit` does."""
        given = {"name": name, "notes": notes, "authority": authority}
        with self._journal.change(f"Edit a hand: {self._unmerged(hand_id).name}", who) as change:
            old = self._row(change, hand_id)
            if (new := fields.edited(old, given, seen or {}, change.who)) != old:
                self._save(change, new)
        return change.id

    def attribute(
        self,
        hand_id: str,
        writing: Writing,
        *,
        same: bool = True,
        certainty: Certainty | Literal[""] | None = None,
        reason: str = "",
        take: bool = False,
        who: str | None = None,
    ) -> int | None:
        """Say that writing is in this hand, or that it is not. A query's images are kept as the hand's photographs.

        If another hand has some of the writing, this raises `Taken`, unless `take` says to take it from that hand.
        So it does if a query's `not_same` holds some of this hand's own. Without a `certainty`, none is stated.
        """
        hand, photographs = self.get(hand_id), photographs_in(writing) if same else []
        said = {"same": int(same), **assessment(certainty, reason)}
        with self._journal.change(f"{'Same' if same else 'Not the same'} hand: {hand.name}", who) as change:
            if not self._attribute(change, self._row(change, hand_id)["id"], writing, photographs, said, take):
                raise IiifwrError("No handwriting was chosen. Choose a mark, a passage or a page that has some.")
        return change.id

    def assess(
        self,
        attribution_ids: Sequence[str],
        *,
        certainty: Certainty | Literal[""] | None = None,
        reason: str | None = None,
        seen: Mapping[str, str | None] | None = None,
        who: str | None = None,
    ) -> int | None:
        """Say how sure these attributions are, or why. An empty text takes that back. `seen` is as in `edit`."""
        before = assessment((seen or {}).get("certainty"), (seen or {}).get("reason"))
        given = fields.changes(assessment(certainty, reason), before)
        with self._journal.change("Say how sure an attribution is", who) as change:
            rows = [row for table, row in self._rows(change, attribution_ids) if table == "attributions"]
            if not rows:
                raise IiifwrError("No attribution was chosen. Choose some of a hand's writing in a book.")
            for row in rows:
                fields.refuse(fields.unseen(row, before, given, change.who))
                change.restore("attributions", row["id"], assessed(change, row, given))
        return change.id

    def claim(self, attribution_id: str, *, who: str | None = None) -> int | None:
        """Settle disputed writing for this attribution's hand, and take it from the others."""
        with self._journal.change("Keep writing in one hand", who) as change:
            [(table, row)] = self._rows(change, [attribution_id])
            if table == "attributions":
                attribute(change, Overlaps(self._db), row)
        return change.id

    def detach(self, attribution_ids: Sequence[str], *, who: str | None = None) -> int | None:
        """Withdraw attributions or photographs, saying nothing in their place."""
        with self._journal.change("Detach writing from a hand", who) as change:
            rows = self._rows(change, attribution_ids)
            for table, row in rows:
                change.drop(table, row["id"])
            overlaps = Overlaps(self._db)
            for row in (row for _, row in rows if row.get("same")):
                release(change, overlaps, row["hand"], row)
        return change.id

    def merge(self, hand_id: str, other_ids: Sequence[str], *, who: str | None = None) -> int | None:
        """Make other hands part of this one. Their ids and names lead to it, and their notes go into its notes."""
        with self._journal.change(f"Merge into a hand: {self.get(hand_id).name}", who) as change:
            kept = self._row(change, hand_id)
            others = {row["id"]: row for row in (self._row(change, other) for other in other_ids)}
            others.pop(hand_id := kept["id"], None)
            if not others:
                raise IiifwrError("A hand cannot be merged with itself alone. Choose another hand too.")
            for other_id, other in others.items():
                for table in PARTS_OF_A_HAND:
                    for row in change.stored.of_hand(table, other_id):
                        change.restore(table, row["id"], row | {"hand": hand_id})
                change.drop("hands", other_id)
                change.put("merged_hands", {"id": other_id, "hand": hand_id, "name": other["name"]})
                kept = merged(kept, other)
            reconcile(change, Overlaps(self._db), hand_id)
            self._save(change, kept)
        return change.id

    def split(self, hand_id: str, attribution_ids: Sequence[str], name: str, *, who: str | None = None) -> SavedHand:
        """Give some of a hand's writing or photographs to a new hand, with the attributions that lie in it."""
        hand = self.get(hand_id)
        with self._journal.change(f"Split a hand: {hand.name}", who) as change:
            rows = self._rows(change, attribution_ids)
            if not rows or any(row["hand"] != hand.id or not row.get("same", True) for _, row in rows):
                raise IiifwrError("Choose some of this hand's own writing to split off.")
            new_hand = self._save(change, {"id": new_id(), "name": name, "notes": "", "authority": ""})
            overlaps, written = Overlaps(self._db), [row for table, row in rows if table == "attributions"]
            rows += [("attributions", part) for row in written for part in overlaps.within(row)]
            for table, row in rows:
                change.put(table, (split_off(row) if table == "attributions" else row) | {"hand": new_hand})
            for row in written:
                release(change, overlaps, hand.id, row)
        return SavedHand(new_hand, change.id)

    def delete(self, hand_id: str, *, who: str | None = None) -> int | None:
        hand = self._unmerged(hand_id)
        with self._journal.change(f"Delete a hand: {hand.name}", who) as change:
            for table in PARTS_OF_A_HAND:
                for row in change.stored.of_hand(table, hand_id):
                    change.drop(table, row["id"])
            change.drop("hands", hand_id)
        return change.id

    def dismiss(self, samples: Sequence[int], *, who: str | None = None) -> int | None:
        """Stop suggesting these samples as a hand, until another book joins them."""
        suggestion, kept = new_id(), Counter[str]()
        with self._journal.change("Dismiss a suggested hand", who) as change:
            for place in places_of(self._store, Writing(samples=samples)):
                kept[place.page.book] += 1
                if kept[place.page.book] <= DISMISSED_PER_BOOK:
                    change.put("dismissals", {"id": new_id(), "suggestion": suggestion, **_columns_of(place)})
        return change.id

    def _row(self, change: Change, hand_id: str) -> WorkRow:
        return change.get("hands", self.get(hand_id).id) or {}

    def _unmerged(self, hand_id: str) -> Hand:
        """For changes that must not fall on the hand which it has become part of."""
        if (hand := self.get(hand_id)).id != hand_id:
            raise IiifwrError(f"That hand has been merged into {hand.name}. Open {hand.name}, and change it there.")
        return hand

    def _rows(self, change: Change, ids: Sequence[str]) -> list[tuple[WorkTable, WorkRow]]:
        """An attribution's id may have a colon and a mark's after it, and then stands for that mark alone."""
        tables: tuple[WorkTable, ...] = ("attributions", "photographs")
        marks = defaultdict(list)
        for each, _, mark in (each.partition(":") for each in dict.fromkeys(ids)):
            marks[each].append(mark)
        rows = [(table, row) for each in marks for table in tables if (row := change.get(table, each))]
        if len(rows) < len(marks):
            raise NotFound(NO_LONGER)
        return [
            (table, part)
            for table, row in rows
            for part in (singled_out(change, self._store, row, marks[row["id"]]) if all(marks[row["id"]]) else [row])
        ]

    def _save(self, change: Change, row: WorkRow) -> str:
        row, old = checked(row), change.get("hands", row["id"])
        if (not old or old["name"] != row["name"]) and has_namesake(change.stored, row):
            raise IiifwrError(f"A hand is already named {row['name']}. Add the writing to it, or choose another name.")
        change.put("hands", row)
        return str(row["id"])

    def _attribute(
        self, change: Change, hand_id: str, writing: Writing, photographs: Sequence[bytes], word: WorkRow, take: bool
    ) -> int:
        """`word` holds `same`, and any certainty and reason. Gives how many places and photographs were spoken of."""
        word = assessed(change, UNASSESSED | {"same": word["same"]}, word)
        said = [(place, word) for place in places_of(self._store, writing)]
        if isinstance(writing, Query):
            said += [(place, word) for place in places_of(self._store, Writing(samples=writing.same))]
            if word["same"]:
                denial = UNASSESSED | {"same": 0}
                refused = places_of(self._store, Writing(samples=writing.not_same))
                if not take:
                    self._check_not_its_own(hand_id, refused)
                said += [(place, denial) for place in refused]
        taken, overlaps = Counter[str](), Overlaps(self._db)
        for place, columns in said:
            row = {"id": new_id(), "hand": hand_id, "level": place.level, **columns, **_columns_of(place)}
            taken.update(attribute(change, overlaps, row))
        if taken and not take:
            held = " and ".join(f"{self.get(other).name} has {n} piece{'s' * (n > 1)}" for other, n in taken.items())
            raise Taken(f"{held} of this writing already. Take it from there, or leave it out.")
        for jpeg in photographs:
            keep_photograph(change, hand_id, jpeg)
        return len(said) + len(photographs)

    def _check_not_its_own(self, hand_id: str, refused: Sequence[Place]) -> None:
        """A piece that was only put out of a search must not leave the hand unasked, with its certainty and reason."""
        overlaps = Overlaps(self._db)
        rows = ({"id": None, "hand": None, "same": 1, "level": place.level, **_columns_of(place)} for place in refused)
        if own := sum(any(held["hand"] == hand_id for held in overlaps.rivals(row)) for row in rows):
            raise Taken(
                f"{self.get(hand_id).name} has {counted(own, 'piece')} that you called not the same. "
                "Take it from the hand, or take back what you said."
            )


def _columns_of(place: Place) -> WorkRow:
    return {"book": place.page.book, "canvas": place.page.canvas, **fraction_of(place.page, place.box)._asdict()}
