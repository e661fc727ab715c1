"""Quick versions of the comparisons in `benchmarks/decisions.py` and `benchmarks/groups_and_runs.py`."""

import numpy as np
import pytest

from benchmarks import groups_and_runs
from benchmarks.decisions import CORRELATION, change_found, false_verdict, ruined_quarter, table_of_scores
from benchmarks.harness.trials import average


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


@pytest.mark.parametrize(
    ("trial", "rows"), [(groups_and_runs.false_verdict_in_groups, 100), (groups_and_runs.false_verdict_in_ranking, 20)]
)
def test_verdicts_allow_for_the_number_of_groups_and_runs(trial, rows):
    # Too few trials to measure 5%, but nearly all would get one if each column were tested alone.
    assert average(lambda rng: trial(rng, rows, "independent"), 12) <= 0.25


def test_a_ruined_group_and_a_worse_run_are_found():
    assert average(lambda rng: groups_and_runs.ruined_group_named(rng, 300, "correlated"), 3) == 1
    assert average(lambda rng: groups_and_runs.worse_run_found(rng, 100, "correlated"), 3) == 1
