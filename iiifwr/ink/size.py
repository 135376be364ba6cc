"""How large a script is: roughly by counting strokes, and then closely by a small network.

A count depends on the text and on the scan, by a quarter for one word. The network has learned to see past both.
"""

import math
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.ink.paper import Pixels, resized
from iiifwr.plugin.hooks import ModelChoice
from iiifwr.runtime import open_network

NETWORK = Path(__file__).with_name("size.onnx")
WORKING_PERIOD = 15
CELL = 16
TILE_HEIGHT, TILE_WIDTH = 96, 192
MOST_TILES = 16
SETTLED = 0.12
"""As a logarithm. The network understates a greater error, so it is asked again."""
MOST_ROUNDS = 3
NEIGHBOURHOOD = (7, 5)
"""In cells: about a word."""
AGREEMENT = 0.2

LEAST_GAPS = 20
ENOUGH_PIXELS = 400_000
TYPICAL = (0.2, 0.7)
"""Shorter gaps lie within a ragged stroke, and longer ones between words."""


def stroke_period(ink: Pixels) -> float | None:
    """The typical distance from one stroke to the next along a row of two-tone ink. None without enough strokes."""
    rows = ink[:: 1 + ink.size // ENOUGH_PIXELS]
    row, column = np.divmod(np.flatnonzero(rows[:, 1:] > rows[:, :-1]), max(ink.shape[1] - 1, 1))
    logs = np.sort(np.log(np.diff(column)[np.diff(row) == 0]))
    if len(logs) < LEAST_GAPS:
        return None
    first, last = (round(share * len(logs)) for share in TYPICAL)
    return float(np.exp(logs[first:last].mean()))


def measure_period(ink: Pixels) -> float:
    """The period of ink from 0 to 255 that is within a factor of about three of `WORKING_PERIOD`."""
    sample, error = _sample(ink), 0.0
    for _ in range(MOST_ROUNDS):
        shown = resized(sample, math.exp(-error)) if error else sample
        padded = np.pad(shown, [(CELL // 2, CELL // 2 + -side % CELL) for side in shown.shape])
        correction = _consensus(*_network().run(None, {"ink": padded}))
        error += correction
        if abs(correction) < SETTLED:
            break
    return WORKING_PERIOD * math.exp(error)


def _consensus(sizes: NDArray[np.float32], weights: NDArray[np.float32]) -> float:
    """The mean over the cells that agree with most others. Headings, small print and speckle are outvoted."""
    if not weights.any():
        return 0
    support = cv2.blur(weights, NEIGHBOURHOOD)
    local = (cv2.blur(sizes * weights, NEIGHBOURHOOD) / np.maximum(support, 1e-9)).ravel()
    order = np.argsort(local)
    votes = np.cumsum(weights.ravel()[order])
    middle = local[order[np.searchsorted(votes, votes[-1] / 2)]]
    agreement = np.exp(-0.5 * ((local - middle) / AGREEMENT) ** 2)
    return float(np.average(local, weights=weights.ravel() * agreement))


@cache
def _network() -> Any:
    return open_network(NETWORK, ModelChoice(device="cpu"))


def _sample(ink: Pixels) -> Pixels:
    """All of a small image, and of a large one a row of tiles spread evenly over its writing."""
    if ink.size <= MOST_TILES * TILE_HEIGHT * TILE_WIDTH:
        return ink
    height, width = min(TILE_HEIGHT, ink.shape[0]), min(TILE_WIDTH, ink.shape[1])
    rows, columns = ink.shape[0] // height, ink.shape[1] // width
    tiles = ink[: rows * height, : columns * width].reshape(rows, height, columns, width).swapaxes(1, 2)
    # Writing is told from blots and borders by how often its rows change between ink and paper.
    some = tiles[:, :, ::8].astype(np.int16)
    strokes = np.cumsum(np.sqrt(np.abs(np.diff(some)).sum((2, 3))))
    chosen = np.unique(np.searchsorted(strokes, (np.arange(MOST_TILES) + 0.5) / MOST_TILES * strokes[-1]))
    return np.hstack(list(tiles[np.divmod(chosen, columns)]))
