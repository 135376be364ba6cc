"""A detector of blue ballpoint, which no hand-press book was printed with."""

import numpy as np
from numpy.typing import NDArray

from iiifwr.plugin import Box, Detection, Detector, Mark, Offer, hookimpl


class BlueInk:
    model = "blue-ink 1"
    height = 600
    threshold = 0.5

    def detect(self, image: NDArray[np.uint8]) -> Detection:
        ys, xs = np.nonzero(image[..., 2].astype(int) - image[..., 0] > 60)
        if not len(xs):
            return Detection(0, ())
        score = len(xs) / (len(xs) + 50)
        box = Box(int(xs.min()), int(ys.min()), int(np.ptp(xs)) + 1, int(np.ptp(ys)) + 1)
        return Detection(score, (Mark(box, score),))


@hookimpl
def register_detectors() -> list[Offer[Detector]]:
    return [Offer("blue-ink", "Finds blue ballpoint.", lambda choice: BlueInk())]
