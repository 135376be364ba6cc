"""The default hand system and the paper's three side by side: speed, and accuracy on the development writers."""

import random
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np
from pydantic import TypeAdapter
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from benchmarks.extractors import Remembering, Thinned
from benchmarks.mixed_writers import ALL_WRITERS, LEFT_OUT
from iiifwr.analyse.hands import HandSystem, load_system
from iiifwr.cli.output import print_table, warn
from iiifwr.corpus.writers import Scan, WriterPage, read_writers
from iiifwr.corpus.writers.cuttings import LEAST_INK, cut_page
from iiifwr.corpus.writers.splits import for_testing
from iiifwr.evaluation.hands.experiments import FEATURES, LEVELS, SHORT_QUERIES, HandsEvaluation, encode_pages, evaluate
from iiifwr.evaluation.hands.report import headline, write_hands_report
from iiifwr.evaluation.hands.vectors import FEATURES_PER_LINE
from iiifwr.harvest.layout import read_layout
from iiifwr.ink import STORED_PERIOD
from iiifwr.plugin import POINTS_PER_LINE, Box, Line, ModelChoice
from iiifwr.plugin.registry import Plugins
from iiifwr.runtime import content_hash
from iiifwr.settings import load_settings
from tests.shared_data import DATA, rows

SYSTEMS = ("conv-netvlad", "sift-vlad", "resnet20-vlad", "resnet20-netvlad")
LINES_A_PAGE = 16
CORES = 2
PAPERS_PAGE = 8
"""Lines, which makes the paper's 40,000 patches."""
LEAST_SECONDS = 3
REDUCED_SIDE = 3200
"""The index's `scale` counts from the original, or for a large one, from a copy with this long side."""
SAME_PLACE = 8
"""In pixels."""


def pages_per_second(system: HandSystem, pages: Sequence[WriterPage]) -> float:
    """From the files to page vectors, with a page on each core."""

    def encode(page: WriterPage) -> None:
        scan = page.load()
        system.encode_page(scan.image, scan.lines, levels=("page",))

    first = pages[0].load()
    x, y, width, height = first.lines[0].box.whole()
    system.encode_region(first.image[y : y + height, x : x + width // 4])  # loads what is loaded on first use
    began, done = time.perf_counter(), 0
    with threadpool_limits(1), ThreadPoolExecutor(CORES) as pool:
        while (seconds := time.perf_counter() - began) < LEAST_SECONDS:
            done += len(list(pool.map(encode, pages)))
    return done / seconds


def compare_speed(plugins: Plugins) -> None:
    lines = {row["path"]: len(row.get("lines") or ()) for row in rows(DATA / "pages" / "index.jsonl")}
    page = min(for_testing(read_writers(DATA / "pages")), key=lambda page: abs(lines[page.name] - PAPERS_PAGE))
    scan = page.load()
    rates = [
        pages_per_second(load_system(plugins, name, ModelChoice(device="cpu")), [page] * CORES) for name in SYSTEMS
    ]
    height, width = scan.image.shape[:2]
    print(f"Speed on {CORES} cores, file to vector: {page.name}, {width} × {height} px, {len(scan.lines)} lines")
    print_table(
        ["", *SYSTEMS],
        [
            ["pages a second", *(f"{rate:.3g}" for rate in rates)],
            [f"times {SYSTEMS[-1]}", *(f"{rate / rates[-1]:.0f}" for rate in rates)],
        ],
    )


def texts_by_place(lines: Sequence[Line], known: Sequence[Line], scale: float) -> list[str]:
    """For each line, the text of the known line that lies in its place once scaled and shifted, if one does."""
    ours = np.array([line.box for line in lines])
    theirs = np.array([Box(*np.min(line.polygon, axis=0), *np.ptp(line.polygon, axis=0)) for line in known]) * scale
    of_same_size = cdist(ours[:, 2:], theirs[:, 2:]).argmin(1)
    distances = cdist(ours, theirs + np.median(ours - theirs[of_same_size], axis=0) * (1, 1, 0, 0))
    return [known[row.argmin()].text if row.min() <= SAME_PLACE else "" for row in distances]


def with_texts(pages: Sequence[WriterPage], sources: Path, plugins: Plugins) -> list[WriterPage]:
    """The index has no transcriptions, so they come from the layout files of its sources."""
    index = {row["path"]: row for row in rows(DATA / "hands" / "index.jsonl")}

    def load(page: WriterPage) -> Scan:
        row, scan = index[page.name], page.load()
        repository = sources / row["source_repo"]
        file = (repository / row["repo_path"]).with_suffix(".xml")
        if not file.is_file():
            (file,) = (path for path in repository.rglob("*.xml") if path.name == file.name)
        layout = read_layout(plugins, file.read_bytes())
        known = [line for line in layout.lines if line.polygon]
        scales = row["scale"], row["scale"] * REDUCED_SIDE / max(layout.width, layout.height)
        texts = min((texts_by_place(scan.lines, known, scale) for scale in scales), key=lambda found: found.count(""))
        return replace(scan, lines=tuple(replace(line, text=t) for line, t in zip(scan.lines, texts, strict=True)))

    return [replace(page, load=partial(load, page)) for page in pages]


def has_a_full_line(page: WriterPage) -> bool:
    return any(line.ink.sum() >= LEAST_INK * STORED_PERIOD**2 for line in cut_page(page, most_lines=1).lines)


def systems_at(plugins: Plugins, points: int, conv: Path | None, resnet20: Path | None) -> list[HandSystem]:
    others = [load_system(plugins, SYSTEMS[0], ModelChoice(conv)), load_system(plugins, SYSTEMS[1], ModelChoice())]
    slow = [load_system(plugins, name, ModelChoice(resnet20)) for name in SYSTEMS[2:]]
    shared = Remembering(Thinned(slow[0].extractor, points))
    return [*others, *(HandSystem(system.name, shared, system.encoder) for system in slow)]


def measured(system: HandSystem, pages: Sequence[WriterPage], folder: Path, setting: str) -> dict[str, HandsEvaluation]:
    """A system's figures for each choice of writers, kept in `folder` until its weights or the setting change."""
    kept = folder / f"{system.name}-{content_hash(recipe=system.model + setting)}.json"
    records = TypeAdapter(dict[str, HandsEvaluation])
    if kept.is_file():
        warn(f"{system.name}: read from {kept}")
        return records.validate_json(kept.read_bytes())
    with click.progressbar(length=len(pages), label=system.name, file=sys.stderr) as bar:
        workers = load_settings().workers
        encoded = encode_pages(system, pages, most_lines=LINES_A_PAGE, workers=workers, page_done=lambda: bar.update(1))
    found = {
        heading: evaluate(system, [(page, vectors) for page, vectors in encoded if page.writer not in without])
        for heading, without in LEFT_OUT.items()
    }
    kept.write_bytes(records.dump_json(found))
    return found


def print_accuracy(heading: str, evaluations: Sequence[HandsEvaluation], points: int) -> None:
    print(f"\n{heading}:", ", ".join(f"{count:,} {what}" for what, count in evaluations[0].counts.items()))
    table = headline(evaluations)
    alike = [each.cases(FEATURES, "same page")[str(points)].map.percent() for each in evaluations]
    print_table(
        [table.caption, *table.headings[1:]], [*table.rows, [f"line, other pages, all at {points} features", *alike]]
    )


def compare_errors(default: HandsEvaluation, papers: Sequence[HandsEvaluation]) -> None:
    table = []
    for label, experiment, case in (
        ("page", LEVELS, "page"),
        ("line, other pages", LEVELS, "line"),
        ("line against pages", SHORT_QUERIES, "line"),
    ):
        error = {each.system: 1 - each.cases(experiment, "same page")[case].map.value for each in (default, *papers)}
        best = min((each.system for each in papers), key=error.__getitem__)
        table.append([label, best, f"{error[default.system] / error[best]:.2f}" if error[best] else None])
    print_table(["query", "the paper's best", "the default's error (1 - mAP) over its"], table)


@click.command(help=__doc__)
@click.option("--speed-only", is_flag=True, help="Take under a minute.")
@click.option("--only", type=click.Choice(SYSTEMS), multiple=True, help="Measure this system's accuracy alone.")
@click.option(
    "--points",
    type=click.Choice(FEATURES_PER_LINE),
    default=1000,
    show_default=True,
    help="Of each line, for the accuracy of the ResNet20 systems. On two cores each 1,000 take twenty minutes.",
)
@click.option("--writers", type=click.IntRange(2), help="Only so many of the writers who have several pages.")
@click.option("--sources", type=Path, help="Clones of the source repositories, as OWNER/NAME, for word retrieval.")
@click.option("--conv", type=Path, help="What `benchmarks.hands_weights` wrote, in place of the packaged hand model.")
@click.option("--resnet20", type=Path, help="What `benchmarks.paper_weights` wrote, in place of the packaged weights.")
@click.option("--out", type=Path, default="evaluation", show_default=True, help="For the figures and the report.")
def main(
    speed_only: bool,
    only: tuple[str, ...],
    points: int,
    writers: int | None,
    sources: Path | None,
    conv: Path | None,
    resnet20: Path | None,
    out: Path,
) -> None:
    plugins = Plugins()
    if speed_only or not only:
        compare_speed(plugins)
    if speed_only:
        return
    pages = for_testing(read_writers(DATA / "hands"))
    if writers:
        several = [name for name, count in Counter(page.writer for page in pages).items() if count > 1]
        chosen = random.Random(0).sample(several, min(writers, len(several)))
        pages = [page for page in pages if page.writer in chosen]
    pages = list(filter(has_a_full_line, pages))
    if sources:
        pages = with_texts(pages, sources, plugins)
    out.mkdir(parents=True, exist_ok=True)
    setting = f"{writers} {bool(sources)} {LEFT_OUT}"
    systems = [system for system in systems_at(plugins, points, conv, resnet20) if system.name in (only or SYSTEMS)]
    figures = [measured(system, pages, out, setting) for system in systems]

    for heading in LEFT_OUT:
        print_accuracy(heading, [each[heading] for each in figures], points)
    print(f"ResNet20 has {points} points a line, and SIFT the paper's {POINTS_PER_LINE}.\n")
    evaluations = [each[ALL_WRITERS] for each in figures]
    if not only:
        compare_errors(evaluations[0], evaluations[1:])
    warn(f"Wrote {write_hands_report(out, 'Development writers', evaluations)}.")


if __name__ == "__main__":
    main()
