"""The training API: what a trainer is given, and the tools that it may use. Those that need torch load on first use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from iiifwr.geometry import Box
from iiifwr.plugin.hands import HandTraining as HandTraining
from iiifwr.plugin.lazy import lazy_names
from iiifwr.plugin.marks import FORMS, Form, Role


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
    forms: tuple[Form, ...] = ()
    """One for each box, or none when all are writing."""
    roles: tuple[Role, ...] = ()
    """One for each box, or none when nobody said."""

    def boxes_with_forms(self) -> list[tuple[Box, Form]]:
        boxes = self.boxes or ()
        return list(zip(boxes, self.forms or FORMS[:1] * len(boxes), strict=True))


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


if TYPE_CHECKING:
    from iiifwr.corpus.marked_pages import read_labelled_pages as read_labelled_pages
    from iiifwr.corpus.writers.cuttings import Cutting as Cutting
    from iiifwr.records.writers import WriterPage as WriterPage
    from iiifwr.training.hands.vocabulary import fit_centres as fit_centres
    from iiifwr.training.hands.vocabulary import sample_features as sample_features
    from iiifwr.training.hands.vocabulary import write_encoder as write_encoder
    from iiifwr.training.loop import Plan as Plan
    from iiifwr.training.loop import TrainingProgress as TrainingProgress
    from iiifwr.training.loop import has_fast_16_bits as has_fast_16_bits
    from iiifwr.training.loop import remove_checkpoints as remove_checkpoints
    from iiifwr.training.loop import train as train
    from iiifwr.training.marks.compose import Composer as Composer
    from iiifwr.training.marks.crops import Batch as Batch
    from iiifwr.training.marks.crops import CropRing as CropRing
    from iiifwr.training.marks.crops import composing as composing
    from iiifwr.training.marks.leaves import read_leaf as read_leaf
    from iiifwr.training.marks.targets import Code as Code
    from iiifwr.training.marks.targets import Way as Way
    from iiifwr.training.muon import Muon as Muon
    from iiifwr.training.muon import suits_muon as suits_muon
    from iiifwr.training.quantise import write_quantised as write_quantised
else:
    __getattr__ = lazy_names(
        {
            "iiifwr.corpus.marked_pages": ["read_labelled_pages"],
            "iiifwr.corpus.writers.cuttings": ["Cutting"],
            "iiifwr.records.writers": ["WriterPage"],
            "iiifwr.training.hands.vocabulary": ["fit_centres", "sample_features", "write_encoder"],
            "iiifwr.training.loop": ["Plan", "TrainingProgress", "has_fast_16_bits", "remove_checkpoints", "train"],
            "iiifwr.training.marks.compose": ["Composer"],
            "iiifwr.training.marks.crops": ["Batch", "CropRing", "composing"],
            "iiifwr.training.marks.leaves": ["read_leaf"],
            "iiifwr.training.marks.targets": ["Code", "Way"],
            "iiifwr.training.muon": ["Muon", "suits_muon"],
            "iiifwr.training.quantise": ["write_quantised"],
        }
    )
