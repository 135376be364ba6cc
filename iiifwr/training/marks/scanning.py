"""What age, the copy stand and the camera do to a page."""

import cv2
import numpy as np

from iiifwr.training.marks import inks
from iiifwr.training.marks.chance import Alpha, Chance, Pixels
from iiifwr.training.marks.leaves import darkness, resized
from iiifwr.training.marks.scripts import Script, block

GROUNDS = [(8, 8, 8), (35, 35, 38), (128, 128, 128), (250, 250, 250), (150, 100, 60), (90, 40, 35), (50, 70, 110)]
STAINS = [(170, 120, 60), (140, 110, 70), (190, 160, 100), (110, 105, 100)]
LEVELS = np.linspace(0, 1, 256)[:, None]


def darken(image: Pixels, alpha: Alpha, colour: Pixels) -> None:
    """Lay a translucent colour on the image, in place."""
    through = cv2.merge([cv2.convertScaleAbs(alpha, alpha=-255 * (1 - float(c)), beta=255) for c in colour])
    image[:] = cv2.multiply(image, through, scale=1 / 255)


def ground(chance: Chance, side: int, font: Script) -> Pixels:
    """What lies around a leaf: cloth, wood, foam, marbled paper or the book's edges, maybe with a ruler or a chart."""
    image = np.empty((side, side, 3), np.uint8)
    cv2.rectangle(image, (0, 0), (side, side), np.minimum(chance.colour(GROUNDS) * 280, 255).tolist(), cv2.FILLED)
    if chance.happens(0.12):
        swirl = chance.field(image.shape, chance.size(20, 90)) * chance.between(15, 60) + 128
        palette = cv2.resize(chance.rng.integers(20, 230, (chance.whole(8, 50), 1, 3), np.uint8), (1, 256))
        image = cv2.applyColorMap(cv2.convertScaleAbs(swirl), palette).astype(np.uint8)
    elif chance.happens(0.6):
        grain = chance.field(image.shape, chance.size(2, 200), chance.size(2, 30))
        darken(image, np.clip(grain * chance.between(0.03, 0.3) + 0.2, 0, 1), chance.colour(GROUNDS[:2]))
    if chance.happens(0.3):
        y, step = chance.whole(0, side - 50), chance.whole(3, 7)
        strip = image[y : y + 50]
        strip[:] = chance.whole(190, 255)
        strip[:8, ::step] = strip[:14, :: step * 5] = 30
        figures = 255 - resized(block(chance, font, side * 2, 1), 0.4)[:20, :side, None]
        view = strip[16 : 16 + figures.shape[0], : figures.shape[1]]
        np.minimum(view, figures, out=view)
        if chance.happens(0.5):
            patches = chance.rng.integers(0, 256, (1, chance.whole(6, 14), 3), np.uint8)
            strip[34:] = cv2.resize(patches, (side, 16), interpolation=cv2.INTER_NEAREST)
    return np.rot90(image).copy() if chance.happens(0.5) else image


def age(chance: Chance, image: Pixels) -> None:
    """Foxing, tide lines and creases, in place."""
    if chance.happens(0.25):
        spots = chance.field(image.shape, chance.size(5, 90)) + chance.field(image.shape, 60) * 0.5
        alpha = np.clip((spots - chance.between(0.8, 2.4)) * chance.size(0.7, 4), 0, 1)
        if chance.happens(0.3):
            alpha = np.maximum(alpha * 0.5, np.minimum(alpha, 1 - alpha) * 2)
        darken(image, alpha * chance.between(0.2, 0.8), chance.colour(STAINS))
    if chance.happens(0.12):
        height, width = image.shape[:2]
        ends = chance.rng.uniform(-0.3, 1.3, (2, 2)) * (width, height)
        path = np.linspace(ends[0], ends[1], 14) + np.cumsum(chance.rng.normal(0, 1.5, (14, 2)), 0)
        line = cv2.polylines(np.zeros((height, width), np.uint8), [path.astype(np.int32)], False, 255, 2)
        shadow = cv2.GaussianBlur(line, (0, 0), chance.between(0.8, 3))
        relief = cv2.merge([shadow] * 3)
        depth = chance.between(0.1, 0.35)
        image[:] = cv2.addWeighted(cv2.addWeighted(image, 1, relief, -depth, 0), 1, np.roll(relief, 3, 1), depth / 2, 0)


def fray(chance: Chance, image: Pixels) -> None:
    """The ragged edges of this leaf and of those under it, along one side, in place."""
    side = len(image)
    alpha, rows = np.zeros((side, side), np.float32), np.arange(side, dtype=np.float32)[:, None]
    edge = chance.between(0.6, 0.92) * side + chance.between(-0.05, 0.05) * rows.T
    for _ in range(chance.whole(1, 4)):
        ragged = chance.field((1, side), 1, 60) * 3 + chance.field((1, side), 1, chance.size(4, 14)) * chance.size(
            0.4, 2
        )
        beyond = rows - edge - ragged
        line = np.exp(-((beyond / chance.between(0.7, 1.8)) ** 2)) * np.clip(
            0.7 + chance.field((1, side), 1, 12) / 2, 0, 1
        )
        shadow = (beyond > 0) * np.exp(-np.abs(beyond) / chance.size(2, 30))
        alpha += line * chance.between(0.1, 0.55) + shadow * chance.between(0, 0.25)
        edge = edge + chance.between(3, 16)
    darken(image, np.rot90(np.minimum(alpha, 1), chance.whole(0, 3)).copy(), chance.colour(inks.DIRT))


def rule_by_hand(chance: Chance, image: Pixels) -> None:
    """The pale red lines that made a printed book look like a manuscript, in place."""
    alpha = np.zeros(image.shape[:2], np.float32)
    alpha[:: chance.whole(11, 26)] = alpha[:, chance.whole(0, image.shape[1] - 1)] = chance.between(0.2, 0.6)
    darken(image, cv2.blur(alpha, (2, 2)), chance.colour([inks.RED, inks.VIOLET, inks.SEPIA]))


def rescan(chance: Chance, image: Pixels, *, bitonal: bool) -> Pixels:
    """The same page under another light, lens and encoder."""
    if bitonal:
        dark = cv2.GaussianBlur(darkness(resized(image, 1.5)), (3, 3), 0.6)
        ink = dark * (1 + chance.field(dark.shape, 2) * chance.between(0, 0.25)) > chance.between(0.12, 0.3)
        grey = cv2.resize(np.where(ink, np.uint8(0), np.uint8(255)), image.shape[1::-1], interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    if chance.happens(0.18):
        shade = np.clip(chance.field(image.shape, 400, chance.size(80, 400)) * 0.17 + 0.15, 0, 0.6)
        darken(image, shade, chance.colour(GROUNDS[:2]))
    if chance.happens(0.45):
        grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        saturation = 0 if chance.happens(0.3) else chance.between(0.3, 1.5)
        image = cv2.addWeighted(image, saturation, grey, 1 - saturation, 0)
    image = cv2.LUT(image, _tones(chance, float(np.quantile(image[::16, ::16].max(2), 0.8))))
    if chance.happens(0.2):
        image = cv2.GaussianBlur(image, (5, 5), chance.between(0.4, 1.0))
    if chance.happens(0.25):
        amount = chance.between(0.3, 1.2)
        image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (5, 5), 1), -amount, 0)
    if chance.happens(0.35):
        grain = cv2.merge([chance.rng.integers(0, 256, image.shape[:2], np.uint8)] * 3)
        amount = chance.size(0.01, 0.07)
        image = cv2.addWeighted(image, 1, grain, amount, -128 * amount)
    if chance.happens(0.75):
        _, encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, chance.whole(45, 95)])
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return image


def _tones(chance: Chance, paper: float) -> Pixels:
    """A table of levels for each channel, which never burns out the paper and faint strokes with it."""
    gain = min(chance.between(0.72, 1.3), 258 / (paper + 1))
    cast = 1 - chance.between(0, 0.22) * chance.happens(0.5) * np.array(
        chance.pick([(0, 0.4, 1)] * 3 + [(0.6, 0.3, 0)])
    )
    tones = np.clip(LEVELS * gain * cast * chance.rng.uniform(0.98, 1.02, 3), 0, 1) ** chance.size(0.7, 1.6)
    if chance.happens(0.25):
        haze = chance.between(0.1, 0.35)
        tones = tones * (1 - haze) + haze * chance.between(0.45, 0.9)
    return np.asarray(tones * 255, np.uint8)[:, None]
