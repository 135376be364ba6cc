"""Train ResNet20 and its two encoders afresh, as the packaged ones were. Repeat the command to resume it."""

from functools import cache, partial
from pathlib import Path

import click

from benchmarks.extractors import Remembering
from benchmarks.hands_weights import training_pages
from iiifwr.plugin import ModelChoice
from iiifwr.plugin.training import HandTraining, Plan
from iiifwr.training.folders import claim_folder
from iiifwr.training.hands.systems import training_lines
from iiifwr.training.loop import remove_checkpoints
from iiifwr_paper.resnet20 import ResNet20
from iiifwr_paper.training.resnet20 import train_resnet20
from iiifwr_paper.training.vlad import write_vlad


@click.command(help=__doc__)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--steps", default=6_600, show_default=True)
def main(out: Path, steps: int) -> None:
    claim_folder(out, {"networks": "paper", "steps": steps})
    pages, plan = training_pages(), Plan(steps=steps, report=click.echo)
    lines = cache(partial(training_lines, pages, plan.seed))
    load = cache(lambda: Remembering(ResNet20(ModelChoice(out))))  # both whitenings use the same features
    training = HandTraining(pages, lines, out, None, plan, "netvlad", load, {})
    train_resnet20(training)
    write_vlad(load(), training)
    remove_checkpoints(out)


if __name__ == "__main__":
    main()
