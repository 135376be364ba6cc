"""Every book gets a first, provisional answer before any is completed, and the order changes no result."""

import csv
import io
import threading
import zipfile
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from iiifwr.plugin import Box, Detection, Mark
from iiifwr.run import order
from tests.library import Library
from tests.run.books import results
from tests.serving import served
from tests.shelves import HEIGHT, number_in, opened, picture

PAGES = 20
SURE, DOUBTFUL, WRITTEN = 1 << 8, 1 << 9, 1 << 10
"""Added to a page's number, these tell the detector what to find."""
BOOKS = {
    "annotated": [SURE * (n % 2) + DOUBTFUL * (n == 6) for n in range(PAGES)],
    "clean": [DOUBTFUL * (n == 1) for n in range(PAGES)],
    "late": [SURE * (n not in order.spread(PAGES)[:12]) for n in range(PAGES)],
    "written": [WRITTEN] * 9,
}


class Numbered:
    model, height, threshold, calibrated = "numbered", HEIGHT, 0.5, True

    def detect(self, image):
        number = number_in(image)
        score = 0.99 if number & SURE else 0.55 if number & DOUBTFUL else 0
        marks = (Mark(Box(50, 70 + number % 16 * 14, 120, 9), score, "underline"),) if score else ()
        return Detection(score, marks, np.full((4, 4), 255 * bool(number & WRITTEN), np.uint8))


def stock(images, catalogue):
    """The manifests are on another host, so that they can all be read while the images are held back."""
    for n, (name, pages) in enumerate(BOOKS.items()):
        images.add_book(name, [picture(PAGES * n + position + kind) for position, kind in enumerate(pages)])
    return catalogue.add_collection("all", [catalogue.add_file(f"/{name}", images.manifest(name)) for name in BOOKS])


def counts(workspace):
    return {book.label: (book.finding, book.threshold, book.strip) for book in workspace.census.books()}


@given(st.integers(1, 3000))
def test_glances_take_the_endpapers_and_then_lie_all_through_a_book_on_both_sides_of_its_leaves(length):
    positions = order.spread(length)
    assert len(set(positions)) == len(positions) == min(length, 48)
    assert set(positions) <= set(range(length))
    if length >= 100:
        assert {0, 1, 2, 3, length - 3, length - 2} <= set(positions[:16])
        assert {10 * n // length for n in positions[:32]} == set(range(10))
        assert min(Counter(n % 2 for n in positions).values()) >= 16


def test_a_book_with_an_answer_gives_up_its_turns_and_one_that_is_resumed_keeps_its_place():
    ids = list(range(1, 101))
    turns = order.glances(ids)
    ranks = {rank: list(pages) for rank, pages in order.ranked(ids, turns, lambda: True)}
    assert [len(pages) for pages in ranks.values()] == [8, 0, 0, 0, 0, 0, 92]
    assert sorted(ranks[0] + ranks[order.REST]) == ids
    assert order.glances([None if n in turns[0] else n for n in ids]) == [[], *turns[1:]]
    assert order.glances([None] * 90 + ids[90:]) == []


def stop_after_first_glances(workspace, source, library):
    stop, harvested, stopped = threading.Event(), threading.Event(), threading.Event()
    enough = len(BOOKS) * order.GLANCE

    def watch(progress):
        for event, is_due in ((harvested, progress.books == len(BOOKS)), (stop, progress.done >= enough)):
            if is_due:
                event.set()

    library.intercept = lambda *_: (harvested if len(library.log) < enough else stopped).wait(60) and None
    workspace.run([source], stop=stop, on_progress=watch)
    stopped.set()


def test_a_first_answer_is_provisional_everywhere_and_ends_as_if_books_were_read_in_order(
    library, tmp_path, cli, monkeypatch
):
    with Library() as catalogue, opened(tmp_path / "glanced", Numbered, concurrency=1) as workspace:
        source = stock(library, catalogue)
        stop_after_first_glances(workspace, source, library)
        with served(workspace) as client:
            census, page = client.json("/api/census"), client.get("/").text
            books = [next(book for book in census["books"] if book["label"] == label) for label in BOOKS]
            key, snapshot = books[1]["key"], workspace.snapshots.take().id
            places = (f"/books/{key}", f"/books/{key}/passages", f"/snapshots/{snapshot}", "/?finding=manuscript")
            for path in (*places, f"/similar?book={books[0]['key']}", "/search?q=word", "/hands"):
                assert "provisional: " in client.get(path).text, path
            searches = ("/api/search/text?q=word", f"/api/search/hand?book={key}")
            assert all(client.json(path)["provisional"] for path in searches)
            assert not workspace.text.find("word", published_only=True).provisional, "no book is published"
            assert "Pages that have not been analysed" in client.get(f"/iiif/books/{key}/manifest").text
        assert [book["finding"] for book in books] == ["predicted", "incomplete", "incomplete", "manuscript"]
        assert all(book["provisional"] and book["pages"] - book["unprocessed"] >= 6 for book in books)
        assert books[1]["predicted"] == 0, "its doubtful endpaper is weighed against its other pages"
        assert census["provisional_books"] == workspace.census.report(findings=["clean"]).provisional_books == 4
        assert "This is provisional" in page and page.count(f"of {PAGES} pages seen") == 3
        said = " ".join(cli("census", "-w", workspace.folder).output.split())
        assert "still to do in 4 books" in said and said.count(f"of {PAGES} pages seen") == 3
        for command in (("census", "--finding", "clean"), ("search", "word")):
            assert "This is provisional" in cli(*command, "-w", workspace.folder).output
        for name in ("marks-csv", "tei", "annotations"):
            workspace.exports.write(name, file := io.BytesIO(), on_notice=(notices := []).append)
            assert notices == ["This is provisional: pages are still to do in 4 books."]
            assert notices[0].encode() in file.getvalue(), name
        for name in ("alto", "page"):
            workspace.exports.write(name, file := io.BytesIO(), [key])
            assert zipfile.ZipFile(file).read("provisional.txt").endswith(b"still to do in 1 book.")
        workspace.exports.write("books-csv", table := io.BytesIO())
        rows = csv.DictReader(io.StringIO(table.getvalue().decode("utf-8-sig")))
        assert sum(f"of {PAGES} pages seen" in row["finding"] for row in rows) == 3

        left = workspace.status().unprocessed
        assert workspace.run([catalogue.add_book("other", [picture(200)])]).total == 1
        workspace.remove(workspace.books.find("other").key)
        assert (workspace.run([source]).total, workspace.status().finished) == (left, True)
        assert not any(book.provisional for book in workspace.census.books())
        assert not workspace.text.find("word").provisional
        workspace.exports.write("tei", file := io.BytesIO())
        assert b"provisional" not in file.getvalue()
        assert set(Counter(entry.path for entry in library.log).values()) == {1}

        monkeypatch.setattr(order, "glances", lambda _: [])
        with opened(tmp_path / "in order", Numbered) as plain:
            plain.run([source])
            assert counts(plain) == counts(workspace)
        assert [counts(workspace)[label][0] for label in BOOKS] == ["predicted", "clean", "predicted", "manuscript"]
    assert results(tmp_path / "glanced") == results(tmp_path / "in order")
