from dataclasses import replace

import numpy as np
import pytest

from iiifwr.analyse.hands import load_system
from iiifwr.corpus.writers import Scan
from iiifwr.corpus.writers.cuttings import CutPage, cut_page
from iiifwr.errors import IiifwrError
from iiifwr.evaluation.hands.experiments import FEATURES, LEVELS, MERGED, SHORT_QUERIES, WORDS, encode_pages, evaluate
from iiifwr.evaluation.hands.vectors import HALF_PAGE, LINE, PAGE, features_of, page_vectors
from iiifwr.plugin import ModelChoice
from iiifwr.plugin.registry import Plugins
from tests.writer_sets import STYLES, writer_page


@pytest.fixture(scope="module")
def system():
    return load_system(Plugins(), "sift-vlad", ModelChoice())


@pytest.fixture(scope="module")
def evaluation(system):
    pages = [writer_page(writer, seed, document="ab"[seed // 2]) for writer in STYLES for seed in range(3)]
    blank = replace(pages[0], name="blank", load=lambda: Scan(np.full((300, 300, 3), 235, np.uint8)))
    return evaluate(system, encode_pages(system, [*pages, blank], short_lines=True, workers=2))


def queries(evaluation, experiment, ignored="same page"):
    return {case: scores.queries for case, scores in evaluation.cases(experiment, ignored).items()}


def test_each_experiment_has_the_queries_that_the_paper_describes(evaluation):
    assert evaluation.counts == {"writers": 4, "pages": 12, "lines": 36, "words": 156, "words cut at gaps": 0}
    assert evaluation.left_out == {"blank": "No writing was found on it."}
    for ignored in ("itself", "same page", "same document"):
        assert queries(evaluation, LEVELS, ignored) == {"page": 12, "line": 36, "word": 156}
    assert queries(evaluation, SHORT_QUERIES) == {"line": 36, "half page": 24, "page": 12}
    assert queries(evaluation, MERGED) == {"1": 36, "2": 12, "3": 12}
    assert list(queries(evaluation, WORDS).items())[:3] == [("the", 36), ("wine", 36), ("of", 24)]


def test_distinct_hands_are_told_apart(evaluation):
    assert evaluation.cases(LEVELS, "same page")["page"].map.value == 1
    assert evaluation.cases(FEATURES, "same page")["5000"] == evaluation.cases(LEVELS, "same page")["line"]


def test_more_features_come_ever_nearer_to_the_whole_line(system):
    found = page_vectors(system, cut_page(writer_page("Anna", 0))).by_kind
    nearness = [found["features", count][0] @ found[LINE][0] for count in (10, 100, 1000, 5000)]
    assert nearness[0] < nearness[1] < nearness[2] < nearness[3] == pytest.approx(1)


def test_a_larger_sample_is_the_sum_of_its_lines(system):
    lines = cut_page(writer_page("Anna", 0), short_lines=True).lines
    sums = np.stack([system.encoder.pool(features_of(system.extractor, line)) for line in lines])
    found = page_vectors(system, CutPage(lines, [])).by_kind
    expected = {LINE: sums, PAGE: [sums.sum(0)], ("lines", 2): [sums[:2].sum(0)], HALF_PAGE: [sums[:2].sum(0), sums[2]]}
    for kind, rows in expected.items():
        np.testing.assert_allclose(found[kind], system.encoder.finish(np.array(rows)), atol=1e-3)


def test_a_set_without_a_pair_is_refused(system):
    pages = [replace(writer_page(w, 0), load_words=lambda: Scan(np.zeros((9, 9, 3), np.uint8))) for w in STYLES]
    with pytest.raises(IiifwrError, match="No writer has two samples"):
        evaluate(system, encode_pages(system, pages, most_lines=1))
