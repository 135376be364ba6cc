"""What is not handwriting but has been taken for it: stamps, diagrams, rules, fibres and scraps of woodcuts."""

import math
from dataclasses import replace

import cv2
import numpy as np

from iiifwr.training.marks import inks
from iiifwr.training.marks.canvas import Canvas, Place
from iiifwr.training.marks.chance import Alpha, Chance, Pixels
from iiifwr.training.marks.leaves import ink_of, resized
from iiifwr.training.marks.scripts import NUMBER_LINES, Script, block, inked

WHITE = 255
KINDS = {
    "scrap": 0.28,
    "type": 0.24,
    "number": 0.1,
    "initial": 0.025,
    "stamp": 0.07,
    "diagram": 0.04,
    "rule": 0.07,
    "fibre": 0.05,
    "specks": 0.11,
}


def add(canvas: Canvas, font: Script, page: Pixels) -> None:
    """Lay one look-alike on the canvas, made from that font or cut from that clean page."""
    chance = canvas.chance
    kind = chance.weighted(KINDS)
    place: Place = "free" if chance.happens(0.55) else "beside"
    colours, strength, turn = inks.PRINT, chance.between(0.7, 1.25), chance.rng.normal(0, 1)
    if chance.happens(0.12):
        strength /= 2
    if kind == "type":
        shapes = block(chance, font, int(chance.size(25, 400)), chance.pick([1, 1, 1, 2, 3, 5]))
        alpha = inked(chance, shapes, chance.size(3.2, 7) * chance.pick([1, 1, 1, 2]), is_type=True)
        turn += chance.weighted({0.0: 40, 90.0: 2, chance.between(-60, 60): 1})
    elif kind == "number":
        shapes = block(chance, replace(font, lines=font.lines[:NUMBER_LINES]), chance.whole(35, 80), 1)
        alpha = inked(chance, shapes, chance.size(4.5, 10), is_type=True)
    elif kind == "initial":
        alpha, colours, place = initial(chance, font), inks.RUBRIC, "beside"
    elif kind == "scrap":
        alpha = print_scrap(chance, page)
    elif kind == "stamp":
        alpha, colours, place, turn = stamp(chance, font, page) * 0.8, inks.STAMP, "over", turn * 15
    elif kind == "diagram":
        alpha = diagram(chance, font)
    elif kind == "rule":
        alpha, turn = rule(chance), turn / 3
    elif kind == "fibre":
        alpha, colours, strength = fibre(chance), inks.DIRT, strength * chance.between(0.2, 0.5)
    else:
        alpha, colours = specks(chance), inks.DIRT
    canvas.lay(alpha, chance.colour(colours), strength, place, turn=turn, written=False)


def print_scrap(chance: Chance, image: Pixels) -> Alpha:
    """Whole letters or figures out of a real page, as a printed side note or a catchword would stand."""
    height, width = image.shape[:2]
    y, x = chance.whole(height // 12, height * 3 // 4), chance.whole(width // 8, width * 2 // 3)
    alpha = ink_of(image[y : y + int(chance.size(24, 170)), x : x + int(chance.size(26, 220))])
    if chance.happens(0.85):
        count, labels = cv2.connectedComponents((alpha > 0.3).astype(np.uint8))
        cut = np.zeros(count, np.uint8)
        cut[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = 1
        cut[0] = 0
        alpha *= cv2.dilate(cut[labels.astype(np.intp)], np.ones((3, 3), np.uint8)) == 0
    return resized(alpha, chance.size(0.6, 1.2) if chance.happens(0.8) else chance.size(1.2, 2.2))


def initial(chance: Chance, font: Script) -> Alpha:
    """A rubricator's capital: a fat letter with hairline tails."""
    letter = cv2.dilate(np.pad(block(chance, font, 26, 1), 2), np.ones((1, chance.whole(1, 4)), np.uint8))
    side = chance.whole(60, 150)
    canvas = np.pad(cv2.resize(letter, (side, side), interpolation=cv2.INTER_CUBIC), side // 2)
    for _ in range(chance.whole(0, 3)):
        start = chance.pick(np.argwhere(canvas >= canvas.max()).tolist())[::-1]
        tail = start + np.cumsum(chance.rng.normal(0, side / 7, (5, 2)) * [[0], [1], [1], [1], [1]], 0)
        curve = cv2.resize(tail, (2, 40), interpolation=cv2.INTER_CUBIC)
        cv2.polylines(canvas, [curve.astype(np.int32)], False, WHITE, 3)
    return resized(canvas, 0.5).astype(np.float32) / WHITE


def stamp(chance: Chance, font: Script, image: Pixels) -> Alpha:
    """A round, oval or square library stamp, unevenly inked."""
    side, ring = 240, chance.whole(28, 44)
    canvas = np.zeros((side, side), np.uint8)
    if chance.happens(0.7):
        polar = np.zeros((600, side // 2), np.uint8)
        polar[:, -ring - 10 : -10] = np.rot90(cv2.resize(block(chance, font, 500, 1), (600, ring)), -1)
        for radius in (-5, -ring - 16)[: chance.whole(1, 2)]:
            polar[:, radius - chance.whole(2, 4) : radius] = WHITE
        flags = cv2.WARP_INVERSE_MAP | cv2.WARP_FILL_OUTLIERS | cv2.INTER_LINEAR
        canvas = cv2.warpPolar(polar, (side, side), (side / 2, side / 2), side / 2, flags).astype(np.uint8)
        emblem = print_scrap(chance, image) * WHITE if chance.happens(0.6) else block(chance, font, 110, 2)
        canvas[75:-75, 75:-75] = cv2.resize(emblem, (side - 150, side - 150))
    else:
        canvas[20:-20, 20:-20] = cv2.resize(block(chance, font, 260, chance.whole(2, 4)), (side - 40, side - 40))
        cv2.rectangle(canvas, (5, 5), (side - 5, side - 5), WHITE, chance.whole(1, 5))
    alpha = resized(canvas, chance.size(0.25, 0.65), chance.pick([1, 1, 1.4, 1.7])).astype(np.float32) / WHITE
    uneven = chance.field(alpha.shape, 50) * 0.35 + chance.field(alpha.shape, 3) * 0.2
    return np.asarray(alpha * np.clip(0.8 + uneven, 0, 1))


def diagram(chance: Chance, font: Script) -> Alpha:
    """Ruled and compass-drawn lines with printed letters at their ends."""
    side = chance.whole(240, 560)
    canvas = np.zeros((side, side), np.uint8)
    corners = [(chance.whole(40, side - 60), chance.whole(40, side - 60)) for _ in range(chance.whole(3, 7))]
    pen = chance.whole(1, 4)
    for x, y in corners:
        if chance.happens(0.35):
            radius = chance.whole(15, min(x, y, side - x, side - y))
            axes = (radius, chance.pick([radius, radius, radius // 2]))
            cv2.ellipse(canvas, (x, y), axes, chance.whole(0, 359), 0, chance.pick([120, 180, 360, 360]), WHITE, pen)
        cv2.line(canvas, (x, y), chance.pick(corners), WHITE, pen)
        letter = block(chance, font, 28, 1)[:50]
        canvas[y + 5 : y + 5 + letter.shape[0], x + 5 : x + 5 + letter.shape[1]] |= letter
    return resized(canvas, 0.5).astype(np.float32) / WHITE


def rule(chance: Chance) -> Alpha:
    """A printer's rule, table, stave or brace: straight, however broken."""
    length, gap, count = int(chance.size(60, 640)), chance.whole(6, 60), chance.pick([1, 1, 1, 2, 2, 5])
    canvas = np.zeros((gap * (count - 1) + 30, length), np.uint8)
    pen = chance.whole(1, 5)
    if count == 1 and chance.happens(0.35):
        along = np.arange(length)
        to_tip, to_end = np.abs(along - length / 2), np.minimum(along, length - along)
        across = 15 - 11 * np.exp(-to_tip / 7) + 11 * np.exp(-to_end / 7)
        cv2.polylines(canvas, [np.stack([along, across], 1).astype(np.int32)], False, WHITE, pen + 2)
    else:
        for row in range(count):
            canvas[15 + row * gap : 15 + row * gap + pen] = WHITE
        if count > 1 and chance.happens(0.5):
            canvas[15:-15, :: chance.whole(40, 160)] = WHITE
    alpha = resized(np.rot90(canvas, chance.whole(0, 3)).copy(), 0.5).astype(np.float32) / WHITE
    return np.asarray(alpha * np.clip(1 + chance.field(alpha.shape, chance.size(3, 30)) * 0.35, 0, 1))


def fibre(chance: Chance) -> Alpha:
    """A hair or a shive in the paper, or a crack."""
    steps = int(chance.size(4, 30))
    heading = chance.between(0, math.tau) + np.cumsum(chance.rng.normal(0, chance.between(0.1, 0.5), steps))
    points = np.cumsum(np.stack([np.cos(heading), np.sin(heading)], 1) * 4, 0)
    points = (points - points.min(0) + 6).astype(np.int32)
    canvas = np.zeros(points.max(0)[::-1] + 6, np.uint8)
    cv2.polylines(canvas, [points], False, WHITE, 1 if steps > 8 else chance.whole(1, 4))
    alpha = resized(canvas, 0.5).astype(np.float32) / WHITE
    return np.asarray(alpha * np.clip(0.7 + chance.field(alpha.shape, 4) * 0.3, 0, 1))


def specks(chance: Chance) -> Alpha:
    """Blots, wormholes, or the smudges of ink that a forme leaves."""
    shape = (int(chance.size(12, 110)), int(chance.size(12, 110)))
    fade = np.outer(np.hanning(shape[0]), np.hanning(shape[1])).astype(np.float32)
    noise = chance.field(shape, chance.size(2.5, 14)) + chance.field(shape, 2) * chance.between(0, 0.5)
    return np.asarray(np.clip((noise + fade * 2 - chance.between(2.2, 3.2)) * chance.size(1, 5), 0, 1))
