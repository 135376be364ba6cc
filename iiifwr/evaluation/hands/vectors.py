"""Every vector that the experiments need from one page, out of one extraction of each line and word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iiifwr.analyse.hands import HandSystem
from iiifwr.corpus.writers.cuttings import CutPage, Cutting
from iiifwr.ink import STORED_PERIOD, resized
from iiifwr.plugin.hands import Extractor, Features

FEATURES_PER_LINE = (10, 25, 50, 100, 250, 500, 1000, 2500, 5000)
MERGED_LINES = (1, 2, 3, 4, 5, 6, 8)
LINES_PER_WORD = 0.1

Kind = tuple[str, int]
"""What a vector describes: so many merged `lines`, so many `features` of a line, or a `page`, `half page` or `word`."""
PAGE, HALF_PAGE, LINE, WORD = ("page", 1), ("half page", 1), ("lines", 1), ("word", 1)


@dataclass(frozen=True)
class PageVectors:
    by_kind: dict[Kind, NDArray[np.float32]]
    words: list[str]
    words_at_gaps: int


def features_of(extractor: Extractor, cutting: Cutting, lines: float = 1) -> Features:
    return extractor.extract(resized(cutting.ink * np.uint8(255), extractor.period / STORED_PERIOD), lines)


def page_vectors(system: HandSystem, page: CutPage) -> PageVectors:
    """As in the paper, each line is encoded alone, and a larger sample is the sum of its lines."""
    sampled = np.stack([_sums_of_samples(system, features_of(system.extractor, line)) for line in page.lines], axis=1)
    lines = sampled[-1]
    sums: dict[Kind, NDArray[np.float32]] = {PAGE: lines.sum(0, keepdims=True)}
    sums |= {("features", count): rows for count, rows in zip(FEATURES_PER_LINE, sampled, strict=False)}
    for count in MERGED_LINES:
        if groups := len(lines) // count:
            sums["lines", count] = lines[: groups * count].reshape(groups, count, -1).sum(1)
    if len(lines) > 1:
        sums[HALF_PAGE] = np.stack([half.sum(0) for half in np.array_split(lines, 2)])
    if page.words:
        words = (features_of(system.extractor, word, LINES_PER_WORD) for word in page.words)
        sums[WORD] = np.stack([system.encoder.pool(features) for features in words])
    return PageVectors(
        {kind: system.encoder.finish(rows) for kind, rows in sums.items()},
        [word.text for word in page.words],
        sum(word.at_gaps for word in page.words),
    )


def _sums_of_samples(system: HandSystem, features: Features) -> NDArray[np.float32]:
    """The sum over a random sample of each size in `FEATURES_PER_LINE`, and last over all the features."""
    shuffled = np.random.default_rng(0).permutation(len(features.points))
    added = [system.encoder.pool(features.take(rows)) for rows in np.split(shuffled, FEATURES_PER_LINE)]
    return np.cumsum(added, axis=0)
