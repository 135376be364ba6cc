"""Keeping the writers that a model learns from apart from those that it is measured on."""

import hashlib
import json
import random
from collections.abc import Sequence
from pathlib import Path

from iiifwr.errors import IiifwrError
from iiifwr.records.writers import Split, WriterPage

_SPLITS: dict[str, Split] = {"": "", "train": "train", "training": "train", "test": "test", "dev": "test"}
_TRAINED_ON = "trained-on.json"


def split_named(name: str) -> Split:
    try:
        return _SPLITS[name.strip().lower()]
    except KeyError:
        raise IiifwrError(f"{name!r} is not a split. Write train or test, or leave it empty.") from None


def for_training(pages: Sequence[WriterPage], hold_out: float = 0, seed: int = 0) -> list[WriterPage]:
    """The pages of all writers but the set's test writers and a random share of the rest."""
    writers = sorted({page.writer for page in pages} - {page.writer for page in pages if page.split == "test"})
    kept = set(random.Random(seed).sample(writers, round(len(writers) * (1 - hold_out))))
    if len(kept) < 2:
        raise IiifwrError(f"Training needs two writers or more outside the test split, and has {len(kept)}. Add some.")
    return [page for page in pages if page.writer in kept]


def for_testing(pages: Sequence[WriterPage], models: Sequence[Path] = ()) -> list[WriterPage]:
    """The pages outside the training split, less the writers that one of the models learnt from."""
    notes = [model / _TRAINED_ON for model in models if (model / _TRAINED_ON).is_file()]
    learnt = {mark for note in notes for mark in json.loads(note.read_bytes())}
    seen = {page.writer for page in pages if _fingerprint(page) in learnt}
    left = [page for page in pages if page.split != "train" and page.writer not in seen]
    if len({page.writer for page in left}) < 2:
        raise IiifwrError(
            "Evaluation needs two writers or more that were not trained on. Add writers, mark some as test "
            "in a split column, or train with --hold-out 0.5."
        )
    return left


def note_training(model: Path, pages: Sequence[WriterPage]) -> None:
    """Record in a model's folder what it learnt from, so that it is never evaluated on those writers."""
    (model / _TRAINED_ON).write_text(json.dumps(sorted(map(_fingerprint, pages))), encoding="utf-8")


def _fingerprint(page: WriterPage) -> str:
    return hashlib.sha256(f"{page.writer}\n{Path(page.name).name}".encode()).hexdigest()[:12]
