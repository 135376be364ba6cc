"""PAGE XML, from the schemas with `Point` children to those with `points`."""

import re

from iiifwr.plugin import Layout, Line, Word
from iiifwr_layout.markup import Element, Polygon, box_around, box_of_parts, box_on_baseline, find_root, number, points


def read_page(data: bytes) -> Layout | None:
    root = find_root(data, "PcGts", "PAGE")
    if root is None:
        return None
    schema_date = re.search(r"\d{4}-\d\d-\d\d", root.tag)
    page = next(root.iter("{*}Page"), root)
    width, height = number(page.get("imageWidth")), number(page.get("imageHeight"))
    lines = tuple(_line(line, height) for line in root.iter("{*}TextLine"))
    return Layout("page", schema_date[0] if schema_date else "", width, height, "pixel", lines)


def _line(line: Element, page_height: float | None) -> Line:
    words = tuple(Word(box_around(_outline(word, "Coords")), _text(word)) for word in line.iter("{*}Word"))
    polygon = _outline(line, "Coords")
    box = (
        box_around(polygon)
        or box_of_parts([word.box for word in words])
        or box_on_baseline(_outline(line, "Baseline"), page_height)
    )
    text = _text(line) or " ".join(word.text for word in words if word.text)
    return Line(box, polygon if box_around(polygon) else (), text, words)


def _outline(element: Element, tag: str) -> Polygon:
    outline = next(element.iterchildren(f"{{*}}{tag}"), None)
    if outline is None:
        return ()
    return points(outline.get("points") or " ".join(f"{point.get('x')},{point.get('y')}" for point in outline))


def _text(element: Element) -> str:
    """Of several readings, the one with the lowest index is the main one."""
    readings = sorted(element.iterchildren("{*}TextEquiv"), key=lambda reading: number(reading.get("index")) or 0)
    texts = (reading.findtext("{*}Unicode") or reading.findtext("{*}PlainText") or "" for reading in readings)
    return next((text.strip() for text in texts if text.strip()), "")
