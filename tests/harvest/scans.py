"""Scans in which a pixel's colour says where it is: red grows to the right, and green downwards."""

from functools import cache

import numpy as np

from iiifwr.geometry import Box
from iiifwr.images import encode_jpeg


def chart(width, height, blue=128):
    across, down = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    return np.dstack([across * 255, down * 255, np.full_like(down, blue)]).round().astype(np.uint8)


@cache
def scan(width=1200, height=1600, blue=128):
    return encode_jpeg(chart(width, height, blue), quality=95)


def assert_shows(pixels, part: Box):
    """`part` is in fractions of the scan."""
    expected = chart(pixels.shape[1], pixels.shape[0])[..., :2] * (part.w, part.h) + (255 * part.x, 255 * part.y)
    error = np.abs(pixels[..., :2] - expected)
    assert error.mean() < 1.2
    assert error.max() < 8
