"""Fitting what an encoder needs to any extractor's features: k-means centres, and PCA whitening."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from iiifwr.corpus.writers.cuttings import Cutting
from iiifwr.evaluation.hands.vectors import features_of
from iiifwr.plugin.hands import POINTS_PER_LINE, Extractor
from iiifwr.plugin.pooling import power_norm

CLUSTERS, SIZE = 100, 256
_CLUSTERED_FEATURES = 100_000
_MOST_LINES, _WHITENED_POINTS = 3200, 1000
"""More lines, or more points of each, make the whitening no better, and take proportionally longer."""

Array = NDArray[np.float32]


def sample_features(extractor: Extractor, lines: Sequence[Cutting], each: int, seed: int) -> Array:
    """Lines × `each` × the features' length. A line with fewer features repeats some."""

    def sample(line: Cutting) -> Array:
        vectors = features_of(extractor, line, each / POINTS_PER_LINE).vectors
        return vectors[np.resize(np.random.default_rng(seed).permutation(len(vectors)), each)]

    return _for_each(sample, lines)


def fit_centres(extractor: Extractor, lines: Sequence[Cutting], seed: int) -> Array:
    """The centres that k-means finds among the features of these lines."""
    lines = _spread(lines)
    each = min(-(-_CLUSTERED_FEATURES // len(lines)), _WHITENED_POINTS // 4)
    features = np.unique(np.concatenate(sample_features(extractor, lines, each, seed)), axis=0)
    with threadpool_limits(1):  # threads would add up in an order that changes from run to run
        means = KMeans(min(CLUSTERS, len(features)), max_iter=50, random_state=seed).fit(features)
    return np.asarray(means.cluster_centers_, np.float32)


def fit_whitening(sums: Array, seed: int) -> dict[str, Array]:
    """PCA whitening to 256 numbers, or to fewer where there are too few lines to estimate so many directions."""
    vectors = power_norm(sums)
    mean = vectors.mean(0)
    _, spread, directions = randomized_svd(vectors - mean, min(SIZE, len(vectors) // 2), random_state=seed)
    # Only the ratios of the spreads matter. A direction without any, as copies of one line leave, is dropped.
    gain = np.divide(spread[0], spread, out=np.zeros_like(spread), where=spread > 1e-3 * spread[0])
    return {"mean": mean, "axes": (directions.T * gain).astype(np.float16)}


def write_encoder(
    path: Path,
    state: dict[str, Array],
    pool: Callable[[Array], Array],
    extractor: Extractor,
    lines: Sequence[Cutting],
    seed: int,
) -> None:
    """Write an encoder's `state`, with a whitening of the sums that `pool` makes of each line's features."""
    sums = _for_each(
        lambda line: pool(features_of(extractor, line, _WHITENED_POINTS / POINTS_PER_LINE).vectors), _spread(lines)
    )
    state = state | fit_whitening(sums, seed)
    path.write_bytes(save({name: np.ascontiguousarray(values) for name, values in state.items()}))


def _spread(lines: Sequence[Cutting]) -> Sequence[Cutting]:
    return lines[:: -(-len(lines) // _MOST_LINES)]


def _for_each(work: Callable[[Cutting], Array], lines: Sequence[Cutting]) -> Array:
    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.stack(list(pool.map(work, lines)))
