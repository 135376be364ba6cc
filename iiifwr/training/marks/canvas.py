"""A crop that is being written on: where there is room, and what is handwriting so far."""

from typing import Literal

import cv2
import numpy as np

from iiifwr.training.marks.chance import Alpha, Chance, Pixels
from iiifwr.training.marks.leaves import BLANK, DECOY, UNKNOWN, WRITTEN, darkness, resized
from iiifwr.training.marks.scanning import darken

Place = Literal["free", "beside", "below", "over"]
"""On bare paper, next to the text, just under a line of it, or across it."""

SPOTS_TRIED = 96
LEAST_INK = 14
PLAIN_ON_PAPER, PLAIN_IN_PRINT = 7.0, 30.0
"""Pixels' worth of black from which a mark must be found. Demanding fainter ones would teach a network to guess."""
TOO_DARK = 60
COVER = np.ones((9, 11), np.uint8)


class Canvas:
    def __init__(self, chance: Chance, image: Pixels, target: Pixels, on_leaf: Pixels, scale: float) -> None:
        self.chance, self.image, self.target, self.scale = chance, image, target, scale
        self.taken = (darkness(image) > 0.22).astype(np.uint8)
        paper = cv2.dilate(image[..., 1], np.ones((9, 9), np.uint8))
        self._no_paper = cv2.integral(((paper < TOO_DARK) | (on_leaf == 0)).astype(np.uint8))

    def lay(self, alpha: Alpha, colour: Pixels, strength: float, place: Place, *, turn: float, written: bool) -> None:
        """Put ink, given at the standard leaf size, where `place` says; nothing happens when there is no room."""
        alpha = self._fitted(alpha, turn)
        if np.count_nonzero(alpha > 0.3) < LEAST_INK or (spot := self._spot(alpha.shape, place)) is None:
            return
        flow = np.clip(0.9 + self.chance.field(alpha.shape, 14) * self.chance.between(0.03, 0.2), 0.4, 1.1)
        darken(self.image[spot], np.minimum(alpha * flow * strength, 1), colour)
        strokes = (alpha > 0.22).astype(np.uint8)
        cover, target = cv2.dilate(strokes, COVER) > 0, self.target[spot]
        if written:
            crowded = place == "below" or self.taken[spot].mean() > 0.04
            plain = alpha.sum() * strength * (1 - colour.mean()) > (PLAIN_IN_PRINT if crowded else PLAIN_ON_PAPER)
            target[cover] = WRITTEN if plain else UNKNOWN
        else:
            target[cover & (target == BLANK)] = DECOY
        self.taken[spot] |= cv2.dilate(strokes, np.ones((3, 3), np.uint8)) > 0

    def _fitted(self, alpha: Alpha, turn: float) -> Alpha:
        alpha = resized(alpha, self.scale)
        margin = 6 + int(max(alpha.shape) * abs(np.sin(np.radians(turn))) / 2)
        height, width = alpha.shape[0] + 2 * margin, alpha.shape[1] + 2 * margin
        warp = cv2.getRotationMatrix2D((alpha.shape[1] / 2, alpha.shape[0] / 2), turn, 1)
        warp[:, 2] += margin
        alpha = np.maximum(cv2.warpAffine(alpha, warp, (width, height), flags=cv2.INTER_CUBIC), 0)
        if self.chance.happens(0.25):
            alpha = cv2.GaussianBlur(alpha, (3, 3), self.chance.between(0.4, 0.8))
        alpha = np.minimum(alpha / max(float(alpha.max()) * self.chance.between(0.7, 1), 0.3), 1)
        x, y, w, h = cv2.boundingRect((alpha > 0.15).astype(np.uint8))
        most = len(self.image) - 1
        return alpha[max(y - 3, 0) : y + h + 3, max(x - 4, 0) : x + w + 4][:most, :most]

    def _spot(self, shape: tuple[int, ...], place: Place) -> tuple[slice, slice] | None:
        height, width = shape
        side, rng = len(self.image), self.chance.rng
        top, left = rng.integers(side - height, size=SPOTS_TRIED), rng.integers(side - width, size=SPOTS_TRIED)
        sums = cv2.integral(self.taken)

        def share(table: Pixels, up: int = 0, sideways: int = 0, inset: int = 0) -> Pixels:
            y0, y1 = np.maximum(top + inset - up, 0), top + height - inset
            x0, x1 = np.maximum(left - sideways, 0), np.minimum(left + width + sideways, side)
            return np.asarray((table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0]) / ((y1 - y0) * (x1 - x0)))

        cost = share(sums, inset=min(3, (height - 1) // 2))
        allowed = (share(self._no_paper) < 0.03) & (cost < (0.35 if place == "over" else 0.08))
        if place == "beside":
            cost = cost - 0.6 * share(sums, sideways=20)
        elif place == "below":
            above = share(sums, up=10)
            cost, allowed = cost - above, allowed & (above > 0.08)
        elif place == "over":
            cost = rng.random(SPOTS_TRIED)
        if not allowed.any():
            return None
        best = int(np.where(allowed, cost, np.inf).argmin())
        return np.s_[top[best] : top[best] + height, left[best] : left[best] + width]
