"""Search on real development scans: manuscripts split between two books, among printed books with real marks."""

import json
import shutil
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from benchmarks.search.libraries import analysed, arguments
from iiifwr import Workspace
from iiifwr.geometry import Box
from iiifwr.images import encode_jpeg, read_image
from iiifwr.search.records import DrawnBox, Matches, Query

CUTTING = Box(0.3, 0.4, 0.4, 0.08)
"""A part of a line or two from the middle of a page, in fractions of it."""


def shelve(pages: Path, rows: list[dict], folder: Path) -> None:
    """Without their layout files. Each writer's first page goes into a book of its own."""
    seen = Counter()
    for row in rows:
        source = pages / row["path"]
        name = source.parent.name
        if row["kind"] == "manuscript":
            name += "-b" if seen[name] else "-a"
            seen[source.parent.name] += 1
        (folder / name).mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, folder / name)


def cutting(path: Path) -> bytes:
    image = read_image(path)
    x, y, w, h = CUTTING.moved(Box(0, 0, 1, 1), Box(0, 0, *image.shape[1::-1])).whole()
    return encode_jpeg(image[y : y + h, x : x + w], 95)


def by_manuscripts(workspace: Workspace) -> None:
    books = {book.key: Path(book.source) for book in workspace.books.all() if book.source.endswith(("-a", "-b"))}
    results, seconds = defaultdict(list), []
    for key, folder in books.items():
        for page in workspace.books.pages(workspace.books.get(key)):
            queries = {
                "a page": Query(pages=[page.id]),
                "an uploaded page": Query(images=[folder / page.canvas]),
                "an uploaded cutting": Query(images=[cutting(folder / page.canvas)]),
                "a drawn box": Query(boxes=[DrawnBox(page.id, CUTTING.moved(Box(0, 0, 1, 1), page.frame))]),
            }
            for name, query in queries.items():
                started = time.process_time()
                found = [each for each in workspace.search.find(query).books if each.book.key != key]
                seconds += [time.process_time() - started] * bool(query.boxes)
                right = [Path(each.book.source).name[:-2] == folder.name[:-2] for each in found]
                strong = [is_right for is_right, each in zip(right, found, strict=True) if each.strength == "strong"]
                results[name].append((right[:1] == [True], sum(strong), len(strong)))
    for name, rows in results.items():
        first, right, strong = np.sum(rows, axis=0)
        print(f"By {name}: other book first for {first} of {len(rows)}; {right} of {strong} strong are right")
    print(f"A drawn box to results: 95% under {1000 * np.percentile(seconds, 95):.0f} ms of CPU")


def by_print(workspace: Workspace, paths: list[Path]) -> None:
    def outcome(found: Matches, path: Path) -> str:
        """A false mark finds itself in its own book, which says nothing."""
        others = [each for each in found.books if Path(each.book.source).name != path.parent.name]
        return f"{others[0].strength} at best" if others else "no handwriting"

    for name, cut in (("pages", Path), ("cuttings", cutting)):
        outcomes = Counter(outcome(workspace.search.find(Query(images=[cut(path)])), path) for path in paths)
        print(f"Uploaded {name} of clean print:", dict(outcomes))


def main() -> None:
    options = arguments(__doc__).parse_args()
    pages, folder = options.data / "pages", options.cache / "scans"
    rows = [row for row in map(json.loads, (pages / "index.jsonl").read_text().splitlines()) if row["split"] == "dev"]
    shelve(pages, rows, folder)
    with analysed(options, folder) as workspace:
        by_manuscripts(workspace)
        by_print(workspace, [pages / row["path"] for row in rows if not row["handwriting"]])


if __name__ == "__main__":
    main()
