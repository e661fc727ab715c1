"""How often alerts are wrong or late, in seeded simulations of traffic through the product's own tests."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness.report import Target, conclude, print_machine
from benchmarks.harness.trials import Rng, average
from evalsvc.scoring.statistics import drift
from evalsvc.scoring.statistics.drift import DAY, HOUR, Scores

WEEK = 7 * DAY
DEFAULT_FALL = 0.1
SPREAD = 0.24
# As in the service.
CHECK_SECONDS = 60
TRIALS = 1000
MONTHS = 12

Times = NDArray[np.float64]


def skewed(rng: Rng, means: Scores) -> Scores:
    """Like faithfulness: mostly near 1, with a long tail."""
    weights = means * (1 - means) / SPREAD**2 - 1
    return rng.beta(means * weights, (1 - means) * weights)


def ok_or_not(rng: Rng, means: Scores) -> Scores:
    """What a `problems` rule reads."""
    return (rng.random(len(means)) < means).astype(float)


@dataclass(frozen=True)
class Traffic:
    """Queries arrive at random. Over a day their rate and their mean each swing this far to either side."""

    draw: Callable[[Rng, Scores], Scores]
    mean: float
    mean_swing: float
    queries_an_hour: float = 50
    rate_swing: float = 0.8

    def arrivals(self, rng: Rng, seconds: float) -> Times:
        peak = 1 + self.rate_swing
        times = np.sort(rng.uniform(0, seconds, rng.poisson(peak * self.queries_an_hour * seconds / HOUR)))
        return times[rng.uniform(0, peak, len(times)) < 1 + self.rate_swing * np.sin(2 * np.pi * times / DAY)]

    def means(self, rng: Rng, times: Times) -> Scores:
        """The hard questions come at another time of day in each trial."""
        return self.mean + self.mean_swing * np.sin(2 * np.pi * (times / DAY + rng.random()))


SCORES = Traffic(skewed, mean=0.85, mean_swing=0.05)
PROBLEMS = Traffic(ok_or_not, mean=0.8, mean_swing=0.08)
STEADY_SCORES = replace(SCORES, mean_swing=0, rate_swing=0)


def fall_at(times: Times, scores: Scores, now: int, newest: int = drift.RECENT) -> tuple[float, int] | None:
    """What a rule finds when `now` scores have arrived."""

    def earlier_days(count: int) -> list[Scores]:
        spans = np.searchsorted(times, drift.same_hours(times[now - count], times[now - 1]))
        return [scores[start:end] for start, end in spans]

    first = max(now - drift.MAX_PAST, int(np.searchsorted(times, times[now - 1] - WEEK)))
    return drift.find_fall(scores[first:now], times[now - 1] - times[first], DEFAULT_FALL, newest, earlier_days)


def alerts(times: Times, scores: Scores) -> int:
    """How many start after the first week."""
    started, unreported_from = 0, 0
    firing: tuple[float, int] | None = None
    for now in np.unique(np.searchsorted(times, np.arange(WEEK, times[-1], CHECK_SECONDS))).tolist():
        if firing is None:
            if fall := fall_at(times, scores, now, now - unreported_from):
                started, firing = started + 1, (fall[0], now - fall[1])
        elif drift.has_recovered(scores[firing[1] : now], firing[0], DEFAULT_FALL):
            firing, unreported_from = None, now
    return started


def false_alerts(traffic: Traffic, rng: Rng, days: int = 30) -> int:
    times = traffic.arrivals(rng, WEEK + days * DAY)
    return alerts(times, traffic.draw(rng, traffic.means(rng, times)))


def fall_found(traffic: Traffic, size: float, rng: Rng, within: int = 100) -> bool:
    """The fall begins at any time of the eighth day. 100 queries are two hours of average traffic."""
    times = traffic.arrivals(rng, WEEK + 2 * DAY)
    began = int(np.searchsorted(times, WEEK + rng.uniform(0, DAY)))
    means = traffic.means(rng, times)
    means[began:] -= size
    scores = traffic.draw(rng, means)
    # From the end backwards, where the evidence is nearly always enough.
    return any(fall_at(times, scores, now) for now in range(began + within, began, -1))


def targets(trials: int = TRIALS, months: int = MONTHS) -> list[Target]:
    quiet = {
        "default rule, steady traffic": STEADY_SCORES,
        "default rule, daily cycle": SCORES,
        "default rule, daily cycle, 1,000 queries an hour": replace(SCORES, queries_an_hour=1000),
        "problems, daily cycle": PROBLEMS,
        "problems, daily cycle, 1,000 queries an hour": replace(PROBLEMS, queries_an_hour=1000),
    }
    falls = {
        "A fall of 0.15 alerted in 100 queries, steady traffic": partial(fall_found, STEADY_SCORES, 0.15),
        "A fall of 0.15 alerted in 200 queries, daily cycle": partial(fall_found, SCORES, 0.15, within=200),
        "A rise of 0.3 in problems alerted in 200 queries, daily cycle": partial(fall_found, PROBLEMS, 0.3, within=200),
    }
    return [
        Target(f"False alerts in 30 days: {name}", average(partial(false_alerts, traffic), months), "at most", 1)
        for name, traffic in quiet.items()
    ] + [Target(name, average(trial, trials), "at least", 0.95) for name, trial in falls.items()]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.alert_trials", description=__doc__)
    parser.add_argument("--trials", type=int, default=TRIALS, help="for each fall (default %(default)s)")
    parser.add_argument("--months", type=int, default=MONTHS, help="of each kind of traffic (default %(default)s)")
    options = parser.parse_args()

    print_machine()
    return conclude(targets(options.trials, options.months))


if __name__ == "__main__":
    sys.exit(main())
