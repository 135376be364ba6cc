"""Training crops: real pages with real handwriting laid on them, and look-alikes laid on in the same way."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from iiifwr.errors import IiifwrError
from iiifwr.plugin.marks import Detector
from iiifwr.plugin.training import LabelledPage
from iiifwr.training.marks import inks, lookalikes, scanning
from iiifwr.training.marks.canvas import Canvas
from iiifwr.training.marks.chance import Chance, Pixels, repeated
from iiifwr.training.marks.leaves import DECOY, UNKNOWN, Leaf, by_book, ink_of, paper_of, read_leaf
from iiifwr.training.marks.reader import Reader
from iiifwr.training.marks.scripts import block, inked, read_hands, set_fonts

HARD_SPOTS = 3
"""At most, from one page."""
SOURCES = {"clean": 0.59, "hard": 0.11, "typeset": 0.08, "marked": 0.14, "manuscript": 0.08}


class Composer:
    """Call it with a random generator for an RGB crop and its target: a code of `leaves` for each pixel."""

    def __init__(
        self,
        pages: Sequence[LabelledPage],
        hands: Path | None,
        fonts: Path | None,
        side: int = 512,
        scales: tuple[float, float] = (0.55, 1.25),
    ) -> None:
        with ThreadPoolExecutor(4) as pool:
            leaves = list(pool.map(read_leaf, [page for page in pages if page.split == "train"]))
        self.side, self.scales = side, scales
        self.clean = [leaf for leaf in leaves if not leaf.page.marked]
        written = [leaf for leaf in leaves if len(leaf.written)]
        if not self.clean and not written:
            raise IiifwrError("Training needs clean pages or pages with boxed marks. Label some, and try again.")
        self.hard: list[tuple[Leaf, Pixels]] = []
        """Spots of clean pages that a network took for handwriting."""
        self._clean = by_book(self.clean)
        self._boxed = [leaf for leaf in written if not leaf.page.lines]
        self._marked = by_book(self._boxed)
        self._manuscripts = [leaf for leaf in written if leaf.page.lines]
        scripts = repeated((read_hands(hands) if hands else []) + set_fonts(fonts), lambda script: script.weight)
        self._reader = Reader([script for script in scripts if not script.is_type], written)
        self._fonts = [script for script in scripts if script.is_type]

    def __call__(self, rng: np.random.Generator) -> tuple[Pixels, Pixels]:
        chance = Chance(int(rng.integers(2**62)))
        pools = {"hard": self.hard, "marked": self._marked, "manuscript": self._manuscripts}
        source = chance.weighted({name: share for name, share in SOURCES.items() if pools.get(name, self._clean)})
        canvas = self._crop(chance, source)
        bitonal = source in ("clean", "typeset") and chance.happens(0.04)
        if source != "manuscript" and self._clean:
            for _ in range(chance.pick([0, 0, 1, 1, 2, 3]) if source != "hard" else 0):
                lookalikes.add(canvas, chance.pick(self._fonts), chance.pick(self._clean).image)
            if not bitonal and chance.happens(0.25):
                self._show_through(canvas)
        if chance.happens(0.08):
            scanning.fray(chance, canvas.image)
        if source == "clean" and chance.happens(0.04):
            scanning.rule_by_hand(chance, canvas.image)
        if source in ("clean", "typeset"):
            for _ in range(chance.pick([0, 0, 1, 1, 1, 2, 3])):
                self._reader.mark(canvas, faintest=0.7 if bitonal else 0)
        scanning.age(chance, canvas.image)
        image, turns = scanning.rescan(chance, canvas.image, bitonal=bitonal), chance.weighted({0: 48, 1: 1, 3: 1})
        return np.ascontiguousarray(np.rot90(image, turns)), np.ascontiguousarray(np.rot90(canvas.target, turns))

    def learn_from(self, detector: Detector) -> None:
        """Use what a detector finds: on clean pages as hard cases, and on marked ones as marks that may lack a box."""
        with ThreadPoolExecutor(4) as pool:
            leaves = self.clean + self._boxed
            found = list(pool.map(detector.detect, [leaf.image for leaf in leaves]))
        for leaf, detection in zip(leaves, found, strict=True):
            for x, y, w, h in (
                mark.box.whole() for mark in detection.marks[: None if leaf.page.marked else HARD_SPOTS]
            ):
                if leaf.page.marked:
                    part = leaf.target[y : y + h, x : x + w]
                    np.maximum(part, UNKNOWN, out=part)
                else:
                    self.hard.append((leaf, np.array([x + w / 2, y + h / 2])))

    def _crop(self, chance: Chance, source: str) -> Canvas:
        scale = chance.size(*self.scales) * (chance.between(1, 1.7) if chance.happens(0.08) else 1)
        if source == "hard":
            leaf, spot = chance.pick(self.hard)
        elif source in ("marked", "manuscript"):
            leaf = chance.pick(self._marked if source == "marked" else self._manuscripts)
            spot = leaf.written[chance.whole(0, len(leaf.written) - 1)]
        else:
            leaf = chance.pick(self._clean)
            spot = chance.rng.uniform(0.05, 0.95, 2) * leaf.image.shape[1::-1]
        reach = 0.15 if source in ("clean", "typeset") else 0.4
        centre = spot + chance.rng.uniform(-reach, reach, 2) * self.side / scale
        # Most of a crop should be leaf, not what lies around it.
        extent = np.array(leaf.image.shape[1::-1])
        inset = np.minimum(self.side / scale * chance.between(0.3, 0.55), extent / 2)
        centre = np.clip(centre, inset, extent - inset)
        angle = chance.rng.normal(0, 6 if chance.happens(0.15) else 1)
        warp = cv2.getRotationMatrix2D(centre.tolist(), angle, scale)
        warp[0] *= chance.between(0.9, 1.1)
        warp[:, 2] = self.side / 2 - warp[:, :2] @ centre
        size = (self.side, self.side)
        # One pass gives the target and where the leaf is.
        target = cv2.warpAffine(leaf.target + 1, warp, size, flags=cv2.INTER_NEAREST)
        on_leaf = (target > 0).astype(np.uint8)
        way = cv2.INTER_CUBIC if chance.happens(0.35) else cv2.INTER_LINEAR
        image = cv2.warpAffine(leaf.image, warp, size, flags=way, borderMode=cv2.BORDER_REPLICATE)
        if source == "typeset":
            image = self._typeset(chance, image, scale)
        if not on_leaf.all():
            image = cv2.copyTo(image, on_leaf, scanning.ground(chance, self.side, chance.pick(self._fonts)))
        target -= on_leaf
        if source == "hard":
            cv2.circle(target, (warp @ (*spot, 1)).astype(int).tolist(), 24, DECOY, cv2.FILLED)
        if chance.happens(0.15):
            image, target, on_leaf = _curled(chance, image, target, on_leaf)
        return Canvas(chance, image, target, on_leaf, scale)

    def _typeset(self, chance: Chance, image: Pixels, scale: float) -> Pixels:
        """The same paper with other type on it, for the centuries and faces that the real pages lack."""
        paper = cv2.blur(paper_of(image), (15, 15))
        period = chance.size(3.5, 8) * scale
        width, count = (int(self.side * chance.between(0.4, 0.9) / period * unit) for unit in (10, 0.2))
        shapes = block(chance, chance.pick(self._fonts), width, chance.pick([count + 1] * 3 + [1]))
        alpha = inked(chance, shapes, period, is_type=True)[: self.side, : self.side]
        y, x = (chance.pick([0, self.side - extent]) for extent in alpha.shape)
        part = paper[y : y + alpha.shape[0], x : x + alpha.shape[1]]
        scanning.darken(part, alpha * chance.between(0.65, 1), chance.colour(inks.PRINT))
        return paper

    def _show_through(self, canvas: Canvas) -> None:
        """The other side of the leaf, or the ink that the facing page set off: mirrored, soft and faint."""
        chance = canvas.chance
        if self._reader.hands and chance.happens(0.2):
            behind = cv2.GaussianBlur(self._reader.note(chance, "note")[:, ::-1], (0, 0), chance.between(1.3, 2.5))
            canvas.lay(behind, chance.colour(inks.DIRT[1:]), chance.between(0.1, 0.3), "over", turn=0, written=False)
            return
        other, extent = chance.pick(self._clean).image, int(self.side / canvas.scale)
        y, x = (chance.whole(0, length - extent) for length in other.shape[:2])
        behind = ink_of(cv2.resize(other[y : y + extent, x : x + extent], (self.side, self.side)))[:, ::-1]
        behind = cv2.GaussianBlur(behind, (7, 7), chance.between(0.6, 1.8))
        if chance.happens(0.5):
            behind = behind * np.clip(0.6 + chance.field(behind.shape, chance.size(6, 80)) * 0.5, 0, 1.4)
        scanning.darken(canvas.image, behind * chance.size(0.08, 0.4), chance.colour(inks.DIRT))


def _curled(chance: Chance, *layers: Pixels) -> tuple[Pixels, ...]:
    """Bent as a leaf is in a photograph of an open book."""
    x, y = chance.bent(layers[0].shape, 2, chance.between(2, 9), chance.size(150, 350))
    ways = [cv2.INTER_LINEAR if layer.ndim == 3 else cv2.INTER_NEAREST for layer in layers]
    return tuple(cv2.remap(a, x, y, way, borderMode=cv2.BORDER_REPLICATE) for a, way in zip(layers, ways, strict=True))
