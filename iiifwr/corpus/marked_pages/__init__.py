"""Pages labelled as marked or clean, from any of the forms that people keep them in."""

from collections.abc import Collection
from pathlib import Path

from iiifwr.corpus.marked_pages.coco import coco_files, read_coco
from iiifwr.corpus.marked_pages.index import read_index
from iiifwr.corpus.marked_pages.yolo import read_yolo
from iiifwr.errors import IiifwrError
from iiifwr.images import WORKSPACE_FILE
from iiifwr.plugin.training import LabelledPage

_INDEX = "index.jsonl"


def read_labelled_pages(
    source: Path, *, classes: Collection[str] = (), scratch: Path | None = None, guessed_boxes: bool = False
) -> list[LabelledPage]:
    """Read an index, COCO or YOLO labels, or a workspace's verdicts.

    `classes` names those that are handwriting, where the labels have several. A workspace's images are saved in
    `scratch`; with `guessed_boxes`, the detector's marks on a confirmed page count as its boxes.
    """
    if not source.exists():
        raise IiifwrError(f"{source} does not exist. Name an index, a COCO file, a YOLO folder or a workspace.")
    suffix = source.suffix.lower()
    if (source / WORKSPACE_FILE).is_file():
        from iiifwr.corpus.marked_pages.verdicts import read_verdicts

        pages = read_verdicts(source, scratch or source / "labelled", guessed_boxes)
    elif suffix == ".jsonl" or (source / _INDEX).is_file():
        pages = read_index(source if source.is_file() else source / _INDEX)
    elif files := coco_files(source):
        pages = read_coco(files, classes)
    elif source.is_dir() or suffix in (".yaml", ".yml"):
        pages = read_yolo(source if source.is_dir() else source.parent, classes)
    else:
        raise IiifwrError(
            f"{source} is not a set of labels. Name a .jsonl index, COCO .json, a YOLO folder or a workspace."
        )
    if not pages:
        raise IiifwrError(f"{source} labels no pages. Label some, or give verdicts on some if it is a workspace.")
    return pages
