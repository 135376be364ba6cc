"""`iiifwr detect`: marks in single images, with no workspace."""

from pathlib import Path
from typing import Any

import click

from iiifwr.cli import options
from iiifwr.cli.output import print_json, print_table, warn
from iiifwr.errors import IiifwrError


@click.command()
@click.argument("images", nargs=-1, required=True, type=click.Path())
@click.option("--all", "every", is_flag=True, help="List the candidates below the threshold too.")
@options.detector
@options.device
@options.as_json
def detect(images: tuple[str, ...], every: bool, as_json: bool, **flags: Any) -> None:
    """Find handwriting in images, or in folders of them.

    Boxes are x, y, width and height in the image's pixels. An image that cannot be read is named, the others are
    still done, and the exit status is 1.
    """
    from iiifwr.analyse.files import detect_files
    from iiifwr.analyse.page import load_detector
    from iiifwr.images import image_files
    from iiifwr.plugin.registry import Plugins
    from iiifwr.settings import load_settings

    settings = load_settings(**flags)
    names = []
    for name in images:
        found = [str(path) for path in image_files(Path(name))] if Path(name).is_dir() else [name]
        if not found:
            raise IiifwrError(f"{name} holds no images. Name image files, or a folder that has some.")
        names += found
    detector = load_detector(Plugins(), settings)
    least = 0 if every else settings.threshold or detector.threshold
    rows, failed = [], False
    for name, result in zip(names, detect_files(detector, map(Path, names), settings.workers), strict=True):
        if isinstance(result, IiifwrError):
            warn(result)
            failed = True
            continue
        marks = [mark for mark in result.marks if mark.score >= least]
        if as_json:
            listed = [{"box": mark.box.whole(), "score": mark.score} for mark in marks]
            print_json({"image": name, "score": result.score, "marks": listed})
        else:
            rows.append((name, round(result.score, 3), len(marks), "  ".join(mark.box.xywh for mark in marks)))
    if rows:
        print_table(("Image", "Score", "Marks", "Boxes"), rows)
    if failed:
        raise click.exceptions.Exit(1)


COMMANDS = [detect]
