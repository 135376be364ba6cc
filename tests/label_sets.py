"""The demo's printed pages as a set of labels, and detectors' results made to order."""

import json
from pathlib import Path

import numpy as np

from iiifwr.evaluation.marks.scoring import Scored
from iiifwr.plugin.training import LabelledPage
from tests.shared_data import DEMO

MARKED = {"gardens-a": (2, 3, 5), "gardens-b": (3, 6), "tides": (4, 6)}
NOTE = [0.75, 0.2, 0.95, 0.4]
"""A box for every marked page; it need not be where the note is."""


def demo_index(folder, splits, pages=range(1, 7)):
    """`splits` maps the books to use to their splits."""
    rows = [
        {
            "path": str(DEMO.parent / book / f"{n}.webp"),
            "book": book,
            "split": split,
            "handwriting": n in MARKED[book],
            "boxes": [NOTE] if n in MARKED[book] else [],
        }
        for book, split in splits.items()
        for n in pages
    ]
    index = folder / "index.jsonl"
    index.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return index


def labelled(marked, books=None):
    """Pages with no files behind them."""
    books = books or ["book"] * len(marked)
    return [
        LabelledPage(Path(f"{n}.jpg"), book, bool(mark), None if mark else ())
        for n, (mark, book) in enumerate(zip(marked, books, strict=True))
    ]


def scored(scores, name="system", marks=None, threshold=0.5):
    return Scored(name, "hash", threshold, np.array(scores, float), marks or [()] * len(scores))
