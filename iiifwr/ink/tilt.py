"""Which way the lines of writing run, and turning them level."""

import cv2
import numpy as np
from numpy.typing import NDArray

from iiifwr.ink.paper import Pixels, resized

CELLS_PER_PERIOD = 3
MOST_POINTS = 1500
ACROSS = np.arange(-30, 31)
"""Degrees clockwise from level."""
UPRIGHT = np.arange(78, 103)
SHORTEST_LINE = 36
"""In cells. The shape of a single word says little about its baseline."""
LEAST_GAIN, LEAST_UPRIGHT_GAIN = 1.1, 2.5
"""How much clearer the lines must be than as they lie. Upright lines are rare, and columns resemble them."""
LINE_BODY, LINE_SURROUND = 1.2, 5
"""In cells: the two blurs whose difference brings out lines."""


def find_tilt(ink: Pixels, period: float) -> int:
    """The angle of the lines in degrees clockwise, near 0 or near 90. It is 0 when the ink gives no clear answer."""
    coarse = resized(ink, CELLS_PER_PERIOD / period)
    places = np.flatnonzero(coarse > 64)
    if max(coarse.shape) < SHORTEST_LINE or len(places) < SHORTEST_LINE:
        return 0
    if len(places) > MOST_POINTS:
        places = np.random.default_rng(0).choice(places, MOST_POINTS)
    y, x = np.divmod(places, coarse.shape[1])
    across, upright = _clearness(x, y, ACROSS), _clearness(x, y, UPRIGHT)
    if np.ptp(y) >= SHORTEST_LINE and upright.max() > LEAST_UPRIGHT_GAIN * across.max():
        return int(UPRIGHT[upright.argmax()])
    if np.ptp(x) >= SHORTEST_LINE and across.max() > LEAST_GAIN * across[ACROSS == 0]:
        return int(ACROSS[across.argmax()])
    return 0


def _clearness(x: NDArray[np.intp], y: NDArray[np.intp], degrees: NDArray[np.intp]) -> NDArray[np.float32]:
    """For each angle, how strongly the points gather into lines."""
    angles = np.radians(degrees, dtype=np.float32)[:, None]
    heights = np.cos(angles) * y.astype(np.float32) - np.sin(angles) * x.astype(np.float32)
    margin = 3 * LINE_SURROUND
    bins = (heights - heights.min(1, keepdims=True)).astype(np.intp) + margin
    length = bins.max() + margin
    bins += length * np.arange(len(degrees))[:, None]
    profiles = np.bincount(bins.ravel(), minlength=length * len(degrees)).reshape(-1, length).astype(np.float32)
    body, surround = (cv2.GaussianBlur(profiles, (0, 1), sigma) for sigma in (LINE_BODY, LINE_SURROUND))
    clearness: NDArray[np.float32] = ((body - surround) ** 2).sum(1)
    return clearness


def levelled(ink: Pixels, degrees: float) -> tuple[Pixels, NDArray[np.float64]]:
    """The ink turned back by so many degrees, and the 2 × 3 matrix that takes its points to where they were."""
    height, width = ink.shape
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    corners = np.array([(0, 0), (width, 0), (0, height), (width, height)]) @ matrix[:, :2].T
    matrix[:, 2] = -corners.min(0)
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    return cv2.warpAffine(ink, matrix, size), np.asarray(cv2.invertAffineTransform(matrix), np.float64)
