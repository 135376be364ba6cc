"""Named hands. Each change goes through the journal, and its id is returned for undo."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from iiifwr.errors import IiifwrError, NotFound
from iiifwr.search.attributions import Attributions, Place
from iiifwr.search.hand_records import Attribution, Hand, HandInBook, Link, SavedHand, Stint, Suggestion
from iiifwr.search.naming import checked, comparable, merged, tidy
from iiifwr.search.records import Query, Writing
from iiifwr.search.samples import lies_in
from iiifwr.store.records import box_of
from iiifwr.work.journal import Change, Row, new_id
from iiifwr.work.statements import fraction_of

if TYPE_CHECKING:
    from iiifwr.corpus.writers import WriterPage
    from iiifwr.search.suggestions import Suggestions
    from iiifwr.workspace import Workspace

_SEEN = "same AND (NOT :published OR book IN (SELECT id FROM publications))"


class Hands:
    """With `published_only`, a hand exists only as far as it is in published books."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._db, self._books, self._journal = workspace.db, workspace.books, workspace.journal
        self._attributions = Attributions(workspace.db, workspace.books)

    def all(self, *, published_only: bool = False) -> list[Hand]:
        """By name."""
        return sorted(self._read(None, published_only), key=lambda hand: comparable(hand.name))

    def get(self, hand_id: str, *, published_only: bool = False) -> Hand:
        if found := self._read(hand_id, published_only):
            return found[0]
        raise NotFound(f"There is no hand {hand_id!r}. It may have been merged or deleted; see the list of hands.")

    def find(self, name: str) -> Hand:
        """A hand by its id or its name."""
        for hand in self.all():
            if name == hand.id or comparable(name) == comparable(hand.name):
                return hand
        raise NotFound(f"No hand is named {name!r}. `iiifwr hands` lists the hands.")

    def books(self, hand_id: str, *, same: bool = True, published_only: bool = False) -> list[HandInBook]:
        """The hand's writing, book by book; with `same=False`, what people have said is not its."""
        self.get(hand_id, published_only=published_only)
        said = [
            each for each in self._attributions.of_hand(hand_id, published_only=published_only) if each.same == same
        ]
        return [HandInBook(self._books.get(key), tuple(own)) for key, own in groupby(said, lambda each: each.page.book)]

    def on_pages(self, page_ids: Iterable[int]) -> dict[int, list[Attribution]]:
        """The writing on each page that has a named hand."""
        found: dict[int, list[Attribution]] = {page_id: [] for page_id in page_ids}
        for each in self._attributions.on_pages(found):
            if each.same:
                found[each.page.id].append(each)
        return found

    def links(self, *, published_only: bool = False) -> list[Link]:
        """Which hands are in which books."""
        rows = self._db.all(
            f"""SELECT hand, name, book, label, count(*) FROM attributed_pages
            JOIN hands ON hands.id = hand JOIN books ON books.id = book_id
            WHERE {_SEEN} GROUP BY hand, book ORDER BY name, label""",
            {"published": published_only},
        )
        return [Link(*row) for row in rows]

    def suggest(
        self, book: str | None = None, *, published_only: bool = False, limit: int = 20, offset: int = 0
    ) -> list[Suggestion]:
        """Groups of unnamed writing: the hands of one book, or else those that books share, surest first."""
        if limit < 1 or offset < 0:
            raise IiifwrError("Ask for one suggestion or more, from an offset of 0 or more.")
        return self._suggestions.groups(book, published_only, limit, offset)

    def stints(self, book: str, *, published_only: bool = False) -> list[Stint]:
        """A manuscript divided where its hand changes. A printed book has none."""
        return self._suggestions.stints(book, published_only)

    def labelled(self) -> list[WriterPage]:
        """The named hands as a set for training and evaluation."""
        from iiifwr.search.labelled import writer_pages

        found = [each for hand in self.all() for book in self.books(hand.id) for each in book.attributions]
        return writer_pages(self._workspace, found)

    def name(
        self, name: str, writing: Writing | None = None, *, notes: str = "", authority: str = "", who: str | None = None
    ) -> SavedHand:
        """A new hand, with this writing if any is given."""
        with self._journal.change(f"Name a hand: {tidy(name)}", who) as change:
            hand_id = self._save(change, {"id": new_id(), "name": name, "notes": notes, "authority": authority})
            if writing:
                self._attribute(change, hand_id, writing, same=True)
        return SavedHand(hand_id, change.id)

    def edit(
        self,
        hand_id: str,
        *,
        name: str | None = None,
        notes: str | None = None,
        authority: str | None = None,
        who: str | None = None,
    ) -> int | None:
        """Change whatever is given."""
        given = {"name": name, "notes": notes, "authority": authority}
        with self._journal.change(f"Edit a hand: {self.get(hand_id).name}", who) as change:
            old = self._row(change, hand_id)
            if (new := old | {column: text for column, text in given.items() if text is not None}) != old:
                self._save(change, new)
        return change.id

    def attribute(self, hand_id: str, writing: Writing, *, same: bool = True, who: str | None = None) -> int | None:
        """Say that writing is in this hand, which takes it from any other, or that it is not."""
        with self._journal.change(
            f"{'Same' if same else 'Not the same'} hand: {self.get(hand_id).name}", who
        ) as change:
            self._row(change, hand_id)
            if not self._attribute(change, hand_id, writing, same):
                raise IiifwrError("No handwriting was chosen. Choose a mark, a passage or a page that has some.")
        return change.id

    def detach(self, attribution_ids: Sequence[str], *, who: str | None = None) -> int | None:
        """Withdraw attributions, saying nothing in their place."""
        with self._journal.change("Detach writing from a hand", who) as change:
            for row in self._rows(change, attribution_ids):
                change.drop("attributions", row["id"])
        return change.id

    def merge(self, hand_id: str, other_ids: Sequence[str], *, who: str | None = None) -> int | None:
        """Make other hands part of this one. Their names, notes and links go into its notes."""
        with self._journal.change(f"Merge into a hand: {self.get(hand_id).name}", who) as change:
            kept = self._row(change, hand_id)
            others = [self._row(change, other) for other in dict.fromkeys(other_ids) if other != hand_id]
            if not others:
                raise IiifwrError("A hand cannot be merged with itself alone. Choose another hand too.")
            for other in others:
                for row in self._db.all("SELECT * FROM attributions WHERE hand = ?", [other["id"]]):
                    change.restore("attributions", row["id"], dict(row) | {"hand": hand_id})
                change.drop("hands", other["id"])
                kept = merged(kept, other)
            for row in self._db.all("SELECT * FROM attributions WHERE hand = ? AND same", [hand_id]):
                for denial in self._on_canvas(dict(row)):
                    if denial["hand"] == hand_id and not denial["same"] and _coincide(dict(row), denial):
                        change.drop("attributions", denial["id"])
            self._save(change, kept)
        return change.id

    def split(self, hand_id: str, attribution_ids: Sequence[str], name: str, *, who: str | None = None) -> SavedHand:
        """Give some of a hand's writing to a new hand."""
        with self._journal.change(f"Split a hand: {self.get(hand_id).name}", who) as change:
            rows = self._rows(change, attribution_ids)
            if not rows or any(row["hand"] != hand_id or not row["same"] for row in rows):
                raise IiifwrError("Choose some of this hand's own writing to split off.")
            new_hand = self._save(change, {"id": new_id(), "name": name, "notes": "", "authority": ""})
            for row in rows:
                change.put("attributions", row | {"hand": new_hand})
        return SavedHand(new_hand, change.id)

    def delete(self, hand_id: str, *, who: str | None = None) -> int | None:
        with self._journal.change(f"Delete a hand: {self.get(hand_id).name}", who) as change:
            for attribution_id in self._db.column("SELECT id FROM attributions WHERE hand = ?", [hand_id]):
                change.drop("attributions", attribution_id)
            change.drop("hands", hand_id)
        return change.id

    @cached_property
    def _suggestions(self) -> Suggestions:
        from iiifwr.search.suggestions import Suggestions

        return Suggestions(self._workspace)

    def _read(self, hand_id: str | None, published_only: bool) -> list[Hand]:
        rows = self._db.all(
            f"""SELECT id, name, notes, authority, who, at,
                (SELECT count(DISTINCT book) FROM attributed_pages WHERE hand = hands.id AND {_SEEN}),
                (SELECT count(*) FROM attributed_pages WHERE hand = hands.id AND {_SEEN}) AS pieces
            FROM hands WHERE (:id IS NULL OR id = :id) AND pieces >= :published""",
            {"id": hand_id, "published": published_only},
        )
        return [Hand(*row) for row in rows]

    def _row(self, change: Change, hand_id: str) -> Row:
        return change.get("hands", self.get(hand_id).id) or {}

    def _rows(self, change: Change, attribution_ids: Sequence[str]) -> list[Row]:
        rows = [change.get("attributions", each) for each in dict.fromkeys(attribution_ids)]
        if None in rows:
            raise NotFound("Some of that writing is no longer attributed. Load the hand again.")
        return [row for row in rows if row]

    def _save(self, change: Change, row: Row) -> str:
        row = checked(row)
        others = self._db.column("SELECT name FROM hands WHERE id != ?", [row["id"]])
        if comparable(row["name"]) in map(comparable, others):
            raise IiifwrError(f"A hand is already named {row['name']}. Add the writing to it, or choose another name.")
        change.put("hands", row)
        return str(row["id"])

    def _attribute(self, change: Change, hand_id: str, writing: Writing, same: bool) -> int:
        """How many places were spoken of."""
        said = [(place, same) for place in self._attributions.places(writing)]
        if isinstance(writing, Query):
            said += [(place, same) for place in self._attributions.places(Writing(samples=writing.same))]
            if same:
                said += [(place, False) for place in self._attributions.places(Writing(samples=writing.not_same))]
        for place, is_same in said:
            self._say(change, hand_id, place, is_same)
        return len(said)

    def _say(self, change: Change, hand_id: str, place: Place, same: bool) -> None:
        where = {"book": place.page.book, "canvas": place.page.canvas, **fraction_of(place.page, place.box)._asdict()}
        row = {"id": new_id(), "hand": hand_id, "level": place.level, "same": int(same), **where}
        for old in self._on_canvas(row):
            if _coincide(old, row):
                if old["hand"] == hand_id and old["same"] == same:
                    return
                if old["hand"] == hand_id or (same and old["same"]):
                    change.drop("attributions", old["id"])
        change.put("attributions", row)

    def _on_canvas(self, place: Row) -> list[Row]:
        return list(
            map(dict, self._db.all("SELECT * FROM attributions WHERE book = :book AND canvas = :canvas", place))
        )


def _coincide(one: Row, other: Row) -> bool:
    if one["level"] == other["level"] == "page":
        return True
    return lies_in(box_of(one), box_of(other)) and lies_in(box_of(other), box_of(one))
