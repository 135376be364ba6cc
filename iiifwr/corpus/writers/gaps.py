"""Cutting a line into words at its gaps, where their number fits its transcription."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

_SLANTS = (0, 0.25, 0.5, 0.75, 1, -0.25, -0.5)
_NARROWEST_SPACE = 6
"""In pixels at the standard script size."""
_CLEAR_LEAD = 1.25
"""How much wider the narrowest space must be than the widest gap within a word."""
_LETTERS_ASTRAY = 1.5
_SHARE_ASTRAY = 0.25
"""A word's width may differ from what its letters predict by so many letters, plus this share of them."""


def words_at_gaps(ink: NDArray[np.uint8], text: str) -> list[tuple[NDArray[np.uint8], str]]:
    """Each word's ink and text, or nothing if the line's gaps do not clearly fit the text."""
    words = text.split()
    if len(words) < 2:
        return []
    if any(unicodedata.bidirectional(sign) in ("R", "AL") for sign in words[0]):
        words.reverse()
    rows, columns = np.nonzero(ink)
    # Along the script's own slant, the fewest columns hold ink.
    sheared = (columns + np.rint(slant * (rows - rows.mean())).astype(np.intp) for slant in _SLANTS)
    along = min(sheared, key=lambda places: len(np.unique(places)))
    starts = _word_starts(np.unique(along), words)
    if starts is None:
        return []
    numbers = np.zeros(ink.shape, np.int32)
    numbers[rows, columns] = np.searchsorted(starts, along, side="right")
    return [((numbers == number).view(np.uint8), word) for number, word in enumerate(words, 1)]


def _word_starts(inked: NDArray[np.intp], words: list[str]) -> NDArray[np.intp] | None:
    """`inked` holds the columns that have ink, in order."""
    if len(inked) <= len(words):
        return None
    gaps = np.diff(inked) - 1
    *spaces, widest_other = np.argsort(-gaps)[: len(words)]
    if gaps[spaces[-1]] < max(_NARROWEST_SPACE, _CLEAR_LEAD * gaps[widest_other]):
        return None
    breaks = np.sort(spaces)
    starts, ends = inked[np.r_[0, breaks + 1]], inked[np.r_[breaks, -1]]
    letters = np.array([sum(not unicodedata.combining(sign) for sign in word) for word in words])
    by_width = (ends - starts + 1) / (ends - starts + 1).sum() * letters.sum()
    return starts if (np.abs(by_width - letters) <= _LETTERS_ASTRAY + _SHARE_ASTRAY * letters).all() else None
