"""Time iiifwr through the CLI, HTTP, Python and the browser, and print the worst gap to a target first.

PART is any of commands, printed, many, manuscripts, coordinator and large; all by default. It needs Linux, the
development install and the labelled pages.
"""

import tempfile
from pathlib import Path

import click

from benchmarks.targets import commands, coordinator, large, runs
from benchmarks.targets.figures import Figure, Inputs
from iiifwr.cli.output import print_table, warn
from tests.shared_data import DATA


def _row(figure: Figure) -> tuple[str, ...]:
    target = "" if figure.gap is None else f"≥ {figure.at_least:g}" if figure.at_least else f"≤ {figure.at_most:g}"
    verdict = "" if figure.gap is None else "met" if figure.gap <= 1 else f"missed × {figure.gap:.2f}"
    value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
    return figure.interface, figure.what, f"{value} {figure.unit}", target, verdict


@click.command(help=__doc__)
@click.argument("chosen", metavar="[PART]...", nargs=-1)
@click.option("--scans", type=click.Path(exists=True, path_type=Path), help="A folder of full-size printed pages.")
@click.option("--pages", default=1_000_000, show_default=True, help="The size of the large workspace.")
@click.option("--keep", type=click.Path(path_type=Path), help="Generate the large workspace here, or use it again.")
def main(chosen: tuple[str, ...], scans: Path | None, pages: int, keep: Path | None) -> None:
    parts = {
        "commands": commands.small_commands,
        "printed": runs.printed_books,
        "many": runs.many_pages,
        "manuscripts": runs.manuscripts,
        "coordinator": coordinator.coordinator,
        "large": large.large_workspace,
    }
    if unknown := set(chosen) - set(parts):
        raise click.UsageError(f"There is no part {unknown.pop()}. Choose from {', '.join(parts)}.")
    if not DATA.is_dir():
        raise click.ClickException(f"The labelled pages are not in {DATA}. Set IIIFWR_SHARED to their parent folder.")
    figures = []
    for name in chosen or parts:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in parts[name](Path(scratch), Inputs(scans, pages, keep)):
                warn("  ".join(_row(figure)))
                figures.append(figure)
    figures.sort(key=lambda figure: -1 if figure.gap is None else figure.gap, reverse=True)
    print_table(("Through", "What", "Measured", "Target", ""), map(_row, figures))


if __name__ == "__main__":
    main()
