"""The marks as one W3C annotation collection, with its single page inside it."""

import json
from typing import BinaryIO

from iiifwr.plugin import Selection

CONTEXT = "http://www.w3.org/ns/anno.jsonld"


def write(selection: Selection, file: BinaryIO) -> None:
    address = f"{selection.addresses.base}/annotations"
    label = ". ".join(filter(None, ("Readers' marks", selection.caveat)))
    collection = {"@context": CONTEXT, "id": address, "type": "AnnotationCollection", "label": label}
    first = {"id": f"{address}#page", "type": "AnnotationPage", "startIndex": 0}
    # Written piece by piece, with the braces left open, so that the marks are never all in memory.
    file.write(f'{json.dumps(collection)[:-1]}, "first": {json.dumps(first)[:-1]}, "items": ['.encode())
    total = 0
    for _, page in selection.marked_pages():
        for mark, annotation in zip(page.marks, selection.annotations(page), strict=True):
            annotation["via"] = f"urn:iiifwr:{selection.page_name(page)}:{selection.mark_name(page, mark)}"
            file.write(f"{',' if total else ''}\n{json.dumps(annotation, ensure_ascii=False)}".encode())
            total += 1
    file.write(f'\n]}}, "total": {total}}}\n'.encode())
