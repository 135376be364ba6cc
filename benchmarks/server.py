"""How quickly the IIIF routes answer over HTTP on a large generated workspace: python -m benchmarks.server"""

import random
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import requests

from benchmarks.census.generated import generate
from iiifwr import Workspace
from iiifwr.cli.output import print_table
from iiifwr.harvest.records import Page, Picture
from iiifwr.iiif.image import served_picture
from iiifwr.iiif.presentation import painted, words
from iiifwr.server.listening import Server
from iiifwr.store.packing import as_json, deflate
from iiifwr.store.records import StoredBook

ASKED = 60


def add_manifest(workspace: Workspace, book: StoredBook) -> None:
    """The generated books have none."""
    canvases = []
    for page in workspace.books.pages(book):
        picture = served_picture(f"{page.canvas}/image", (round(page.width), round(page.height)))
        canvas = {
            "id": page.canvas,
            "type": "Canvas",
            "label": words(page.label),
            "items": painted(page.canvas, picture),
        }
        canvases.append(canvas | {"width": picture["width"], "height": picture["height"]})
        pictures = (Picture(picture["id"], page.frame, service=picture["service"][0]),)
        source = Page(page.canvas, page.label, page.width, page.height, pictures)
        workspace.db.put("page_sources", {"page_id": page.id, "description": as_json(source)}, key="page_id")
    manifest = {"id": book.source, "type": "Manifest", "label": words(book.label), "items": canvases}
    workspace.db.put("manifests", {"book_id": book.id, "manifest": deflate(manifest)}, key="book_id")


def timed(session: requests.Session, urls: list[str]) -> list[str]:
    """The median and 95th percentile in ms, by the clock and in the processor time of client and server together."""
    times = []
    for url in urls:
        clock, processor = time.perf_counter(), time.process_time()
        session.get(url).raise_for_status()
        times.append((time.perf_counter() - clock, time.process_time() - processor))
    return [f"{1000 * seconds:.1f}" for seconds in np.percentile(times, [50, 95], axis=0).T.flat]


def measure(workspace: Workspace) -> None:
    books = random.Random(0).choices(workspace.books.all(published_only=True), k=ASKED)
    with workspace.db.writing():
        for book in books:
            add_manifest(workspace, book)
    marked = random.Random(0).choices(workspace.db.column("SELECT DISTINCT page_id FROM marks"), k=ASKED)
    routes = {
        "collection": ["/iiif/collection"] * ASKED,
        "manifest": [f"/iiif/books/{book.key}/manifest" for book in books],
        "annotation page": [f"/iiif/pages/{page_id}/marks" for page_id in marked],
        "Content Search, book": [f"/iiif/books/{book.key}/search/1" for book in books],
        "Content Search, collection": [f"/iiif/search/2?page={number}" for number in range(1, ASKED + 1)],
        "census": ["/api/census"] * ASKED,
    }
    workspace.text.catch_up()
    workspace.census.refresh()
    with Server(workspace) as server, requests.Session() as session:
        rows = [[name, *timed(session, [server.url + path for path in paths])] for name, paths in routes.items()]
    click.echo(f"{workspace.status(limit=0).pages:,} generated pages in {len(workspace.books.all()):,} books; ms")
    print_table(["route", "median", "95%", "processor median", "processor 95%"], rows)


@click.command()
@click.option("--pages", default=1_000_000, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="A folder to keep the generated workspace in, and reuse.")
def main(pages: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch, "workspace")
        if not folder.exists():
            generate(folder, pages)
        with Workspace(folder, port=0) as workspace:
            measure(workspace)


if __name__ == "__main__":
    main()
