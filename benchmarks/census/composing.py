"""Long books composed for judging feedback, since no labelled book is long enough. No page is in one twice."""

import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from iiifwr.census.feedback import Evidence
from iiifwr.corpus.marked_pages.conventions import PAGE
from iiifwr.geometry import Box
from iiifwr.images import read_image
from iiifwr.plugin import Detection, Detector, Mark
from iiifwr.plugin.training import LabelledPage
from iiifwr.training.marks import inks

FEWEST_MARKED, NOTES = 5, 12
WITH_FIXTURE = 0.8
STORED_PERIOD, PAGE_HEIGHT = 20, 1024
"""Pixels from stroke to stroke in the writers' ink, and the height of the page that a reader's sizes are for."""


@dataclass(frozen=True)
class Pages:
    evidence: Evidence
    marked: np.ndarray
    candidates: list[list[Mark]]
    """With boxes in shares of the page."""

    def __getitem__(self, rows: np.ndarray) -> "Pages":
        kept = np.arange(len(self.marked))[rows]
        return Pages(self.evidence[kept], self.marked[kept], [self.candidates[row] for row in kept])

    def with_evidence(self, **changes: np.ndarray) -> "Pages":
        return replace(self, evidence=replace(self.evidence, **changes))

    def as_one_volume(self) -> "Pages":
        return self.with_evidence(books=np.zeros_like(self.evidence.books))


def analyse(detector: Detector, labelled: Sequence[LabelledPage]) -> Pages:
    found = [_detect(detector, read_image(page.path, detector.height)) for page in labelled]
    books = np.unique([page.book for page in labelled], return_inverse=True)[1]
    scores, features = np.array([each.score for each in found]), np.stack([each.features for each in found])
    evidence = Evidence(scores, books, features, np.array([_best_box(each) for each in found], np.float32))
    return Pages(evidence, np.array([page.marked for page in labelled]), [list(each.marks) for each in found])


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


@dataclass(frozen=True)
class Binder:
    """Binds real clean pages into volumes, and writes on some of them with real writers' ink."""

    detector: Detector
    labelled: Sequence[LabelledPage]
    pages: Pages

    def volume(self, seed: int, reader: Path, *, size: int | None = None, fixture: Path | None = None) -> Pages:
        """One reader's words, in one pen or pencil, on a few pages.

        `fixture` gives a word that is printed at the foot of most pages too, as a facsimile signature would be.
        """
        random = np.random.default_rng(seed)
        clean = random.permutation(np.flatnonzero(~self.pages.marked))[:size]
        volume, writing = self.pages[clean].as_one_volume(), _ink(reader)
        colour = np.array([inks.GRAPHITE, inks.BROWN, inks.SEPIA, inks.BLACK][seed % 4])
        strength, period = np.exp(random.uniform(np.log(0.2), np.log(0.9))), random.uniform(4, 7)
        word = fixture and _cut(_ink(fixture), (90, 500), random)
        for row in range(len(clean)):
            noted, printed = row < NOTES, fixture and random.random() < WITH_FIXTURE
            if not (noted or printed):
                continue
            image = read_image(self.labelled[clean[row]].path, self.detector.height).copy()
            if printed:
                _print(image, word, random)
            if noted:
                cut = _cut(writing, (random.integers(60, 240), random.integers(140, 300)), random)
                scale = period / STORED_PERIOD * len(image) / PAGE_HEIGHT
                note = cv2.resize(cut, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                _write(image, note * min(strength * random.uniform(0.7, 1.3), 1), colour, random)
            found = _detect(self.detector, image)
            volume.evidence.scores[row], volume.evidence.features[row] = found.score, found.features
            volume.evidence.boxes[row] = _best_box(found)
            volume.marked[row], volume.candidates[row] = noted, list(found.marks)
        return volume[random.permutation(len(clean))]


def _detect(detector: Detector, image: np.ndarray) -> Detection:
    found, frame = detector.detect(image), Box(0, 0, image.shape[1], len(image))
    return replace(found, marks=tuple(Mark(mark.box.moved(frame, PAGE), mark.score) for mark in found.marks))


def _best_box(found: Detection) -> Box:
    return found.marks[0].box if found.marks else Box(0, 0, 0, 0)


def _ink(path: Path) -> np.ndarray:
    return 1 - read_image(path)[..., 0].astype(np.float32) / 255


def _cut(writing: np.ndarray, size: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    """The inkiest of some random cuts."""
    corners = random.integers(np.maximum(np.subtract(writing.shape, size), 1), size=(10, 2))
    return max((writing[y : y + size[0], x : x + size[1]] for y, x in corners), key=np.sum)


def _print(image: np.ndarray, word: np.ndarray, random: np.random.Generator) -> None:
    height, width = image.shape[:2]
    place = Box(0.38 + random.normal(0, 0.008), 0.92 + random.normal(0, 0.008), 0.24, 0.03)
    x, y, w, h = place.moved(PAGE, Box(0, 0, width, height)).whole()
    _lay(image[y : y + h, x : x + w], cv2.resize(word, (w, h), interpolation=cv2.INTER_AREA), np.array(inks.BLACK))


def _write(image: np.ndarray, note: np.ndarray, colour: np.ndarray, random: np.random.Generator) -> None:
    """On the barest of some random places."""
    height, width = note.shape
    corners = random.integers(30, np.subtract(image.shape[:2], note.shape) - 30, size=(60, 2))
    spot = max(
        (image[y : y + height, x : x + width] for y, x in corners), key=lambda part: part.mean() - 3 * part.std()
    )
    _lay(spot, note, colour)


def _lay(paper: np.ndarray, ink: np.ndarray, colour: np.ndarray) -> None:
    paper[:] = paper * (1 - ink[..., None] * (1 - colour / 255))
