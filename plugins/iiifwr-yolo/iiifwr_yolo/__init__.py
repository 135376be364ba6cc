"""The paper's detector: YOLOv5 with one class, handwriting. Licensed AGPL-3.0, as ultralytics is."""

from collections.abc import Iterable
from pathlib import Path

import click

from iiifwr.plugin import Detector, ModelChoice, Offer, hookimpl
from iiifwr.plugin.training import Training
from iiifwr_yolo.offline import import_ultralytics


def _load(choice: ModelChoice) -> Detector:
    from iiifwr_yolo.detector import YoloDetector

    return YoloDetector(choice)


def _train(training: Training) -> Path:
    import_ultralytics()
    from iiifwr_yolo.training import train

    return train(training)


@click.command("convert-yolo")
@click.argument("checkpoint", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--trust", is_flag=True, help="You know where CHECKPOINT came from, and accept that it may run code.")
def convert(checkpoint: Path, out: Path, trust: bool) -> None:
    """Convert an ultralytics .pt file to ONNX, for --detector-model.

    A .pt file is a pickle: opening it runs whatever code its maker put in it.
    """
    if not trust:
        raise click.UsageError(f"{checkpoint} is a pickle, and opening it can run any code. Add --trust if you do.")
    if out.exists():
        raise click.UsageError(f"{out} exists already. Name a new file.")
    import_ultralytics()
    from iiifwr_yolo.weights import convert_checkpoint

    convert_checkpoint(checkpoint, out)
    click.echo(f"Use it with: --detector yolo --detector-model {out}")


@hookimpl
def register_detectors() -> Iterable[Offer[Detector]]:
    return [Offer("yolo", "YOLOv5s at 640 px, after Murel and Smith (AGPL-3.0).", _load, _train)]


@hookimpl
def register_commands() -> Iterable[click.Command]:
    return [convert]
