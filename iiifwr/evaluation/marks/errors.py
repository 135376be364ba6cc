"""Contact sheets of a system's false hits and misses, in which a person can sort the false hits by cause."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import cv2
import jinja2
import numpy as np

from iiifwr.corpus.marked_pages.conventions import PAGE
from iiifwr.evaluation.marks.metrics import TOP, ranking
from iiifwr.evaluation.marks.scoring import Scored
from iiifwr.evaluation.report import Fragment
from iiifwr.geometry import Box
from iiifwr.images import encode_jpeg, read_image
from iiifwr.plugin.training import LabelledPage

_HEIGHT = 240
_DETAIL_REACH = 0.08  # of the page's longer side: the least that a close-up shows on each side of its centre
_FOUND, _LABELLED = (213, 94, 0), (0, 114, 178)
_QUALITY = 75


@dataclass(frozen=True)
class _Card:
    key: str
    book: str
    name: str
    score: float
    rank: int
    passed: bool
    jpeg: str


def false_hits(pages: Sequence[LabelledPage], system: Scored) -> list[int]:
    """The clean pages among the best 100 that pass the threshold or outrank a marked page, best first."""
    marked = np.array([page.marked for page in pages])
    bar = min(system.threshold, system.scores[marked].min())
    return [int(n) for n in ranking(marked, system.scores)[:TOP] if not marked[n] and system.scores[n] >= bar]


def misses(pages: Sequence[LabelledPage], system: Scored) -> list[int]:
    """Up to 100 marked pages below the threshold, worst first."""
    worst_first = np.argsort(system.scores, kind="stable")
    return [int(n) for n in worst_first if pages[n].marked and system.scores[n] < system.threshold][:TOP]


def contact_sheets(pages: Sequence[LabelledPage], systems: Sequence[Scored]) -> Fragment:
    here = files("iiifwr.evaluation.marks")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    sheets = [
        (system.name, _cards(pages, system, false_hits(pages, system)), _cards(pages, system, misses(pages, system)))
        for system in systems
    ]
    html = environment.from_string(here.joinpath("errors.html").read_text(encoding="utf-8")).render(sheets=sheets)
    return Fragment(html, here.joinpath("errors.js").read_text(encoding="utf-8"))


def _cards(pages: Sequence[LabelledPage], system: Scored, chosen: Sequence[int]) -> list[_Card]:
    cards = []
    for n in chosen:
        page, score = pages[n], float(system.scores[n])
        picture = _picture(page, system.marks[n][0].box if system.marks[n] else None)
        cards.append(
            _Card(
                key=f"{page.book}/{page.path.name}",
                book=page.book,
                name=page.path.name,
                score=score,
                rank=int((system.scores > score).sum()) + 1,
                passed=score >= system.threshold,
                jpeg=base64.b64encode(picture).decode(),
            )
        )
    return cards


def _picture(page: LabelledPage, best: Box | None) -> bytes:
    """The page with its boxes, beside a close-up of its largest labelled mark, or else of the system's best."""
    image = read_image(page.path, 4 * _HEIGHT)
    frame = Box(0, 0, image.shape[1], image.shape[0])
    fit = _HEIGHT / max(frame.w, frame.h)
    size = max(round(frame.w * fit), 1), max(round(frame.h * fit), 1)
    sheet = np.full((_HEIGHT, size[0] + _HEIGHT + 4, 3), 255, np.uint8)
    sheet[: size[1], : size[0]] = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    for box, colour in [*((box, _LABELLED) for box in page.boxes or ()), *([(best, _FOUND)] if best else [])]:
        cv2.rectangle(sheet, box.moved(PAGE, Box(0, 0, *size)).grown(2).whole(), colour)
    spot = (max(page.boxes or (), key=lambda box: box.area, default=best) or PAGE).moved(PAGE, frame)
    reach = max(0.6 * max(spot.w, spot.h), _DETAIL_REACH * max(frame.w, frame.h))
    x, y, w, h = Box(spot.x + spot.w / 2, spot.y + spot.h / 2, 0, 0).grown(reach).within(frame).whole()
    close = max(round(w * _HEIGHT / max(w, h)), 1), max(round(h * _HEIGHT / max(w, h)), 1)
    detail = cv2.resize(image[y : y + h, x : x + w], close, interpolation=cv2.INTER_AREA)
    sheet[: close[1], size[0] + 4 : size[0] + 4 + close[0]] = detail
    return encode_jpeg(sheet, _QUALITY)
