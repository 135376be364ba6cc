"""What extractors and encoders take and give. A hand system is one of each.

A model is a folder: whatever its extractor needs, and `ENCODER.safetensors` for each encoder fitted to it.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from iiifwr.errors import IiifwrError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Features:
    """Local features, one a row."""

    points: NDArray[np.float32]
    """Where each was taken: x and y in the pixels of the ink."""
    vectors: NDArray[np.float32]
    assignments: NDArray[np.float32] | None = None
    """Each feature's weight in each cluster, from a network that learns these too. An encoder may ignore them."""

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_] | slice) -> Features:
        return Features(
            self.points[rows], self.vectors[rows], None if self.assignments is None else self.assignments[rows]
        )


class Extractor(Protocol):
    """Describes ink point by point. Several threads call one extractor at once."""

    model: str
    """Changes whenever the results would: a hash of the weights."""
    folder: Path
    """The model folder that it was loaded from. The encoder is loaded with this as `ModelChoice.path`."""
    period: float
    """The script size that it wants: pixels from one stroke to the next."""

    def extract(self, ink: NDArray[np.uint8], lines: float = 1) -> Features:
        """`ink` runs from 0 (paper) to 255 (ink), has any size and may touch the border.

        `lines` is how much writing it holds, for extractors that sample so many points a line; a word is 0.1.
        """
        ...


class Encoder(Protocol):
    """Turns any number of local features into one vector. Several threads call one encoder at once."""

    model: str
    size: int
    """The length of a finished vector."""

    def pool(self, features: Features) -> NDArray[np.float32]:
        """A flat sum. Sums add up: that of a page is the total of its lines', and no features give zeros."""
        ...

    def finish(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        """A unit vector for each row of sums."""
        ...


def model_file(folder: Path | None, name: str) -> Path:
    """A file of a model folder, or an error that says why the folder does not fit the chosen system."""
    if folder is None or not (folder / name).is_file():
        raise IiifwrError(
            f"The hand model {folder} has no {name}, so it does not fit this extractor and encoder. "
            "Give --hands-model a folder that `iiifwr train hands` wrote with the same --hands."
        )
    return folder / name
