"""Finding the bookplates and stamps that passed for handwriting, once a second book has the same one."""

import threading
from collections.abc import Iterable
from itertools import product

import numpy as np

from iiifwr.ink.impressions import PART_OF_IMPRESSION, SAME_IMPRESSION, likeness
from iiifwr.store import silhouettes
from iiifwr.store.database import Database
from iiifwr.store.packing import unpack_vectors

MOST_TRIED, LEAST_SIMILARITY = 4, 0.45
"""Of the nearest marks in other books. Two scans of the same ink are nearly always more alike than this."""
MOST_PARTS = 8
"""Of a page's marks."""


def find_impressions(db: Database, stop: threading.Event) -> None:
    with db.writing():
        silhouettes.forget_doubted(db)
    if not (rows := silhouettes.comparable(db)):
        return
    vectors, books = unpack_vectors([row["vector"] for row in rows]), np.array([row["book_id"] for row in rows])
    known = {row["sample_id"] for row in rows if row["printed"]}
    pages_compared: set[frozenset[int]] = set()
    for row, vector in zip(rows, vectors, strict=True):
        if row["printed"] is not None or stop.is_set():
            continue
        similarities = np.where(books == row["book_id"], 0, vectors @ vector)
        found: set[int] = set()
        for other in (rows[n] for n in np.argsort(-similarities)[:MOST_TRIED] if similarities[n] >= LEAST_SIMILARITY):
            marks, pages = {row["sample_id"], other["sample_id"]}, frozenset([row["page_id"], other["page_id"]])
            if marks <= known or likeness(row["png"], other["png"]) < SAME_IMPRESSION:
                continue
            found |= marks
            if pages not in pages_compared:
                pages_compared.add(pages)
                found |= _shared_parts(db, pages, known)
            known |= found
        with db.writing():
            silhouettes.note_compared(db, row["sample_id"], found)


def _shared_parts(db: Database, page_ids: Iterable[int], known: set[int]) -> set[int]:
    """A plate's name and motto are separate marks, of any role. A signature beside it does not coincide."""
    pairs = product(*(list(silhouettes.on_page(db, page_id).items())[:MOST_PARTS] for page_id in page_ids))
    return {
        sample_id
        for (a, one), (b, other) in pairs
        if not {a, b} <= known and likeness(one, other) >= PART_OF_IMPRESSION
        for sample_id in (a, b)
    }
