"""Vectors at a byte for each number: small and quick enough to compare a query with every one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.plugin.hooks import ModelChoice
from iiifwr.runtime import open_network

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

PRODUCTS = Path(__file__).with_name("products.onnx")
"""One MatMulInteger. NumPy has no quick product of bytes, and takes four times as long."""
DEVIATIONS = 6
"""Of a similarity's rounding error. That is over four of the difference between two."""
_LARGEST = 127
_LARGEST_IN_A_QUERY = 63
"""Processors without VNNI add two products in 16 bits, which a larger number would overflow."""
_LEAST_WIDTH = 4096
"""New vectors join the last block while it has fewer, so that adding a few copies little."""

Vector = NDArray[np.float32]


def widen(packed: NDArray[np.float16]) -> Vector:
    """As float32. OpenCV 5 uses the processor's instruction for it, and NumPy does not. Intel Macs have OpenCV 4."""
    if not packed.size or cv2.__version__.startswith("4."):
        return packed.astype(np.float32)
    return np.asarray(cv2.add(packed, 0, dtype=cv2.CV_32F), np.float32)


@dataclass(frozen=True)
class Codes:
    """Each vector is whole numbers times its own step."""

    blocks: Sequence[NDArray[np.int8]]
    """A column for each vector, which is the one layout that the runtime multiplies without copying it."""
    steps: Vector
    sums: NDArray[np.int32]
    """Of each vector's whole numbers."""

    @classmethod
    def of(cls, packed: NDArray[np.float16]) -> Codes:
        numbers, steps = _rounded(widen(packed), _LARGEST)
        return cls([np.ascontiguousarray(numbers.astype(np.int8).T)], steps, numbers.sum(axis=1).astype(np.int32))

    def followed_by(self, added: Codes) -> Codes:
        *blocks, last = self.blocks
        blocks += [np.hstack([last, *added.blocks])] if last.shape[1] < _LEAST_WIDTH else [last, *added.blocks]
        return Codes(blocks, np.append(self.steps, added.steps), np.append(self.sums, added.sums))

    def take(self, rows: NDArray[np.intp]) -> Codes:
        """In one block. The rows must be in order."""
        edges = np.cumsum([0, *(block.shape[1] for block in self.blocks)])
        parts = zip(self.blocks, edges[:-1], np.split(rows, np.searchsorted(rows, edges[1:-1])), strict=True)
        block = np.hstack([block.take(own - start, axis=1) for block, start, own in parts])
        return Codes([block], self.steps[rows], self.sums[rows])

    def vectors(self) -> Vector:
        """As near as the codes tell."""
        return np.asarray(cv2.transpose(np.hstack(self.blocks)), np.float32) * self.steps[:, None]

    def similarities(self, query: Vector) -> Vector:
        """Two that differ by more than `margin` are in the order of the vectors' own."""
        numbers, step = _rounded(query[None], _LARGEST_IN_A_QUERY)
        unsigned = (numbers + _LARGEST_IN_A_QUERY).astype(np.uint8)
        found = [_products().run(None, {"query": unsigned, "codes": block})[0][0] for block in self.blocks]
        products = np.concatenate(found) - _LARGEST_IN_A_QUERY * self.sums
        return np.asarray(products.astype(np.float32) * (self.steps * step))

    def margin(self, query: Vector) -> float:
        """For vectors of length 1. Rounding to a step adds a twelfth of its square to the variance."""
        return DEVIATIONS * float(np.hypot(self.steps.max(), np.abs(query).max() / _LARGEST_IN_A_QUERY) / 12**0.5)


def _rounded(vectors: Vector, largest: int) -> tuple[Vector, Vector]:
    """Whole numbers, and each vector's step."""
    steps = np.abs(vectors).max(axis=1).astype(np.float32) / np.float32(largest)
    return np.rint(vectors / np.where(steps > 0, steps, np.float32(1))[:, None]), steps


@cache
def _products() -> InferenceSession:
    return open_network(PRODUCTS, ModelChoice(device="cpu"))
