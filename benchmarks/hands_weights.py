"""Train the default hand model and the script-size network afresh, as the packaged ones were. Repeat it to resume."""

import json
from dataclasses import replace
from pathlib import Path

import click

from iiifwr.corpus.writers import WriterPage, read_writers
from iiifwr.training.folders import claim_folder
from iiifwr.training.loop import Plan, remove_checkpoints
from iiifwr_hands.training import conv, script_size
from tests.shared_data import DATA

SET_ASIDE = Path(__file__).parent / "search" / "set_aside.json"
"""Writers on whom the strengths of matches are calibrated, and whom no network may therefore see."""


def training_pages() -> list[WriterPage]:
    set_aside = json.loads(SET_ASIDE.read_text(encoding="utf-8"))
    return [page for page in read_writers(DATA / "hands") if page.split == "train" and page.writer not in set_aside]


@click.command(help=__doc__)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--steps", default=14_000, show_default=True, help="For the hand model; twice as many for the size.")
def main(out: Path, steps: int) -> None:
    claim_folder(out, {"networks": "hands", "steps": steps})
    pages, plan = training_pages(), Plan(steps=steps, report=click.echo)
    conv.fit_model(pages, out, plan)
    crops, network = conv.crops_of(pages, plan.torch_device()), script_size.SizeNetwork()
    script_size.fit_size_network(network, crops, replace(plan, steps=2 * steps), out / "size.checkpoint")
    script_size.write_size_network(network, crops.draw(conv.CALIBRATION_CROPS, *conv.LINE)[0], out / "size.onnx")
    remove_checkpoints(out)


if __name__ == "__main__":
    main()
