"""Named hands as a labelled set, for training and evaluation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import cv2
import numpy as np

from iiifwr.analyse.hands import LEAST_HEAT
from iiifwr.analyse.heat import Heat
from iiifwr.corpus.writers import Scan, WriterPage
from iiifwr.geometry import Box
from iiifwr.harvest.views import fetch_view
from iiifwr.ink import flatten
from iiifwr.run.jobs import fetch_detail
from iiifwr.search.hand_records import Attribution

if TYPE_CHECKING:
    from iiifwr.workspace import Workspace


def writer_pages(workspace: Workspace, attributions: Iterable[Attribution]) -> list[WriterPage]:
    """One for each hand on each page. Its document is its book."""
    together = defaultdict(list)
    for each in attributions:
        together[each.name, each.page].append(each)
    pages = []
    for (name, page), own in together.items():
        book = workspace.books.get(page.book)
        load = partial(_scan, workspace, own)
        pages.append(WriterPage(f"{book.label}, {page.label}", name, book.key, "", load, credit=book.attribution))
    return pages


def _scan(workspace: Workspace, attributions: Sequence[Attribution]) -> Scan:
    """The attributed writing alone: print and other hands are painted out."""
    page = attributions[0].page
    source = workspace.books.source(page.id)
    printed = workspace.books.get(page.book).kind != "manuscript"
    if not printed and any(each.level == "page" for each in attributions):
        view = fetch_view(workspace.fetcher, source, workspace.analyst.hands.page_height)
        image = view.pixels()
        pixels = Box(0, 0, *image.shape[1::-1])
        return Scan(image, tuple(line.moved(view.region, pixels) for line in workspace.books.lines(page.id)))
    view = fetch_detail(workspace.fetcher, source, [each.box for each in attributions], workspace.analyst)
    flat = flatten(cv2.cvtColor(view.pixels(), cv2.COLOR_RGB2GRAY))
    pixels, kept = Box(0, 0, *flat.shape[::-1]), np.full_like(flat, 255)
    png = workspace.books.heat(page.id) if printed else None
    for each in attributions:
        x, y, w, h = each.box.moved(view.region, pixels).within(pixels).whole()
        heat = Heat(png, page.frame).under(each.box, w, h) if png else None
        np.copyto(kept[y : y + h, x : x + w], flat[y : y + h, x : x + w], where=heat is None or heat >= LEAST_HEAT)
    return Scan(np.repeat(kept[..., None], 3, axis=2))
