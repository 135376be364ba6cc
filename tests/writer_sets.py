"""Generated handwriting: each writer has a slant and a shape of loop, and no two lines are alike."""

import cv2
import numpy as np

from iiifwr.corpus.writers import Scan, WriterPage
from iiifwr.plugin import Box, Line, Word

STYLES = {"Anna": (-0.5, 0), "Bruno": (0.6, 1), "Chloé": (0, 9), "Dora": (0.9, 11)}
TEXTS = ("the minimum of wine", "wine in the morning", "a measure of the wine")
LETTER, SPACE, LINE_HEIGHT = 30, 40, 110


def write_page(writer, seed, texts=TEXTS):
    """An RGB page, and its lines with their words."""
    rng = np.random.default_rng([seed, list(STYLES).index(writer)])
    slant, loop = STYLES[writer]
    image = np.full((LINE_HEIGHT * len(texts) + 60, 900, 3), 235, np.uint8)
    lines = []
    for row, text in enumerate(texts):
        left, middle, words = 60, 80 + LINE_HEIGHT * row, []
        for word in text.split():
            turns = np.linspace(0, len(word), 24 * len(word))
            heights = np.interp(turns, range(len(word) + 1), rng.uniform(12, 26, len(word) + 1))
            y = heights * np.cos(2 * np.pi * turns)
            x = LETTER * turns + loop * np.sin(2 * np.pi * turns) - slant * y
            stroke = np.int32(np.stack([x - x.min() + left, y + middle], 1))
            cv2.polylines(image, [stroke], False, (30, 30, 30), 5)
            words.append(Word(Box(*cv2.boundingRect(stroke)).grown(4), word))
            left = words[-1].box.right + SPACE
        lines.append(Line(Box.around(word.box for word in words).grown(10), text=text, words=tuple(words)))
    return image, tuple(lines)


def writer_page(writer, seed, document="", split=""):
    return WriterPage(f"{writer}-{seed}", writer, document, split, lambda: Scan(*write_page(writer, seed)))


def save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1])
    return path


def folder_per_writer(folder, pages=2):
    for writer in STYLES:
        for seed in range(pages):
            save(folder / writer / f"{seed}.png", write_page(writer, seed)[0])
    return folder


def cut_out(image, box):
    x, y, width, height = box.whole()
    return image[y : y + height, x : x + width]
