"""Zip files of pages: what the layout formats and the training sets share."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

from lxml import etree

from iiifwr.plugin import PARTICULARS, Box, Line, MarkedPage, Selection, StoredMark
from iiifwr_exports.descriptions import credits, folder_name, form_and_role, said_by

_ABOVE_BASELINE = 0.8


@contextmanager
def archive(selection: Selection, file: BinaryIO) -> Iterator[zipfile.ZipFile]:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as opened:
        yield opened
        if selection.problems:
            opened.writestr("problems.txt", "\n".join(selection.problems))
        if selection.caveat:
            opened.writestr("provisional.txt", selection.caveat)


@dataclass(frozen=True)
class Sheet:
    """A page to write a layout file for, in the pixels of the image beside it."""

    page: MarkedPage
    image: str
    frame: Box
    lines: tuple[Line, ...]
    """The library's, in canvas coordinates."""
    marks: dict[str, StoredMark]
    """By the ids of their regions."""
    guesses: bool

    def placed(self, box: Box) -> tuple[int, int, int, int]:
        return box.within(self.page.frame).moved(self.page.frame, self.frame).whole()

    def outline(self, box: Box, polygon: tuple[tuple[float, float], ...] = ()) -> list[tuple[int, int]]:
        corners = polygon or ((box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom))
        across, down = self.frame.w / self.page.width, self.frame.h / self.page.height
        return [(max(round(x * across), 0), max(round(y * down), 0)) for x, y in corners]

    def baseline(self, line: Line) -> list[tuple[int, int]]:
        """Straight, and from left to right once the page is upright. The tools type only on a line that has one."""
        assert line.box
        page, box = self.page, self.page.upright(line.box.within(self.page.frame))
        ends = (Box(x, box.y + _ABOVE_BASELINE * box.h, 0, 0) for x in (box.x, box.right))
        return self.outline(line.box, tuple(end.turned(page.upright(page.frame), -page.turn)[:2] for end in ends))

    def written_lines(self, mark: StoredMark) -> list[Line]:
        """A transcription's lines, which share the mark's height equally. Unread writing gets an empty one."""
        texts = [text for text in mark.transcription.splitlines() if text.strip()] or [""] * (mark.form == "writing")
        frame, (x, y, w, h) = self.page.upright(self.page.frame), self.page.upright(mark.box)
        boxes = (Box(x, y + n * h / len(texts), w, h / len(texts)) for n in range(len(texts)))
        return [Line(box.turned(frame, -self.page.turn), text=text) for box, text in zip(boxes, texts, strict=True)]

    def labels(self, mark: StoredMark) -> list[tuple[str, str]]:
        """What is known of a mark besides its place and its text."""
        form, role = form_and_role(mark, guesses=self.guesses)
        found = [("said_by", said_by(mark)), ("who", mark.who), ("role", role), ("note", mark.note)]
        found += [("form", form), ("passage", mark.passage), ("stated", " ".join(mark.stated))]
        found += [("score", None if mark.score is None else f"{mark.score:.4f}")]
        found += [("tag", tag) for tag in mark.tags] + [("hand", name) for name in self.page.hands.get(mark.id, ())]
        for said in self.page.attributions_of(mark):
            found += [("attribution", said.words), ("reason", said.reason), ("attributed_by", said.who)]
            found += [("opinion", words) for words in said.opinions]
        found += [(name, getattr(mark, name)) for name in PARTICULARS]
        return [(name, value) for name, value in found + credits(mark) if value]


def write_layouts(selection: Selection, file: BinaryIO, subfolder: str, build: Callable[[Sheet], Any]) -> None:
    """A folder for each book, with its images, and their layout files one level down, as Transkribus expects."""
    with archive(selection, file) as opened:
        for book, page in selection.marked_pages():
            folder, stem, image = folder_name(book), selection.page_name(page), selection.image(page)
            if image:
                opened.writestr(f"{folder}/{stem}.jpg", image.jpeg, zipfile.ZIP_STORED)
            frame = image.frame if image else Box(*page.frame.whole())
            lines = tuple(line for line in selection.lines(page) if line.box)
            marks = {selection.mark_name(page, mark): mark for mark in page.marks}
            root = build(Sheet(page, f"{stem}.jpg", frame, lines, marks, not selection.confirmed_only))
            document = etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
            opened.writestr(f"{folder}/{subfolder}/{stem}.xml", document)


def commas(points: list[tuple[int, int]]) -> str:
    """As PAGE writes points."""
    return " ".join(f"{x},{y}" for x, y in points)
