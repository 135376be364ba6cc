"""Train the script-size network afresh, on the packaged one's pages. Repeat it to resume."""

from pathlib import Path

import click
import torch

from benchmarks.hands_weights import training_pages
from iiifwr.training.folders import claim_folder
from iiifwr.training.loop import Plan, remove_checkpoints
from iiifwr_hands.training import conv, script_size


@click.command(help=__doc__)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--steps", default=28_000, show_default=True)
def main(out: Path, steps: int) -> None:
    claim_folder(out, {"networks": "size", "steps": steps})
    plan = Plan(steps=steps, report=click.echo)
    crops = conv.crops_of(training_pages(), plan.torch_device())
    torch.manual_seed(plan.seed)
    network = script_size.SizeNetwork()
    script_size.fit_size_network(network, crops, plan, out / "size.checkpoint")
    script_size.write_size_network(network, crops.draw(conv.CALIBRATION_CROPS, *conv.LINE)[0], out / "size.onnx")
    remove_checkpoints(out)


if __name__ == "__main__":
    main()
