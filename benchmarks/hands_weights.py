"""Train the default hand model afresh, on the packaged one's pages. Repeat it to resume."""

import json
from pathlib import Path

import click

from iiifwr.corpus.writers import WriterPage, read_writers
from iiifwr.training.folders import claim_folder
from iiifwr.training.loop import Plan, remove_checkpoints
from iiifwr_hands.training import conv
from tests.shared_data import DATA

SET_ASIDE = Path(__file__).parent / "search" / "set_aside.json"
"""Writers on whom the strengths of matches are calibrated, and whom no network may therefore see."""


def training_pages() -> list[WriterPage]:
    set_aside = json.loads(SET_ASIDE.read_text(encoding="utf-8"))
    return [page for page in read_writers(DATA / "hands") if page.split == "train" and page.writer not in set_aside]


@click.command(help=__doc__)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--steps", default=14_000, show_default=True)
def main(out: Path, steps: int) -> None:
    claim_folder(out, {"networks": "hands", "steps": steps})
    conv.fit_model(training_pages(), out, Plan(steps=steps, report=click.echo))
    remove_checkpoints(out)


if __name__ == "__main__":
    main()
