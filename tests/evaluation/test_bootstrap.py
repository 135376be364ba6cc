import numpy as np
import pytest

from iiifwr.evaluation.bootstrap import bootstrap, bootstrap_mean


def test_the_quick_mean_agrees_with_the_general_bootstrap():
    rng = np.random.default_rng(1)
    groups, values = rng.integers(12, size=90), rng.random(90)
    quick, general = bootstrap_mean(groups, values), bootstrap(groups, lambda rows: values[rows].mean())
    assert (quick.value, quick.low, quick.high) == pytest.approx((general.value, general.low, general.high))
    assert quick.low < values.mean() < quick.high


def test_copies_within_a_group_do_not_narrow_the_interval():
    values, groups = np.random.default_rng(2).random(30), np.arange(30)
    once, often = bootstrap_mean(groups, values), bootstrap_mean(groups.repeat(50), values.repeat(50))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))
    assert once.high - once.low == pytest.approx(2 * 1.96 * values.std() / 30**0.5, rel=0.15)


def test_resamples_without_a_figure_are_left_out():
    found = bootstrap(["a", "b", "c"], lambda rows: 0.5 if 0 in rows else np.nan)
    assert found.percent() == "50.0 (50.0–50.0)"
