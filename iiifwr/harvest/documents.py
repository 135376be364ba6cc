"""IIIF documents of every version: what kind one is, and its canvases or members."""

import json
import re
from pathlib import Path
from typing import Literal

from iiifwr.errors import IiifwrError
from iiifwr.file_types import file_type
from iiifwr.harvest.fetcher import MAX_DOCUMENT_BYTES
from iiifwr.harvest.files import name_in, opened_file
from iiifwr.harvest.values import id_of, listed, objects, type_of
from iiifwr.images import TooLarge
from iiifwr.records.books import Json

DocumentKind = Literal["manifest", "collection", "info"]

_MEMBER_PROPERTIES = ("items", "members", "collections", "manifests")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read_file(path: Path, max_bytes: int = MAX_DOCUMENT_BYTES) -> bytes:
    with opened_file(path) as file:
        if path.stat().st_size > max_bytes:
            raise TooLarge(f"{path} is larger than {max_bytes >> 20} MB, which is past the limit. Use a smaller file.")
        return file.read()


def opening_character(data: bytes) -> bytes:
    """`{` for JSON and `<` for XML, after any byte-order mark and white space."""
    return data[:1000].lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")[:1]


def is_unread(url: str, data: bytes) -> bool:
    """Whether a reply is a file of a type that is not read. A manifest's address may end like the name of one."""
    return file_type(name_in(url), bytes) == "unread" and opening_character(data) not in (b"{", b"[", b"<")


def parse_json(data: bytes) -> Json:
    text = data.decode(json.detect_encoding(data), errors="replace")
    try:
        document = json.loads(text, strict=False)
        if _SURROGATE.search(text):
            # Half a surrogate pair is legal JSON, but can be neither stored nor printed.
            document = json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise TooLarge("The JSON is nested hundreds of levels deep, which is past the limit.") from None
    except ValueError as error:
        raise IiifwrError(f"This is not valid JSON ({error}). Give a IIIF manifest or collection.") from None
    if isinstance(document, list) and len(document) == 1:
        document = document[0]
    if not isinstance(document, dict):
        raise IiifwrError("This JSON is not a IIIF document. Give a manifest or collection.")
    return document


def kind_of(document: Json) -> DocumentKind:
    declared = type_of(document)
    if declared == "manifest" or "sequences" in document:
        return "manifest"
    if declared in ("collection", "collectionpage") or "manifests" in document or "collections" in document:
        return "collection"
    if not declared and (inside := {type_of(item) for item in objects(document.get("items"))}):
        if "canvas" in inside:
            return "manifest"
        if inside & {"manifest", "collection"}:
            return "collection"
    is_service = declared.startswith("imageservice") or "protocol" in document
    if is_service or ("width" in document and "height" in document and declared not in ("canvas", "image")):
        return "info"
    what = f"of type {declared[:40]!r}" if declared else "of no IIIF type"
    raise IiifwrError(f"This JSON is {what}, not a manifest or collection. Give the link to the book's manifest.")


def version_of(document: Json) -> int:
    """The version of the Presentation API. Some documents name no context, or the Image API's."""
    context = str(document.get("@context", ""))
    if versions := re.findall(r"iiif\.io/api/presentation/(\d)", context):
        return max(map(int, versions))
    if "shared-canvas.org" in context:
        return 1
    return 2 if "@type" in document or "@id" in document else 3


def sequences_of(manifest: Json) -> list[Json]:
    """A manifest of version 3 is its own one sequence, except in drafts of that version."""
    items = objects(manifest.get("items"))
    if items and type_of(items[0]) == "sequence":
        return items
    sequences = objects(manifest.get("sequences"))
    return sequences if sequences and (not items or "canvases" in sequences[0]) else [manifest]


def canvases_of(holder: Json) -> list[Json]:
    """Those of a sequence, or of a manifest's first."""
    sequence = sequences_of(holder)[0]
    found = objects(sequence.get("canvases") or sequence.get("items"))
    return [canvas for canvas in found if type_of(canvas) not in ("manifest", "collection", "range")]


def members_of(collection: Json) -> list[Json]:
    """In file order, each id once."""
    members: dict[str | int, Json] = {}
    for name in filter(_MEMBER_PROPERTIES.__contains__, collection):
        for member in objects(collection[name]):
            members.setdefault(id_of(member) or len(members), member)
    return list(members.values())


def further_page(collection: Json) -> Json | None:
    """Where a paged collection goes on."""
    links = listed(collection.get("next")) + listed(collection.get("first"))
    return next((link for link in objects(links) if id_of(link)), None)
