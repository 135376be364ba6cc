"""What a detector takes and gives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from iiifwr.geometry import Box

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Mark:
    """A region that may be handwriting, in the pixels of the image that the detector was given."""

    box: Box
    score: float


@dataclass(frozen=True)
class Detection:
    """One page's result. Scores run from 0 to 1, and the page's is that of its best mark when it has one."""

    score: float
    marks: tuple[Mark, ...]
    """Candidates, best first, also those below the threshold."""
    heat: NDArray[np.uint8] | None = None
    """Where handwriting is, 0 to 255, at any resolution, covering exactly the image."""
    features: NDArray[np.float32] | None = None
    """A unit vector for what made the page score as it did; verdicts re-rank pages by it."""


class Detector(Protocol):
    """Finds handwriting. Several threads call one detector at once."""

    model: str
    """Changes whenever the results would: a hash of the weights."""
    height: int
    """The page height in pixels that is worth fetching. Images of any size may arrive."""
    threshold: float
    """The score from which a mark counts as predicted."""

    def detect(self, image: NDArray[np.uint8]) -> Detection:
        """`image` is RGB, height × width × 3."""
        ...
