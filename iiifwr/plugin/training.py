"""What a detector's trainer takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from iiifwr.geometry import Box


@dataclass(frozen=True)
class LabelledPage:
    """An image file that is known to hold handwriting, or known not to. Places are fractions of its sides."""

    path: Path
    book: str
    marked: bool
    boxes: tuple[Box, ...] | None
    """Every mark on the page; None when it is marked but nobody said where."""
    split: str = "train"
    """`train` is learnt from, `calibration` stops training and sets scores, `dev` is only reported on."""
    kind: str = "print"
    """`print` or `manuscript`."""
    lines: tuple[tuple[tuple[float, float], ...], ...] = ()
    """A manuscript's lines, as polygons."""


@dataclass(frozen=True)
class Training:
    """One request to train a detector."""

    pages: Sequence[LabelledPage]
    """Of the `train` and `calibration` splits only. There may be no calibration pages."""
    folder: Path
    """For checkpoints and the result. The trainer resumes from a checkpoint that it finds here."""
    start: Path | None = None
    """Weights to begin with; None for the packaged ones."""
    device: str = "cpu"
    """`cpu` or `cuda`."""
    epochs: int | None = None
    """Passes over the pages in all, those before a resumption included; None for the trainer's own number."""
    seconds: float | None = None
    """Finish within about this time, with fewer epochs if need be."""
    seed: int = 0
    hands: Path | None = None
    """A set of handwriting images, for a trainer that composes pages of its own."""
    fonts: Path | None = None
    """A folder of typefaces, in which such a trainer sets print that looks like handwriting."""
    report: Callable[[str], None] = print
    """Takes a line of progress."""
