"""A hand system on the development writers' original scans, with no layout, and on rescans of them."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from benchmarks.mixed_writers import LEFT_OUT
from benchmarks.rescan import TOGETHER, rescan
from iiifwr.analyse.page import Pipeline
from iiifwr.cli import options
from iiifwr.cli.output import print_table
from iiifwr.corpus.writers.cuttings import LEAST_INK
from iiifwr.evaluation.hands.metrics import Samples, retrieve
from iiifwr.images import read_image
from iiifwr.ink import resized, size
from iiifwr.plugin.registry import Plugins
from iiifwr.settings import load_settings
from tests.shared_data import DATA, rows

LONG_SIDE = 3200
"""As for the labelled ink."""
LINES_A_PAGE = 16
RESCANS = {
    "none": (),
    "0.4 × resolution": ("coarse",),
    "2 × resolution": ("fine",),
    "turned 3°": ("turned",),
    "JPEG 40": ("jpeg",),
    "stained": ("stained",),
    "microfilm": ("microfilm",),
    "all together": TOGETHER,
}

Vectors = dict[str, list[NDArray[np.float32]]]


def encode(pipeline: Pipeline, path: Path, seed: int, *, line_query: bool, page_query: bool) -> Vectors:
    """A page's vectors by kind: its own, its lines', and those of its rescanned queries."""
    image = read_image(path)
    image = resized(image, min(1, LONG_SIDE / max(image.shape)))
    system = pipeline.hands
    samples = system.encode_page(image, levels=("page", "line"), heat=pipeline.detector.detect(image).heat)
    lines = [sample for sample in samples if sample.level == "line" and sample.ink >= LEAST_INK]
    longest = sorted(lines, key=lambda line: -line.box.w)[:LINES_A_PAGE]
    lines = random.Random(seed).sample(lines, min(len(lines), LINES_A_PAGE))
    nothing = np.zeros(system.size, np.float32)
    found = {"page": [samples[0].vector if samples else nothing], "line": [line.vector for line in lines]}
    found["long line"] = [line.vector for line in longest]
    queries = {"page": image} if page_query else {}
    if line_query and lines:
        x, y, w, h = lines[0].box.whole()
        queries["line"] = image[y : y + h, x : x + w]
    for level, query in queries.items():
        for name, kinds in RESCANS.items():
            sample = system.encode_region(rescan(query, np.random.default_rng(seed), kinds))
            found[f"{level} {name}"] = [sample.vector if sample else nothing]
    return found


def mean_precision(
    pages: Sequence[Vectors], writers: Sequence[str], queries: str, gallery: str, without: Iterable[str]
) -> float:
    numbers = np.unique(writers, return_inverse=True)[1]

    def samples(kind: str) -> Samples:
        found = [(n, v) for n, page in enumerate(pages) if writers[n] not in without for v in page.get(kind, ())]
        of = np.array([n for n, _ in found])
        return Samples(np.stack([vector for _, vector in found]), numbers[of], of, of)

    return round(100 * retrieve(samples(queries), samples(gallery), ("same page",))["same page"].map.value, 1)


@click.command()
@click.argument("sources", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--page-queries", default=40, show_default=True, help="How many whole pages are rescanned.")
@click.option(
    "--size-network",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    default=size.NETWORK,
    help="The size.onnx that `benchmarks.size_weights` wrote, in place of the packaged one.",
)
@options.hands
def main(sources: Path, page_queries: int, size_network: Path, **flags: Any) -> None:
    """SOURCES holds a checkout of each repository that the index names, as OWNER/NAME."""
    size.NETWORK = size_network
    settings = load_settings(**flags)
    pipeline = Pipeline(Plugins(), settings)
    system = pipeline.hands
    index = [row for row in rows(DATA / "hands" / "index.jsonl") if row["split"] == "dev"]
    writers = [row["writer"] for row in index]
    answerable = [n for n, writer in enumerate(writers) if Counter(writers)[writer] > 1]
    whole = random.Random(0).sample(answerable, page_queries)

    def encode_row(n: int) -> Vectors:
        path = sources / index[n]["source_repo"] / index[n]["repo_path"]
        return encode(pipeline, path, n, line_query=n in answerable, page_query=n in whole)

    with threadpool_limits(1), ThreadPoolExecutor(settings.workers) as pool:
        pages = list(pool.map(encode_row, range(len(index))))
    print(f"{system.name} {system.model}: mAP on {len(index)} original scans, own page ignored")
    protocols = (("page", "page"), ("line", "line"), ("line", "page"))
    long = (("long line", "long line"), ("long line", "page"))
    print_table(
        ["writers", "page", "line", "line against pages", "long line", "long line against pages"],
        [
            [label, *(mean_precision(pages, writers, *protocol, without) for protocol in protocols + long)]
            for label, without in LEFT_OUT.items()
        ],
    )
    print(f"Rescanned, among all writers: {page_queries} pages and {sum('line none' in page for page in pages)} lines")
    for label, without in LEFT_OUT.items():
        print_table(
            [label, "page", "line", "line against pages"],
            [
                [name, *(mean_precision(pages, writers, f"{level} {name}", kind, without) for level, kind in protocols)]
                for name in RESCANS
            ],
        )


if __name__ == "__main__":
    main()
