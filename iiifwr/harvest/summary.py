"""What one file or link holds, with no further request."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from iiifwr.errors import IiifwrError
from iiifwr.file_types import FileType, check_type, content_type, is_zip
from iiifwr.harvest import replies
from iiifwr.harvest.canvases import layout_link, paintings_of
from iiifwr.harvest.contents import image_contents, pdf_contents
from iiifwr.harvest.documents import (
    canvases_of,
    is_unread,
    kind_of,
    members_of,
    opening_character,
    parse_json,
    read_file,
    version_of,
)
from iiifwr.harvest.downloads import version_in
from iiifwr.harvest.fetcher import Fetcher
from iiifwr.harvest.files import name_in, read_opening, type_of_path
from iiifwr.harvest.layout import read_layout
from iiifwr.harvest.links import canonical
from iiifwr.harvest.local import on_disk
from iiifwr.harvest.mets import Mets, parse_mets
from iiifwr.harvest.mets_files import is_image, is_layout
from iiifwr.harvest.service import image_api_version
from iiifwr.harvest.trees import File, Zipped
from iiifwr.harvest.values import first_text, id_of, size
from iiifwr.plugin.registry import Plugins
from iiifwr.records.books import Json
from iiifwr.settings.harvest import HarvestSettings
from iiifwr.urls import is_url


def inspect_source(source: str, settings: HarvestSettings, plugins: Plugins) -> dict[str, Any]:
    """`source` is a file, a URL or a viewer's share link."""
    source = canonical(source)
    if is_url(source):
        with Fetcher(settings, None) as fetcher:
            fetcher.trust(source)
            found = fetcher.get(source, "manifest", partial(_summarise_reply, source, plugins)).value
            if not isinstance(found, str):
                return found
            check_type(name_in(source))
            path = on_disk(fetcher, source, found)
            return _summarise_file(path, source, "zip" if is_zip(read_opening(path)) else type_of_path(path))
    check_type(source, partial(read_opening, path := Path(source)))
    if (kind := type_of_path(path)) in ("image", "pdf", "zip"):
        return _summarise_file(path, source, kind)
    data = read_file(path)
    if replies.is_web_page(data):
        raise replies.web_page(source, data, "manifest")
    try:
        return summarise(data, plugins)
    except IiifwrError as error:
        raise IiifwrError(f"{source}: {error}") from None


def summarise(data: bytes, plugins: Plugins) -> dict[str, Any]:
    if opening_character(data) != b"<":
        return _summarise_json(parse_json(data))
    if content_type(data) == "mets" and ((mets := parse_mets(data)).pages or mets.volumes):
        return _summarise_mets(mets)
    layout = read_layout(plugins, data)
    return {
        "kind": layout.kind,
        "version": layout.version or None,
        "lines": len(layout.lines),
        "words": sum(len(line.words) for line in layout.lines),
        "width": layout.width,
        "height": layout.height,
        "unit": layout.unit,
    }


def _summarise_reply(url: str, plugins: Plugins, data: bytes) -> dict[str, Any] | str:
    return version if (version := version_in(data)) or is_unread(url, data) else summarise(data, plugins)


def _summarise_file(path: Path, name: str, kind: FileType) -> dict[str, Any]:
    if kind == "zip":
        tree = Zipped(File(name, ""), path, "")
        types = Counter(tree.type_of(folder, each) for folder, names, _ in tree.folders(tree.top) for each in names)
        counts = {"images": types["image"], "mets_files": types["mets"], "other_files": types["other"]}
        return {"kind": kind, "version": None, **counts, "not_read": types.total() - sum(counts.values())}
    contents = pdf_contents(path, name) if kind == "pdf" else image_contents(path)
    width, height = contents.leaves[0].size or (None, None)
    summary: dict[str, Any] = {
        "kind": kind,
        "version": None,
        "pages": len(contents.leaves),
        "width": width,
        "height": height,
    }
    if kind == "pdf":
        summary |= {"label": contents.title or None, "pages_with_text": sum(leaf.has_text for leaf in contents.leaves)}
    return summary


def _summarise_mets(mets: Mets) -> dict[str, Any]:
    return {
        "kind": "mets",
        "version": None,
        "label": mets.title or None,
        "pages": len(mets.pages),
        "pages_with_image": sum(any(map(is_image, page.files)) for page in mets.pages),
        "layout_links": sum(any(map(is_layout, page.files)) for page in mets.pages),
        "volumes": len(mets.volumes),
    }


def _summarise_json(document: Json) -> dict[str, Any]:
    kind = kind_of(document)
    if kind == "info":
        width, height = size(document.get("width")), size(document.get("height"))
        return {"kind": kind, "version": image_api_version(document), "width": width, "height": height}
    if kind == "collection":
        return {
            "kind": kind,
            "version": version_of(document),
            "members": sum(bool(id_of(member)) for member in members_of(document)),
        }
    canvases = canvases_of(document)
    return {
        "kind": kind,
        "version": version_of(document),
        "canvases": len(canvases),
        "canvases_with_image": sum(bool(paintings_of(canvas)) for canvas in canvases),
        "first_canvas_id": (id_of(canvases[0]) or None) if canvases else None,
        "label": first_text(document.get("label")) or None,
        "layout_links": sum(bool(layout_link(canvas)) for canvas in canvases),
    }
