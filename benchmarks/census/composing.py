"""Long books composed for judging feedback, since no labelled book is long enough. No page is in one twice."""

import itertools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from iiifwr.census.feedback import Evidence
from iiifwr.corpus.marked_pages.conventions import PAGE
from iiifwr.geometry import Box
from iiifwr.images import read_image
from iiifwr.plugin import Detector
from iiifwr.plugin.training import LabelledPage
from iiifwr.training.marks import inks

FEWEST_MARKED, NOTES = 5, 12
NEARBY, FEWEST_PAGES = 0.06, 4
STORED_PERIOD, PAGE_HEIGHT = 20, 1024
"""Pixels from stroke to stroke in the writers' ink, and the height of the page that a reader's sizes are for."""


@dataclass(frozen=True)
class Pages:
    evidence: Evidence
    marked: np.ndarray
    recurring: np.ndarray
    """Whether the best candidate lies where most pages of its real book have one."""

    def __getitem__(self, rows: np.ndarray) -> "Pages":
        return Pages(self.evidence[rows], self.marked[rows], self.recurring[rows])

    def with_evidence(self, **changes: np.ndarray) -> "Pages":
        return replace(self, evidence=replace(self.evidence, **changes))

    def as_one_volume(self) -> "Pages":
        return self.with_evidence(books=np.zeros_like(self.evidence.books))


def analyse(detector: Detector, labelled: Sequence[LabelledPage]) -> Pages:
    found, boxes = [], []
    for page in labelled:
        image = read_image(page.path, detector.height)
        found.append(detector.detect(image))
        boxes.append([mark.box.moved(Box(0, 0, image.shape[1], len(image)), PAGE) for mark in found[-1].marks])
    books = np.unique([page.book for page in labelled], return_inverse=True)[1]
    evidence = Evidence(np.array([each.score for each in found]), books, np.stack([each.features for each in found]))
    return Pages(evidence, np.array([page.marked for page in labelled]), _recurring(boxes, books))


def halves(pages: Pages, count: int) -> list[Pages]:
    """Random halves of the books, with their real marks."""
    random, books = np.random.default_rng(0), np.unique(pages.evidence.books)
    drawn = (pages[np.isin(pages.evidence.books, random.permutation(books)[::2])] for _ in range(100 * count))
    return list(itertools.islice((half for half in drawn if half.marked.sum() >= FEWEST_MARKED), count))


def writers_ink(folder: Path, *, tuning: bool) -> list[Path]:
    """A page of each development writer; tuning has every other one."""
    rows = map(json.loads, (folder / "index.jsonl").read_text(encoding="utf-8").splitlines())
    pages = {
        row["writer"]: folder / row["path"] for row in rows if row["split"] == "dev" and (row["century"] or 0) >= 17
    }
    return list(pages.values())[tuning::2]


def with_a_reader(detector: Detector, labelled: Sequence[LabelledPage], pages: Pages, ink: Path, seed: int) -> Pages:
    """All the clean pages as one volume, with one writer's words in one pen or pencil in the margins of a few."""
    random, clean = np.random.default_rng(seed), np.flatnonzero(~pages.marked)
    volume = pages[clean].as_one_volume()
    writing = 1 - read_image(ink)[..., 0].astype(np.float32) / 255
    colour = np.array([inks.GRAPHITE, inks.BROWN, inks.SEPIA, inks.BLACK][seed % 4])
    strength, period = np.exp(random.uniform(np.log(0.2), np.log(0.9))), random.uniform(4, 7)
    for row in random.choice(len(clean), NOTES, replace=False):
        image = read_image(labelled[clean[row]].path, detector.height).copy()
        note = _note(writing, period / STORED_PERIOD * len(image) / PAGE_HEIGHT, random)
        _write(image, note * min(strength * random.uniform(0.7, 1.3), 1), colour, random)
        found = detector.detect(image)
        volume.evidence.scores[row], volume.evidence.features[row] = found.score, found.features
        volume.marked[row], volume.recurring[row] = True, False
    return volume


def _note(writing: np.ndarray, scale: float, random: np.random.Generator) -> np.ndarray:
    """From a word to a few short lines: the inkiest of some random cuts."""
    height, width = random.integers(60, 240), random.integers(140, 300)
    corners = random.integers(np.maximum(np.subtract(writing.shape, (height, width)), 1), size=(10, 2))
    cut = max((writing[y : y + height, x : x + width] for y, x in corners), key=np.sum)
    return cv2.resize(cut, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _write(image: np.ndarray, note: np.ndarray, colour: np.ndarray, random: np.random.Generator) -> None:
    """On the barest of some random places."""
    height, width = note.shape
    corners = random.integers(30, np.subtract(image.shape[:2], note.shape) - 30, size=(60, 2))
    spot = max(
        (image[y : y + height, x : x + width] for y, x in corners), key=lambda part: part.mean() - 3 * part.std()
    )
    spot[:] = spot * (1 - note[..., None] * (1 - colour / 255))


def _recurring(boxes: Sequence[Sequence[Box]], books: np.ndarray) -> np.ndarray:
    def near(one: Box, other: Box) -> bool:
        # Rectos and versos mirror each other.
        return math.dist(*((abs(box.x + box.w / 2 - 0.5), box.y + box.h / 2) for box in (one, other))) < NEARBY

    def recurs(page: int) -> bool:
        fellows = np.flatnonzero(books == books[page])
        sharing = sum(any(near(boxes[page][0], box) for box in boxes[fellow]) for fellow in fellows)
        return len(fellows) >= FEWEST_PAGES and 2 * sharing > len(fellows)

    return np.array([bool(boxes[page]) and recurs(page) for page in range(len(books))])
