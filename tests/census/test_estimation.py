import pytest

from benchmarks.census.coverage import Case, measure


@pytest.mark.parametrize(
    "case",
    [
        Case(5000, 0.01, 3.5, 200),
        Case(5000, 0.01, 0, 200),
        Case(5000, 0.1, 2, 100, ranked_before=200),
        Case(5000, 0.1, 2, 100, ranked_after=200),
    ],
)
def test_the_interval_covers_as_often_as_it_claims_and_the_estimate_is_centred(case):
    found = measure(case, trials=120)
    assert found["Covered, %"] >= 95
    assert found["Mean estimate"] == pytest.approx(found["Mean truth"], rel=0.2)
    assert found["Median high"] - found["Median low"] < 0.15 * case.pages
