"""A large generated workspace in which about one printed page in a hundred is predicted to be marked."""

from pathlib import Path

import numpy as np

from iiifwr import Workspace
from iiifwr.store.harvested import key_of
from iiifwr.store.packing import as_json, pack_vector

FEATURES, THRESHOLD, HEAT_BYTES = 64, 0.8, 300
ANNOTATED_BOOKS, MARKED_IN_THEM, MANUSCRIPTS = 0.1, 0.1, 0.05
PLACES = ("Basel", "Geneva", "London", "Lyon", "Paris", "Venice")


def generate(folder: Path, pages: int) -> None:
    random = np.random.default_rng(0)
    with Workspace(folder) as workspace:
        with workspace.db.writing():
            detector = workspace.models.adopt("detector", "generated", "generated", {})
            workspace.models.adopt_threshold(THRESHOLD)
        number = 0
        while pages > 0:
            number, size = number + 1, min(int(random.lognormal(5.3, 0.7)) + 1, pages)
            with workspace.db.writing():
                _add_book(workspace, number, size, detector, random)
            pages -= size
        workspace.work.publish([book.key for book in workspace.books.all()[::3]])
        workspace.census.refresh()


def _add_book(workspace: Workspace, number: int, size: int, detector: int, random: np.random.Generator) -> None:
    db, source = workspace.db, f"https://library.example/iiif/{number}/manifest"
    manuscript = random.random() < MANUSCRIPTS
    share = 1 if manuscript else MARKED_IN_THEM if random.random() < ANNOTATED_BOOKS else 0
    scores = 1 / (1 + np.exp(-random.normal(np.where(random.random(size) < share, 4, -6), 1.5)))
    metadata = {
        "Date": str(random.integers(1470, 1800)),
        "Place": PLACES[number % len(PLACES)],
        "Shelfmark": f"S{number}",
    }
    db.execute(
        "INSERT INTO books (id, key, source, label, metadata, detected_kind) VALUES (?, ?, ?, ?, ?, ?)",
        [number, key_of(source), source, f"Book {number}", as_json(metadata), "manuscript" if manuscript else "print"],
    )
    db.connection.executemany(
        """INSERT INTO pages (book_id, canvas, position, label, width, height, status, detected_by, score)
        VALUES (?1, ?2 || '/canvas/' || ?3, ?3, 'p. ' || ?3, 2000, 3000, ?4, ?5, ?6)""",
        [
            (number, source, position, "predicted" if score >= THRESHOLD else "clean", detector, score)
            for position, score in enumerate(scores.tolist())
        ],
    )
    ids = db.column("SELECT id FROM pages WHERE book_id = ? ORDER BY position", [number])
    features = np.abs(random.standard_normal((size, FEATURES), np.float32))
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    db.connection.executemany(
        "INSERT INTO evidence VALUES (?, '', ?, zeroblob(?))",
        [(page, pack_vector(vector), HEAT_BYTES) for page, vector in zip(ids, features, strict=True)],
    )
    db.connection.executemany(
        "INSERT INTO candidates (page_id, x, y, w, h, score) VALUES (?, ?, ?, 300, 400, ?)",
        [
            (page, *random.uniform(0, 1700, 2).tolist(), score)
            for page, score in zip(ids, scores.tolist(), strict=True)
            if score >= THRESHOLD
            for _ in range(2)
        ],
    )
    db.execute(
        """INSERT INTO marks SELECT 'm' || id, page_id, ?, x, y, w, h, score FROM candidates
        WHERE page_id BETWEEN ? AND ?""",
        [number, ids[0], ids[-1]],
    )
