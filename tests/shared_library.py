"""The labelled development pages as a loopback library's books."""

from itertools import groupby

from tests.library import Leaf
from tests.shared_data import DATA, rows

PAGES = DATA / "pages"


def development(kind, key):
    """The development rows of one kind, grouped by book or by writer."""
    chosen = [row for row in rows(PAGES / "index.jsonl") if (row["split"], row["kind"]) == ("dev", kind)]
    return {name: list(own) for name, own in groupby(sorted(chosen, key=lambda row: row[key]), lambda row: row[key])}


def add_printed_books(library, most=None):
    """Gives each book's rows by its label. Versions and canvas sizes vary, as they do between libraries."""
    books = dict(list(development("print", "book").items())[:most])
    for n, (label, own) in enumerate(books.items()):
        images = [PAGES / row["path"] for row in own]
        metadata = {"Source": own[0]["source_repo"].partition("/")[0]}
        library.add_book(f"print{n}", images, label=label, version=2 + n % 2, canvas_scale=1 + n % 3, metadata=metadata)
    return books


def add_manuscripts(library, most=None):
    """Each writer's pages are split between two books, and only the first has layout files. Gives the writers."""
    writers = dict(list(development("manuscript", "writer").items())[:most])
    for n, (writer, own) in enumerate(writers.items()):
        *first, last = [PAGES / row["path"] for row in own]
        leaves = [Leaf(path, layout=path.with_suffix(".xml").read_bytes()) for path in first]
        library.add_book(f"written{n}a", leaves, label=f"{writer}, part 1")
        library.add_book(f"written{n}b", [last], label=f"{writer}, part 2")
    return list(writers)
