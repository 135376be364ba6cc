import numpy as np
import pytest
from sklearn.metrics import average_precision_score
from sklearn.neighbors import NearestNeighbors

from iiifwr.evaluation.hands import metrics
from iiifwr.evaluation.hands.metrics import RANKS, Samples, retrieve
from iiifwr.plugin.pooling import unit

PROTOCOLS = ("itself", "same page", "same document")


def random_samples(seed, count=70):
    rng = np.random.default_rng(seed)
    pages = rng.integers(40, size=count)
    vectors = rng.normal(size=(6, 8))[pages // 7] + rng.normal(size=(count, 8))
    return Samples(unit(np.float32(vectors)), pages // 7, pages // 4, pages)


def by_scikit_learn(queries, gallery, ignored):
    """For each query with a hit: its average precision, and which of its nearest neighbours are hits."""
    for n, vector in enumerate(queries.vectors):
        hit = gallery.writers == queries.writers[n]
        dropped = {
            "itself": np.arange(len(hit)) == n,
            "same page": gallery.pages == queries.pages[n],
            "same document": gallery.documents == queries.documents[n],
        }[ignored]
        vectors, hit = gallery.vectors[~(dropped & hit)], hit[~(dropped & hit)]
        if hit.any():
            nearest = NearestNeighbors(n_neighbors=10, metric="cosine").fit(vectors).kneighbors([vector])[1][0]
            yield average_precision_score(hit, vectors @ vector), hit[nearest]


@pytest.mark.parametrize(
    ("seed", "ignored", "own_gallery"), [(0, p, True) for p in PROTOCOLS] + [(1, "same page", False)]
)
def test_every_metric_agrees_with_scikit_learn(seed, ignored, own_gallery, monkeypatch):
    monkeypatch.setattr(metrics, "_SCORES_AT_ONCE", 300)
    queries = random_samples(seed)
    gallery = queries if own_gallery else random_samples(seed).take(np.arange(18))
    precisions, nearest = map(np.array, zip(*by_scikit_learn(queries, gallery, ignored), strict=True))

    scores = retrieve(queries, gallery, (ignored,))[ignored]
    assert scores.queries == len(precisions)
    assert scores.map.value == pytest.approx(precisions.mean())
    assert scores.map.low < scores.map.value < scores.map.high
    for k in RANKS:
        assert scores.soft_top[k].value == pytest.approx(nearest[:, :k].any(1).mean())
        assert scores.hard_top[k].value == pytest.approx(nearest[:, :k].all(1).mean())


def test_a_system_that_gives_every_sample_one_vector_gains_nothing_from_ties():
    pages = np.arange(10)
    same = Samples(np.ones((10, 1), np.float32), pages // 2, pages // 2, pages)
    found = retrieve(same, same, PROTOCOLS)
    assert found["same page"].map.value == pytest.approx(average_precision_score([1] + [0] * 8, [1] * 9))
    assert found["same page"].soft_top[5].value == 0
    assert "same document" not in found
