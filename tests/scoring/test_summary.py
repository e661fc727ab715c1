import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evalsvc.scoring.statistics.summary import interval_of, summarise


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=2, max_size=50))
def test_summary_agrees_with_the_standard_library(scores):
    deciles = statistics.quantiles(scores, n=10, method="inclusive")
    expected = {"mean": statistics.fmean(scores), "p10": deciles[0], "p50": deciles[4], "p90": deciles[8]}

    assert summarise(scores) == pytest.approx(expected | {"count": len(scores)}, abs=1e-6)


def test_one_score_is_every_percentile():
    assert summarise([0.25]) == {"mean": 0.25, "p10": 0.25, "p50": 0.25, "p90": 0.25, "count": 1}


def test_no_scores_give_nulls():
    assert summarise([]) == {"mean": None, "p10": None, "p50": None, "p90": None, "count": 0}


def test_the_interval_is_students_and_stays_within_the_range_of_scores():
    scores = [0.4, 0.5, 0.55, 0.7]

    assert interval_of(scores) == pytest.approx(tuple(stats.ttest_1samp(scores, 0).confidence_interval()), abs=1e-6)
    assert interval_of([0, 1]) == (0, 1)
    assert interval_of([0.5, 0.5]) == (0.5, 0.5)
    assert interval_of([0.5]) is None
