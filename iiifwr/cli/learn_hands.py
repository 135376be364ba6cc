"""`iiifwr train hands` and `iiifwr evaluate hands`."""

from __future__ import annotations

import shlex
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iiifwr.cli import options
from iiifwr.cli.output import plain, print_json, print_table, warn
from iiifwr.errors import IiifwrError

if TYPE_CHECKING:
    from iiifwr.corpus.writers import WriterPage

_DEFAULT_MINUTES = 10
_SETS = """SET is a CSV or XLSX table with the columns image and writer (and optionally document, layout and split),
a folder per writer, a workspace with named hands, an index.jsonl, or the folder of CVL or IAM."""

_source = click.argument("source", metavar="SET", type=click.Path(exists=True, path_type=Path))
_folder = click.Path(file_okay=False, path_type=Path)


@click.command("hands", epilog=_SETS)
@_source
@click.option("--out", required=True, type=_folder, help="A new folder for the model.")
@click.option("--hands", metavar="EXTRACTOR-ENCODER", help="The system to train; `iiifwr plugins` lists the parts.")
@click.option("--steps", type=click.IntRange(1), help="Train for so many steps, which repeats exactly.")
@click.option(
    "--minutes", type=click.FloatRange(0, min_open=True), help=f"Train for so long.  [default: {_DEFAULT_MINUTES}]"
)
@click.option(
    "--hold-out",
    type=click.FloatRange(0, 1, max_open=True),
    default=0,
    help="The share of writers to keep back for `evaluate hands`.",
)
@click.option("--from-scratch", is_flag=True, help="Do not start the extractor from its packaged weights.")
@click.option("--only-calibrate", is_flag=True, help="Train nothing: copy the model, and fit its strengths to the set.")
@click.option(
    "--hands-model", type=click.Path(exists=True, path_type=Path), help="With --only-calibrate: your own model."
)
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True, help="Fixes what is random.")
@options.device
def train(
    source: Path,
    out: Path,
    steps: int | None,
    minutes: float | None,
    hold_out: float,
    from_scratch: bool,
    only_calibrate: bool,
    seed: int,
    **flags: Any,
) -> None:
    """Train a hand system on pages whose writers are known.

    It starts from the packaged weights, and keeps some writers back to calibrate the strengths of matches. After an
    interruption, the same command goes on from where it was.
    """
    from iiifwr.analyse.calibrations import read_calibration
    from iiifwr.corpus.writers.splits import for_training
    from iiifwr.plugin import ModelChoice
    from iiifwr.plugin.registry import Plugins
    from iiifwr.settings import load_settings

    try:
        from iiifwr.training.hands.calibration import FEWEST_WRITERS
        from iiifwr.training.hands.systems import calibrate_hands, train_hands
        from iiifwr.training.loop import Plan, TrainingProgress
    except ModuleNotFoundError as error:
        raise IiifwrError(f"Training needs {error.name}. Install it with: pip install 'iiifwr[train]'") from None

    def report(progress: TrainingProgress) -> None:
        warn(f"{progress.done:.0%}: step {progress.step:,}, loss {progress.loss:.4f}")

    settings = load_settings(**flags)
    if only_calibrate:
        choice = ModelChoice(settings.hands_model, settings.device)
        system = calibrate_hands(Plugins(), settings.hands, choice, _read(source), out)
    elif flags["hands_model"]:
        raise IiifwrError("Training starts from packaged weights. Leave --hands-model out, or add --only-calibrate.")
    else:
        pages = for_training(_read(source), hold_out, seed)
        seconds = 60 * (minutes or _DEFAULT_MINUTES) if minutes or not steps else None
        warn(f"Training {settings.hands} on {len(pages):,} pages by {len({page.writer for page in pages}):,} writers.")
        plan = Plan(steps, seconds, seed, settings.device, report)
        system = train_hands(Plugins(), settings.hands, pages, out, plan, from_scratch=from_scratch)
    if not read_calibration(out, system.model):
        warn(
            f"Its matches will have an order and no strengths. A calibration needs {2 * FEWEST_WRITERS} writers, "
            f"{FEWEST_WRITERS} of them with two pages."
        )
    click.echo(plain(f"Wrote the model. Use it with: --hands {system.name} --hands-model {shlex.quote(str(out))}"))


@click.command("hands", epilog=_SETS)
@_source
@click.option("--out", type=_folder, default="evaluation", show_default=True, help="For hands.json and hands.html.")
@click.option(
    "--hands",
    "names",
    metavar="EXTRACTOR-ENCODER[=MODEL]",
    multiple=True,
    help="A system to evaluate, optionally with your own model's folder. Repeat it to compare several.",
)
@click.option(
    "--hands-model", type=click.Path(exists=True, path_type=Path), help="Your own model, for a single system."
)
@click.option("--lines", type=click.IntRange(1), help="Use only the first so many lines of each page.")
@click.option("--short-lines", is_flag=True, help="Keep lines of under about three words, as the paper does.")
@options.device
@options.as_json
def evaluate(
    source: Path, out: Path, names: tuple[str, ...], lines: int | None, short_lines: bool, as_json: bool, **flags: Any
) -> None:
    """Measure how well hand systems find the same writer, in the five experiments of Peer et al.

    Writers in the set's training split, and those that a given model was trained on, are left out.
    """
    from iiifwr.analyse.hands import load_system
    from iiifwr.corpus.writers.splits import for_testing
    from iiifwr.evaluation.hands import experiments
    from iiifwr.evaluation.hands.report import headline, write_hands_report
    from iiifwr.evaluation.report import require_plots
    from iiifwr.plugin import ModelChoice
    from iiifwr.plugin.registry import Plugins
    from iiifwr.settings import load_settings

    require_plots()
    settings, plugins = load_settings(**flags), Plugins()
    chosen = _systems_named(names or (settings.hands,), settings.hands_model)
    systems = {
        label: load_system(plugins, name, ModelChoice(model, settings.device))
        for label, (name, model) in chosen.items()
    }
    pages = for_testing(_read(source), [model for _, model in chosen.values() if model])
    out.mkdir(parents=True, exist_ok=True)

    def measured(label: str) -> experiments.HandsEvaluation:
        with _progress_bar(label, len(pages)) as bar:
            outcomes = experiments.encode_pages(
                systems[label],
                pages,
                most_lines=lines,
                short_lines=short_lines,
                workers=settings.workers,
                page_done=lambda: bar.update(1),
            )
        return experiments.evaluate(systems[label], outcomes, label)

    found = [measured(label) for label in systems]
    report = write_hands_report(out, source.resolve().name, found)
    for name, cause in found[0].left_out.items():
        warn(f"{name} was left out: {cause}")
    if as_json:
        print_json(found)
    else:
        table = headline(found)
        print_table([table.caption, *table.headings[1:]], table.rows)
    warn(f"Wrote {report} and {report.with_suffix('.json')}.")


def _systems_named(names: tuple[str, ...], model: Path | None) -> dict[str, tuple[str, Path | None]]:
    """Each system's name and model, by its label in the report."""
    if model and len(names) > 1:
        raise IiifwrError("--hands-model fits only one system. Write each as --hands EXTRACTOR-ENCODER=FOLDER.")
    parts = {label: label.partition("=") for label in names}
    return {label: (name, Path(own).expanduser() if own else model) for label, (name, _, own) in parts.items()}


def _read(source: Path) -> list[WriterPage]:
    from iiifwr.corpus.writers import read_writers
    from iiifwr.store.database import FILE

    return options.opened(source).hands.labelled() if (source / FILE).is_file() else read_writers(source)


def _progress_bar(label: str, pages: int) -> AbstractContextManager[Any]:
    return click.progressbar(length=pages, label=plain(f"{label}: {pages:,} pages"), file=sys.stderr)
