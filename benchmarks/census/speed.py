"""How fast the census and review answer in a large generated workspace, with a book changed before every call."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from benchmarks.census.generated import generate
from iiifwr import Workspace
from iiifwr.cli.output import print_table
from iiifwr.store.standing import touch

CALLS, VERDICTS_BEFORE = 40, 300


def timed(call: Callable[[], object], before: Callable[[], object], calls: int = CALLS) -> tuple[float, ...]:
    """Milliseconds: the median and the 95th percentile by the clock, and the median of processor time."""
    clock, processor = [], []
    for _ in range(calls):
        before()
        began = time.perf_counter(), time.process_time()
        call()
        clock.append(time.perf_counter() - began[0])
        processor.append(time.process_time() - began[1])
    return tuple(round(1000 * float(each), 1) for each in (*np.quantile(clock, [0.5, 0.95]), np.median(processor)))


def measure(workspace: Workspace) -> dict[str, tuple[float, ...]]:
    random, census, review = np.random.default_rng(0), workspace.census, workspace.review
    keys = [book.key for book in workspace.books.all() if book.kind == "print"]

    def some_book() -> str:
        return keys[random.integers(len(keys))]

    def change_a_book() -> None:
        touch(workspace.db, some_book())

    def judge(page_id: int) -> None:
        workspace.work.judge(page_id, "yes" if random.random() < workspace.books.page(page_id).score else "no")

    def verdict_to_next_page(queue: Callable[..., object]) -> Callable[[], object]:
        shown = queue(limit=3).pages

        def step() -> None:
            judge(shown[0].id)
            shown[:] = queue(limit=3).pages

        return step

    times = {"first census of a process": timed(lambda: census.report(limit=50), change_a_book, 1)}
    times["drawing a spot check"] = timed(review.new_spot_check, change_a_book, 1)
    for page in review.queue(limit=VERDICTS_BEFORE).pages + review.spot_check(limit=100).pages:
        judge(page.id)
    longest = max((book for book in census.books() if book.kind == "print"), key=lambda book: book.pages).key
    calls = {
        "census, 50 books": lambda: census.report(limit=50),
        "census, published, by label": lambda: census.report(limit=50, sort="label", published_only=True),
        "census, by label": lambda: census.report(limit=50, sort="label"),
        "census, filtered": lambda: census.report(limit=50, query="lyon"),
        "census, by decade": lambda: census.report(limit=50, group_by="decade"),
        "fields to group by": census.fields,
        "a book, 50 ranked pages": lambda: (census.book(key := some_book()), review.ranked(key, limit=50)),
        "the collection, 50 ranked pages": lambda: review.ranked(limit=50),
        "verdict to next page, longest book": verdict_to_next_page(lambda limit: review.queue(longest, limit=limit)),
        "verdict to next page, collection": verdict_to_next_page(review.queue),
        "verdict to next page, spot check": verdict_to_next_page(review.spot_check),
    }
    return times | {name: timed(call, change_a_book) for name, call in calls.items()}


@click.command(help=__doc__)
@click.option("--pages", default=1_000_000, show_default=True)
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Generate it here, or use it again.")
def main(pages: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch, "workspace")
        if not folder.exists():
            generate(folder, pages)
        with Workspace(folder) as workspace:
            times, total = measure(workspace), workspace.census.report(limit=0)
    click.echo(f"{total.printed.pages + total.manuscripts.pages:,} generated pages in {total.total:,} books")
    print_table(("Call", "Median ms", "95% ms", "Processor ms"), [(name, *each) for name, each in times.items()])


if __name__ == "__main__":
    main()
