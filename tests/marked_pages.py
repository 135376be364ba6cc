"""Small generated pages for testing the detector and its training."""

import cv2
import numpy as np

from iiifwr.geometry import Box
from iiifwr.images import encode_jpeg
from iiifwr.plugin.training import LabelledPage

PAPER = (226, 212, 184)
NOTE = Box(20, 300, 110, 60)


def printed_page(seed=0, height=600, width=420):
    rng, page = np.random.default_rng(seed), np.full((height, width, 3), PAPER, np.uint8)
    for y in range(60, height - 50, 18):
        text = "".join(rng.choice(list("aeinorstumh  "), 30))
        cv2.putText(page[:, : width - 30], text, (150, y), cv2.FONT_HERSHEY_COMPLEX, 0.45, (30, 25, 25))
    return page


def scribbled(page):
    points = np.random.default_rng(0).uniform((NOTE.x + 8, NOTE.y + 8), (NOTE.right - 8, NOTE.bottom - 8), (14, 2))
    return cv2.polylines(page.copy(), [points.astype(np.int32)], False, (90, 55, 30), 2)


def labelled_pages(folder, clean=3, marked=1, split="train"):
    pages = []
    for n in range(clean + marked):
        image, path = printed_page(n), folder / f"{split}-{n}.jpg"
        path.write_bytes(encode_jpeg(scribbled(image) if n >= clean else image))
        boxes = (NOTE.moved(Box(0, 0, 420, 600), Box(0, 0, 1, 1)),) * (n >= clean)
        pages.append(LabelledPage(path, f"{split} {n % 2}", n >= clean, boxes, split))
    return pages
