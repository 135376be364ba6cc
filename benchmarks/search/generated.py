"""A large generated workspace: every page has a sample, and vectors cluster by script, hand and scan."""

from pathlib import Path

import numpy as np

from iiifwr import Workspace
from iiifwr.geometry import Box
from iiifwr.plugin.layout import Line
from iiifwr.store.harvested import key_of
from iiifwr.store.packing import as_json, deflate, pack_vector

SIZE = 256
SCRIPTS, BOOKS_PER_HAND, COLLECTIONS = 40, 4, 20
SHARES = {"script": 0.15, "hand": 0.3, "scan": 0.1, "sample": 0.45}
"""Of a vector's variance: cosines are near 0.55 within a book, 0.45 for a hand elsewhere, and 0.15 within a script."""
VOCABULARY, LAYOUT_EVERY, LINES, WORDS_PER_LINE = 50_000, 10, 25, 8
NOTE = Box(100, 100, 400, 200)


def word(rank: int) -> str:
    """The words of the layout text, whose frequencies follow Zipf's law."""
    return f"w{rank}"


def generate(folder: Path, pages: int) -> None:
    """One book in ten has layout text, one in three is published, and every page has a mark."""
    rng = np.random.default_rng(0)
    spectrum = np.arange(1, SIZE + 1) ** -0.25

    def part(name: str, count: int) -> np.ndarray:
        vectors = rng.standard_normal((count, SIZE), np.float32) * spectrum
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True) * SHARES[name] ** 0.5

    sizes = []
    while (left := pages - sum(sizes)) > 0:
        sizes.append(min(int(rng.lognormal(5.4, 0.8)) + 1, left))
    count = 2 * len(sizes) // BOOKS_PER_HAND + 1
    hands = part("script", SCRIPTS)[rng.integers(SCRIPTS, size=count)] + part("hand", count)
    with Workspace(folder) as workspace:
        model = workspace.models.adopt("hands", "conv-netvlad", "generated", {})
        for number, size in enumerate(sizes, 1):
            own = rng.choice(rng.integers(count, size=3), size, p=[0.8, 0.15, 0.05])
            vectors = hands[own] + part("scan", 1) + part("sample", size)
            with workspace.db.writing():
                _add_book(workspace, number, model, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), rng)
        workspace.work.publish([book.key for book in workspace.books.all()[::3]])


def _add_book(workspace: Workspace, number: int, model: int, vectors: np.ndarray, rng: np.random.Generator) -> None:
    db, label = workspace.db, f"Book {number}"
    db.execute(
        "INSERT INTO books (id, key, source, label, collections, detected_kind) VALUES (?, ?, ?3, ?3, ?, 'print')",
        [number, key_of(label), label, as_json([f"Collection {number % COLLECTIONS}"])],
    )
    db.connection.executemany(
        """INSERT INTO pages (book_id, canvas, position, label, width, height, status)
        VALUES (?1, ?2, ?2, ?2, 2000, 3000, 'predicted')""",
        [(number, position) for position in range(len(vectors))],
    )
    ids = db.column("SELECT id FROM pages WHERE book_id = ? ORDER BY position", [number])
    db.connection.executemany(
        "INSERT INTO marks VALUES ('m' || ?1, ?1, ?2, ?3, ?4, ?5, ?6, 0.9)", [(page, number, *NOTE) for page in ids]
    )
    db.connection.executemany(
        """INSERT INTO samples (page_id, book_id, model_id, level, x, y, w, h, ink, period, text, vector)
        VALUES (?, ?, ?, 'mark', ?, ?, ?, ?, 60, 15, '', ?)""",
        [(page, number, model, *NOTE, pack_vector(vector)) for page, vector in zip(ids, vectors, strict=True)],
    )
    for page in ids if number % LAYOUT_EVERY == 0 else ():
        ranks = (VOCABULARY ** rng.random((LINES, WORDS_PER_LINE))).astype(int).tolist()
        lines = [Line(Box(100, 100 * n, 1800, 90), text=" ".join(map(word, row))) for n, row in enumerate(ranks)]
        db.execute("INSERT INTO layouts VALUES (?, '', ?)", [page, deflate(lines)])
