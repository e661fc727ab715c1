"""Quick versions of `benchmarks/alert_trials.py`, and the edges of the tests for a fall."""

from functools import partial

import numpy as np
import pytest

from benchmarks.alert_trials import PROBLEMS, SCORES, STEADY_SCORES, alerts, fall_found, false_alerts, skewed
from benchmarks.harness.trials import average
from evalsvc.scoring.statistics import drift
from evalsvc.scoring.statistics.drift import DAY, HOUR

SECONDS_A_SCORE = HOUR / 50


@pytest.mark.parametrize("traffic", [SCORES, PROBLEMS], ids=["default rule", "problems"])
def test_a_daily_cycle_seldom_raises_an_alert_thanks_to_the_earlier_days(traffic, monkeypatch):
    # A check an hour is enough to tell the two apart.
    monkeypatch.setattr("benchmarks.alert_trials.CHECK_SECONDS", HOUR)
    assert average(partial(false_alerts, traffic), 5) <= 1

    monkeypatch.setattr(drift, "EARLIER_DAYS", 0)
    assert average(partial(false_alerts, traffic), 5) > 1


@pytest.mark.parametrize(
    ("traffic", "size", "queries"), [(STEADY_SCORES, 0.15, 100), (SCORES, 0.15, 200), (PROBLEMS, 0.3, 200)]
)
def test_a_fall_is_alerted_soon(traffic, size, queries):
    assert average(partial(fall_found, traffic, size, within=queries), 200) >= 0.95


def test_a_fall_that_lasts_is_one_alert_and_a_second_fall_is_another():
    means = np.repeat([0.85, 0.7, 0.85, 0.7], [8400, 1000, 500, 300])

    assert alerts(np.arange(len(means)) * SECONDS_A_SCORE, skewed(np.random.default_rng(1), means)) == 2


def test_a_young_track_is_watched_once_it_has_a_past_and_is_seldom_wrong():
    def false_alert(rng):
        scores = skewed(rng, np.full(200, 0.85))
        return any(drift.find_fall(scores[:end], end * SECONDS_A_SCORE, 0.1) for end in range(1, 201))

    assert drift.find_fall(np.array([1.0] * 40 + [0] * 10), DAY, 0.1) is None
    assert drift.find_fall(np.array([1.0] * 50 + [0] * 10), DAY, 0.1) == (1, 10)
    assert average(false_alert, 40) <= 0.05


def test_one_bad_score_after_a_perfect_past_is_no_fall():
    assert drift.find_fall(np.array([1.0] * 200 + [0]), DAY, 0.1) is None
    assert drift.find_fall(np.array([1.0] * 200 + [0] * 5), DAY, 0.1) == (1, 5)


@pytest.mark.parametrize("size", [0.01, 0.1, 1])
@pytest.mark.parametrize("level", [0, 0.004, 0.01, 0.5, 1])
def test_constant_scores_never_fall(level, size):
    assert drift.find_fall(np.full(10_000, level, dtype=float), DAY, size) is None


def test_scores_that_equal_a_floor_are_not_under_it():
    assert not any(drift.is_clearly_under(np.full(n, f / 100), f / 100) for f in range(100) for n in (10, 37, 100))
