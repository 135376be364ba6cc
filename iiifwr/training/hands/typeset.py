"""Generated pages of what the networks learn to pass over: modern type and rulers."""

import string
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

FACES = (
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono", "DejaVuSerif", "DejaVuSerif-Bold"),
    *("STIXGeneral", "STIXGeneralBol", "cmr10", "cmb10", "cmss10", "cmtt10"),
)
"""Upright faces that come with Matplotlib. Italic and black letter are too much like hands to be ruled out."""
TYPE_SIZES = (32, 48, 68)
SIDE = 900
LETTERS = string.ascii_lowercase + "eeeettaaooiinnssrrhl" + "ABCDEMPST0123456789,." + " " * 12


def typeset_pages() -> list[NDArray[np.uint8]]:
    """Ink numbered by line, always the same."""
    rng = np.random.default_rng(0)
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    fonts = [ImageFont.truetype(folder / f"{face}.ttf", size) for face in FACES for size in TYPE_SIZES]
    return [_text(font, rng) for font in fonts] + [_rulers(pitch) for pitch in (10, 16, 24)]


def _text(font: ImageFont.FreeTypeFont, rng: np.random.Generator) -> NDArray[np.uint8]:
    page = Image.new("L", (SIDE, SIDE))
    draw = ImageDraw.Draw(page)
    draw.fontmode = "1"
    for number, y in enumerate(range(0, SIDE, round(1.3 * font.size)), 1):
        line = "".join(rng.choice(list(LETTERS), 70))
        draw.text((0, y), line if number % 5 else line.upper(), fill=number, font=font)
    return np.array(page)


def _rulers(pitch: int) -> NDArray[np.uint8]:
    """Scales that lie across the upper half of the page, and down the lower."""
    half = np.zeros((SIDE, SIDE), np.uint8)
    for number, y in enumerate(range(10, SIDE, 100), 1):
        cv2.line(half, (0, y), (SIDE, y), number, number % 3 + 1)
        for tick, x in enumerate(range(0, SIDE, pitch)):
            cv2.line(half, (x, y), (x, y + (30 if tick % 5 else 55)), number, number % 3 + 1)
    return np.vstack([half, half.T])
