"""The same ink in two books is a plate or a stamp, and no hand that they share."""

import threading

import cv2
import numpy as np
import pytest

from benchmarks.rescan import TOGETHER, rescan
from iiifwr.images import read_image
from iiifwr.ink import cut_ink
from iiifwr.ink.impressions import PART_OF_IMPRESSION, SAME_IMPRESSION, likeness, silhouette
from iiifwr.run.impressions import find_impressions
from iiifwr.search.records import Query
from tests.run.books import CLEAN, MARKED, leaves
from tests.search.library import Library
from tests.shared_data import DEMO

PAGE = read_image(DEMO.parent / "daybook/1.webp")


def written(part, scan=None):
    """One of five cuttings from a page in one hand."""
    image = PAGE[len(PAGE) * (part + 2) // 10 :][: len(PAGE) // 12, : PAGE.shape[1] * 2 // 3]
    image = image if scan is None else rescan(image, np.random.default_rng(scan), TOGETHER)
    return silhouette(cut_ink(image, 15).pixels, 15)


@pytest.mark.parametrize("seed", range(4))
def test_a_rescan_coincides_and_other_words_in_the_hand_do_not(seed):
    assert likeness(written(seed), written(seed, seed)) >= SAME_IMPRESSION
    assert likeness(written(seed), written(seed + 1, seed)) < PART_OF_IMPRESSION


@pytest.mark.parametrize("shape", [(2, 2), (3, 400), (60, 60)])
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_any_ink_can_be_compared(shape, share):
    ink = silhouette(cv2.compare(np.random.default_rng(0).random(shape), share, cv2.CMP_LT), 15)
    assert likeness(ink, written(0)) < SAME_IMPRESSION


@pytest.mark.parametrize("is_signed", [False, True])
def test_a_plate_links_no_books_but_a_signature_beside_it_does(empty, is_signed):
    library = Library(empty)
    for n in range(8):
        library.notes(f"stranger {n}", [n] * 3)
    signatures = []
    for scan, label in enumerate("AB"):
        (page,) = library.book(label)
        book = empty.books.get(page.book).id
        marks = [("name", "ownership", written(0, scan)), ("motto", "note", written(1, scan))]
        marks += [("owner", "ownership", written(2 + scan, scan))] * is_signed
        for n, (hand, role, png) in enumerate(marks):
            with empty.db.writing():
                row = {"id": f"{label}{n}", "page_id": page.id, "x": 100, "y": 100 * n, "w": 400, "h": 80}
                empty.db.put("marks", {**row, "book_id": book, "score": 0.9, "form": "writing", "role": role}, key="id")
                sample = library.sample(page, hand, mark=row["id"], noise=0.4)
                empty.db.put("silhouettes", {"sample_id": sample, "png": png}, key="sample_id")
        signatures += [sample] * is_signed

    def shared(**options):
        return sorted(n for group in empty.hands.suggest(**options) for n in group.samples)

    before = shared()
    assert len(before) == 4 + len(signatures)
    find_impressions(empty.db, threading.Event())
    assert (shared(), shared(library_marks=True)) == (signatures, before)
    found = empty.search.find(Query(books=[empty.books.find("A").key]))
    assert ([piece.sample for piece in found.query], found.outcome == "match") == (signatures[:1], is_signed)


def test_a_run_compares_owners_marks_and_leaves_readers_notes_alone(library, empty):
    empty.run([library.add_book("A", leaves(MARKED, CLEAN)), library.add_book("B", leaves("bees/3", MARKED, "bees/4"))])
    assert empty.store.samples.of_library_marks() == []
    with empty.db.writing():
        for table in ("candidates", "marks"):
            empty.db.execute(f"UPDATE {table} SET role = 'ownership'")
    empty.run([])
    impressions = empty.store.samples.by_id(empty.store.samples.of_library_marks()).values()
    assert len({sample.page.book for sample in impressions}) == 2


def test_notes_that_a_second_scan_made_a_plate_are_a_readers_again(library, empty):
    def searched():
        return {piece.sample for piece in empty.search.find(Query(books=[empty.books.find("A").key])).query}

    empty.run([library.add_book("A", leaves(MARKED, CLEAN)), library.add_book("B", leaves("bees/3", MARKED, "bees/4"))])
    notes = searched()
    with empty.db.writing():
        for table in ("candidates", "marks"):
            empty.db.execute(f"UPDATE {table} SET role = 'ownership'")
    empty.run([])
    (plate,) = empty.store.samples.by_id(notes - searched()).values()
    empty.work.edit(plate.mark, role="note")
    empty.run([])
    assert len(searched()) == len(notes)
    empty.journal.undo(empty.journal.history(limit=1)[0].id)
    empty.run([])
    assert len(searched()) == len(notes) - 1
    removal = empty.remove(empty.books.find("B").key)
    empty.run([])
    assert len(searched()) == len(notes)
    empty.journal.undo(removal)
    empty.run([])
    assert len(searched()) == len(notes) - 1


def test_a_plate_is_still_a_plate_when_its_book_is_brought_back(library, empty):
    empty.run([library.add_book("A", leaves(MARKED, CLEAN)), library.add_book("B", leaves("bees/3", MARKED, "bees/4"))])
    with empty.db.writing():
        empty.db.execute("UPDATE silhouettes SET printed = sample_id % 2")
    query = "SELECT mark_id, printed > 0, png FROM samples JOIN silhouettes ON sample_id = id"
    before = set(map(tuple, empty.db.all(query)))
    empty.journal.undo(empty.remove(empty.books.find("A").key))
    assert set(map(tuple, empty.db.all(query))) == before != set()
