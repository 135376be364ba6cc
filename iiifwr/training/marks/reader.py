"""A reader who writes on composed pages, in pen and pencil, with the hands of real writers."""

from collections.abc import Sequence

import numpy as np

from iiifwr.training.marks import inks, pen
from iiifwr.training.marks.canvas import Canvas, Place
from iiifwr.training.marks.chance import Alpha, Chance
from iiifwr.training.marks.leaves import WRITTEN, Leaf, by_book, ink_of, lone_marks, resized
from iiifwr.training.marks.scripts import Script, block, inked

NOTES = {"note": 0.4, "word": 0.12, "gloss": 0.04, "passage": 0.1, "real": 0.05}
"""From a hand's lines (the first three), cut from a manuscript page, or lifted from a marked page."""
DRAWINGS = {
    pen.shelfmark: 0.13,
    pen.sign: 0.06,
    pen.bracket: 0.04,
    pen.underline: 0.025,
    pen.manicule: 0.012,
    pen.scribble: 0.008,
}
DENSEST_CURSIVE = 0.11
"""The share of a line that is ink. Book hands, which could pass for type, are denser."""


class Reader:
    def __init__(self, hands: Sequence[Script], written: Sequence[Leaf]) -> None:
        self.hands = hands
        manuscripts = [leaf for leaf in written if leaf.page.lines]
        self._cursives = [m for m in manuscripts if ink_of(m.image)[m.target == WRITTEN].mean() < DENSEST_CURSIVE]
        lifted = {leaf.page.path: lone_marks(leaf) for leaf in written}
        self._real = [mark for leaf in by_book(written) for mark in lifted[leaf.page.path]]
        sources = {"passage": self._cursives, "real": self._real}
        self._notes = {kind: share for kind, share in NOTES.items() if sources.get(kind, hands)}

    def mark(self, canvas: Canvas, faintest: float) -> None:
        chance = canvas.chance
        turn = chance.rng.normal(0, 12 if chance.happens(0.15) else 3)
        place: Place = "free" if chance.happens(0.55) else "beside"
        if chance.weighted({True: sum(self._notes.values()), False: sum(DRAWINGS.values())}):
            alpha = self.note(chance, kind := chance.weighted(self._notes))
            if kind == "gloss":
                place, turn = "below", 0
            elif kind in ("note", "passage"):
                place = "over" if chance.happens(0.15) else place
                turn += chance.weighted({0: 45, 90: 2, 180: 1, 270: 2})
        else:
            alpha = (draw := chance.weighted(DRAWINGS))(chance)
            if draw is pen.underline:
                place, turn = "below", 0
            elif draw is pen.bracket:
                place, turn = "beside", turn / 3
        if chance.happens(0.36):
            grain = chance.field(alpha.shape, chance.between(1.2, 2.5)) * chance.between(0.05, 0.25)
            alpha, colours, strength = alpha * np.clip(0.8 + grain, 0, 1), inks.PENCIL, chance.size(0.25, 1.0)
        else:
            colours, strength = inks.PEN, chance.between(0.45, 1.3)
        strength = max(strength, faintest, 0.7 if place in ("over", "below") else 0)
        canvas.lay(alpha, chance.colour(colours), strength, place, turn=turn, written=True)

    def note(self, chance: Chance, kind: str) -> Alpha:
        if kind == "real":
            return resized(chance.pick(self._real), chance.size(0.7, 1.4), chance.size(0.8, 1.25))
        if kind == "passage":
            leaf = chance.pick(self._cursives)
            x, y = np.maximum(leaf.written[chance.whole(0, len(leaf.written) - 1)] - (40, 20), 0)
            part = np.s_[y : y + chance.whole(35, 160), x : x + chance.whole(70, 300)]
            return resized(ink_of(leaf.image[part]) * (leaf.target[part] == WRITTEN), chance.between(0.7, 1.4))
        if kind == "note":
            width, count, period = chance.size(70, 520), chance.pick([1, 1, 2, 2, 3, 4, 6, 9]), chance.size(3.8, 12)
        else:
            width, count = chance.size(45, 170), 1
            period = chance.size(3.8, 6) if kind == "gloss" else chance.size(4.5, 16)
        return inked(chance, block(chance, chance.pick(self.hands), int(width), count), period, is_type=False)
