"""Reading the current hand model's samples."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from iiifwr.geometry import Box
from iiifwr.records.books import StoredBook
from iiifwr.records.pages import StoredPage
from iiifwr.records.samples import ALIKE, Sample, lies_in
from iiifwr.store import state
from iiifwr.store.audience import Audience
from iiifwr.store.books import Books
from iiifwr.store.database import AMONG, Database
from iiifwr.store.packing import unpack_vectors
from iiifwr.store.rows import box_of

NOT_WRITING = ("stamp", "bookplate")
"""A mark that has these tags and no other is in nobody's hand. Tags that 0.1.0 stored may have capitals."""
_LIBRARY_MARKS = f"""SELECT marks.* FROM marks LEFT JOIN statements said USING (id) WHERE marks.role = 'library'
    OR marks.role != 'note' AND EXISTS (SELECT 1 FROM json_each(tags) WHERE lower(value) IN {NOT_WRITING})
    OR said.role IS NOT 'note' AND NOT EXISTS (SELECT 1 FROM json_each(tags) WHERE lower(value) = 'note')
    AND marks.id IN (SELECT mark_id FROM silhouettes CROSS JOIN samples ON samples.id = sample_id WHERE printed)"""
"""With what is tagged as a plate, or coincides with one in another book, unless a person has called it a reader's."""


class StoredSamples:
    def __init__(self, db: Database, audience: Audience, books: Books) -> None:
        self._db, self._audience, self._books = db, audience, books

    def by_id(self, ids: Iterable[int]) -> dict[int, Sample]:
        """Without those that are gone."""
        return self._read("id", ids)

    def named(self, ids: Sequence[int]) -> list[Sample]:
        """Each of them, or an error."""
        found = self.by_id(ids)
        for sample_id in ids:
            if sample_id not in found:
                remedy = "Its page may have been encoded again; choose it there anew."
                raise self._audience.missing(f"There is no sample {sample_id}. {remedy}")
        return list(found.values())

    def on_pages(self, page_ids: Iterable[int]) -> dict[int, list[Sample]]:
        found = defaultdict(list)
        for sample in self._read("page_id", page_ids).values():
            assert sample.page
            found[sample.page.id].append(sample)
        return found

    def any_on(self, page: StoredPage) -> bool:
        return bool(self._db.one("SELECT 1 FROM samples WHERE page_id = ?", [page.id]))

    def in_reading_order(self, book: StoredBook) -> list[int]:
        """The ids of the samples of a manuscript's text."""
        return self._db.column(
            """SELECT samples.id FROM samples JOIN pages ON pages.id = page_id
            WHERE samples.book_id = ? AND level != 'mark' ORDER BY position, samples.id""",
            [book.id],
        )

    def words_on(self, page_ids: Sequence[int]) -> dict[int, str]:
        """The text of each word, by its sample's id."""
        shown = self._audience.sees_page("page_id")
        rows = self._db.all(
            f"SELECT id, text FROM samples WHERE page_id {AMONG} AND level = 'word' AND {shown}", [json.dumps(page_ids)]
        )
        return dict(map(tuple, rows))

    def not_writing(self) -> list[int]:
        """The ids of samples that people have since shown to be print or pictures."""
        return self._db.column(
            f"""SELECT samples.id FROM statements CROSS JOIN marks ON marks.id = statements.id
            CROSS JOIN samples ON samples.page_id = marks.page_id AND mark_id = marks.id
            WHERE tags != '[]' AND NOT EXISTS (SELECT 1 FROM json_each(tags) WHERE lower(value) NOT {AMONG})
            UNION ALL
            SELECT samples.id FROM book_kinds CROSS JOIN books ON key = book CROSS JOIN samples ON book_id = books.id
            WHERE kind = 'print' AND level != 'mark'""",
            [json.dumps(NOT_WRITING)],
        )

    def library_marks_on(self, page_ids: Sequence[int]) -> set[str]:
        """Their ids, with those of bookplates and stamps."""
        query = f"SELECT id FROM ({_LIBRARY_MARKS}) WHERE page_id {AMONG}"
        return set(self._db.column(query, [json.dumps(page_ids)]))

    def of_library_marks(self, page_ids: Sequence[int] | None = None) -> list[int]:
        """The samples of those marks, and in a manuscript the samples that lie in them."""
        rows = self._db.all(
            f"""SELECT s.id, mark_id, s.x, s.y, s.w, s.h, m.x, m.y, m.w, m.h
            FROM ({_LIBRARY_MARKS}) m CROSS JOIN samples s ON s.page_id = m.page_id
            WHERE (mark_id = m.id OR level != 'mark' AND s.w * s.h * {ALIKE} <= m.w * m.h)
            {"" if page_ids is None else f"AND m.page_id {AMONG}"}""",
            [] if page_ids is None else [json.dumps(page_ids)],
        )
        return [row[0] for row in rows if row["mark_id"] or lies_in(Box(*row[2:6]), Box(*row[6:]))]

    def _read(self, by: Literal["id", "page_id"], ids: Iterable[int]) -> dict[int, Sample]:
        if not (wanted := list(ids)):
            return {}
        with self._db.reading():
            rows = self._db.all(
                f"SELECT * FROM samples WHERE {by} {AMONG} AND model_id = ? ORDER BY id",
                [json.dumps(wanted), state.HANDS.get(self._db)],
            )
            pages = self._books.pages_by_id({row["page_id"] for row in rows})
        return {
            row["id"]: Sample(
                row["level"],
                box_of(row),
                vector,
                row["ink"],
                row["period"],
                row["text"],
                row["id"],
                pages[row["page_id"]],
                row["mark_id"],
            )
            for row, vector in zip(rows, unpack_vectors([row["vector"] for row in rows]), strict=True)
            if row["page_id"] in pages
        }
