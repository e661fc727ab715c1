"""Quick versions of the comparisons in `benchmarks/decisions.py`."""

import numpy as np
import pytest

from benchmarks.alert_trials import average
from benchmarks.decisions import CORRELATION, change_found, false_verdict, ruined_quarter, table_of_scores


@pytest.mark.parametrize("correlation", [0, CORRELATION])
def test_equal_systems_seldom_get_a_verdict(correlation):
    # The test's level is 5%, and 300 trials measure that to within 2.5 points.
    assert average(lambda rng: false_verdict(rng, 30, correlation), 300) <= 0.075


def test_the_correlated_metrics_are_correlated():
    table = table_of_scores(np.random.default_rng(1), 2000, CORRELATION)

    assert np.corrcoef(table.T).min() > 0.6


def test_a_small_change_is_found_on_500_rows():
    assert average(change_found, 20) >= 0.95


def test_a_ruined_quarter_of_40_rows_is_found():
    assert average(lambda rng: ruined_quarter(rng) == "regressed", 100) >= 0.95
