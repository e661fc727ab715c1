"""How often comparisons by group, and rankings, are wrong, in seeded simulations through `compare` and `rank`."""

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.decisions import CORRELATION, as_run, table_of_scores
from benchmarks.harness.report import Target, conclude, print_machine, progress
from benchmarks.harness.trials import Rng, average
from evalsvc.scoring.comparison import compare, rank
from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.statistics.drift import Scores

GROUPS = 10
RUNS = 5
FAITHFULNESS = STANDARD.index("faithfulness")
KINDS = ("independent", "correlated", "messy")
EMPTY_ANSWERS = 0.05


def scores(rng: Rng, rows: int, kind: str) -> Scores:
    """A messy score is only a pass or a failure, and some answers are empty."""
    table = table_of_scores(rng, rows, CORRELATION if kind == "correlated" else 0)
    if kind == "messy":
        table = (rng.random(table.shape) < table).astype(float)
        table[rng.random(rows) < EMPTY_ANSWERS] = float("nan")
    return table


def by_group(baseline: Scores, candidate: Scores) -> dict[str, Any]:
    return compare(as_run(baseline, GROUPS), as_run(candidate, GROUPS), by="group")


def false_verdict_in_groups(rng: Rng, rows: int, kind: str) -> bool:
    """Whether equal systems get any verdict, better or worse, in any group or in the whole."""
    found = by_group(scores(rng, rows, kind), scores(rng, rows, kind))
    verdicts = {each["verdict"] for part in (found, *found["groups"]) for each in part["metrics"].values()}
    return found["outcome"] == "regressed" or verdicts != {"no_clear_difference"}


def ruined_group_named(rng: Rng, rows: int, kind: str) -> bool:
    """Faithfulness halves in one group and doubles in another, so the whole hardly moves."""
    baseline, candidate = scores(rng, rows, kind), scores(rng, rows, kind)
    candidate[0::GROUPS, FAITHFULNESS] /= 2
    baseline[1::GROUPS, FAITHFULNESS] /= 2
    found = by_group(baseline, candidate)
    worst = found["groups"][0]
    return (found["outcome"], worst["outcome"], worst["value"]) == ("regressed", "regressed", "0")


def false_verdict_in_ranking(rng: Rng, rows: int, kind: str) -> bool:
    """Whether any of several equal runs is called worse than the best, on any metric."""
    found = rank(as_run(scores(rng, rows, kind)) for _ in range(RUNS))
    return any(each["verdict"] == "worse" for run in found["runs"] for each in run["metrics"].values())


def worse_run_found(rng: Rng, rows: int, kind: str) -> bool:
    """The last run's faithfulness is a fifth lower."""
    tables = [scores(rng, rows, kind) for _ in range(RUNS)]
    tables[-1][:, FAITHFULNESS] *= 0.8
    last = next(run for run in rank(map(as_run, tables))["runs"] if run["position"] == RUNS - 1)
    return bool(last["metrics"]["faithfulness"]["verdict"] == "worse")


def targets(trials: int) -> Iterator[Target]:
    for kind in KINDS:
        progress(f"Simulating {kind} metrics")
        for name, trial, rows in (
            (f"{GROUPS} groups of 20", false_verdict_in_groups, 20 * GROUPS),
            (f"{RUNS} runs of 50", false_verdict_in_ranking, 50),
        ):
            share = average(partial(trial, rows=rows, kind=kind), trials)
            yield Target(f"Any false verdict, {name}, {kind}", share, "at most", 0.06)
    for kind in ("independent", "correlated"):
        for name, trial, rows in (
            (f"A ruined group named, {GROUPS} groups of 30", ruined_group_named, 30 * GROUPS),
            (f"A worse run found, {RUNS} runs of 100", worse_run_found, 100),
        ):
            share = average(partial(trial, rows=rows, kind=kind), trials // 10)
            yield Target(f"{name}, {kind}", share, "at least", 0.95)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.groups_and_runs", description=__doc__)
    parser.add_argument(
        "--trials", type=int, default=1000, help="for each rate of false verdicts (default %(default)s)"
    )
    options = parser.parse_args()
    print_machine()
    return conclude(list(targets(options.trials)))


if __name__ == "__main__":
    sys.exit(main())
