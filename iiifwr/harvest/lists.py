"""Sources as people give them: share links, and lists that they typed or saved from a spreadsheet."""

import base64
import json
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from iiifwr.errors import IiifwrError
from iiifwr.harvest.addresses import is_url
from iiifwr.harvest.files import file_version, named_path, printable
from iiifwr.harvest.records import Failure
from iiifwr.harvest.values import id_of, objects, type_of
from iiifwr.tables import read_lines

_SHARED = re.compile(
    r"[?&#/](?:manifest(?:[-_]?(?:id|ur[il]))?|iiif[-_]?(?:content|manifest(?:id)?|url|uri)?|collection)=([^&#]+)",
    re.IGNORECASE,
)
_SHARED_AS_ANY_URL = re.compile(r"[?&#](?:url|uri|u|json|data)=([^&#]*manifest[^&#]*)", re.IGNORECASE)
_LINK = re.compile(r"https?://[^\s\"<>“”\u200b\ufeff]{1,8000}", re.IGNORECASE)
_SEPARATOR = re.compile(r"([,;|])")
_CELL = re.compile(r'"([^"]*)"|([^\t,;|"]+)')
_IIIF_LINK = re.compile(r"manifest|collection|\.json", re.IGNORECASE)
_LOOKS_LIKE_A_SOURCE = re.compile(r"^\S*[/\\]\S*[a-z]|\.(json|txt|csv)$", re.IGNORECASE)
_HEADING = re.compile(r"[\s,;|=]|ur[il]|link|manifest|source|book|path|folder|iiif|list|collection", re.IGNORECASE)
_NOTHING = re.compile(r"[\s\",;|]*(#|```|$)")
_QUOTES = " \t\"'<>“”‘’"


def canonical(source: str) -> str:
    """The URL or absolute path that a source stands for."""
    if not (source := source.strip()):
        raise IiifwrError("A source is empty. Give a link, a file or a folder; this folder is written as a dot.")
    found = manifest_url(source) if is_url(source) else str(named_path(source, Path.cwd()))
    if printable(found) != found:
        raise IiifwrError(f"The name {printable(found)} is not UTF-8. Rename it.")
    return found


def manifest_url(link: str) -> str:
    """The manifest that a viewer's share link shows; any other link without its fragment."""
    for shared in [*_SHARED.findall(link), *_SHARED_AS_ANY_URL.findall(link)]:
        value = shared if is_url(shared) else unquote(shared)
        found = next((url for url in (value, unquote(value), _content_state(value)) if is_url(url)), None)
        if found:
            return found.partition("#")[0]
    return link.partition("#")[0]


def read_list(path: Path) -> Iterator[str | Failure]:
    """URLs and absolute paths. Comments, empty rows, titles, headings and other columns are left out."""
    begun = False
    lines = {number: line.strip() for number, line in enumerate(read_lines(path), 1) if not _NOTHING.match(line)}
    with_links = [line for line in lines.values() if _LINK.search(line)]
    separators = [mark for mark in ",;|" if all(mark in line and "\t" not in line for line in with_links)]
    for number, line in lines.items():
        if found := _links(line, separators) or _paths(line, path.parent):
            begun = True
            yield from found
        elif line.count('"') % 2:
            continue  # Part of a spreadsheet cell that holds a line break.
        elif begun or _LOOKS_LIKE_A_SOURCE.search(line) or not _HEADING.search(line):
            name = line.strip(_QUOTES + ",;|")[:200]
            cause = f"Line {number} of {path} is neither an http(s) link nor an existing file or folder: {name}."
            yield Failure(str(named_path(name, path.parent)), name, f"{cause} Correct it, or start it with #.")
    if not begun:
        raise IiifwrError(f"{path} is not a manifest and lists none. Give one link, file or folder on each line.")


def _links(line: str, separators: list[str]) -> list[str]:
    links = []
    position = 0
    while found := _LINK.search(line, position):
        opener = line[found.start() - 1 : found.start()]
        quoted = opener == line[found.end() : found.end() + 1] == '"'
        link = found[0] if quoted else _without_further_cells(found[0], separators)
        position = found.start() + len(link)
        links.append(link.removesuffix({"(": ")", "'": "'"}.get(opener, "")))
    # Beside a manifest's link, another is the catalogue record or a thumbnail.
    return [link for link in links if _IIIF_LINK.search(link)] or links[:1]


def _without_further_cells(text: str, separators: list[str]) -> str:
    """A comma may be part of a link, or end its cell. `separators` are those that every row has."""
    link, *rest = _SEPARATOR.split(text.rstrip(",;|"))
    for at in range(0, len(rest), 2):
        mark, after = rest[at], "".join(rest[at + 1 :])
        goes_on = mark not in separators or re.match(r"[^:]*?([/=]|\.json)", after)
        if not goes_on or is_url(after) or link.lower().endswith(("manifest", ".json")):
            break
        link += mark + rest[at + 1]
    return link


def _paths(line: str, folder: Path) -> list[str]:
    cells = [quoted or bare for quoted, bare in _CELL.findall(line)]
    for name in (line, line.partition(" #")[0], *line.split("\t"), *cells):
        if (name := name.strip(_QUOTES)) and file_version(path := str(named_path(name, folder))):
            return [path]
    return []


def _content_state(value: str) -> str:
    """The manifest in a IIIF Content State; "" in anything else."""
    try:
        text = value if value.startswith("{") else unquote(base64.urlsafe_b64decode(value + "===").decode())
        waiting = objects(json.loads(text))
    except (ValueError, RecursionError):
        return ""
    while waiting:
        resource = waiting.pop(0)
        if type_of(resource) in ("manifest", "collection"):
            return id_of(resource)
        waiting += [each for name in ("target", "source", "partOf", "within") for each in objects(resource.get(name))]
    return ""
