"""The last steps that most encoders share: from sums of residuals to unit vectors."""

import numpy as np
from numpy.typing import NDArray

_TINY = 1e-12


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row at length 1. A row of zeros stays so."""
    scaled: NDArray[np.float32] = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), _TINY)
    return scaled


def power_norm(sums: NDArray[np.float32]) -> NDArray[np.float32]:
    """The signed square root, which keeps a much repeated shape from ruling the vector, at length 1."""
    return unit(np.copysign(np.sqrt(np.abs(sums)), sums))


def whiten(sums: NDArray[np.float32], mean: NDArray[np.float32], axes: NDArray[np.float32]) -> NDArray[np.float32]:
    return unit((power_norm(sums) - mean) @ axes)
