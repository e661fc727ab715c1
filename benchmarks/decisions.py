"""How often comparisons and dry runs are wrong, in seeded simulations through the product's own functions."""

import argparse
import math
import sys
from functools import partial
from pathlib import Path
from typing import Any, Final

import numpy as np
from scipy.special import betaincinv, ndtr

from benchmarks.alert_trials import SPREAD
from benchmarks.harness.processes import scratch_folder
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from benchmarks.harness.service import serving, stand_in_judge
from benchmarks.harness.trials import Rng, average
from evalsvc.scoring.comparison import Run, RunRow, compare
from evalsvc.scoring.metrics import STANDARD, ragas
from evalsvc.scoring.statistics.drift import Scores
from evalsvc.scoring.statistics.paired import Moves, clear_among
from evalsvc_sdk import Client

ESTIMATED: Final = ("judge_calls", "prompt_tokens", "completion_tokens", "embedding_tokens")
# How alike a row's nine scores are, as they would be if one good or bad answer moved them all.
CORRELATION = 0.8
MEAN = 0.85


def beta_shape(mean: float = MEAN, spread: float = SPREAD) -> tuple[float, float]:
    weight = mean * (1 - mean) / spread**2 - 1
    return mean * weight, (1 - mean) * weight


def table_of_scores(rng: Rng, rows: int, correlation: float = 0) -> Scores:
    """A row for each question and a column for each metric. Rows are independent, and a Gaussian copula ties each."""
    shared, own = rng.normal(size=(rows, 1)), rng.normal(size=(rows, len(STANDARD)))
    latent = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    return np.asarray(betaincinv(*beta_shape(), ndtr(latent)))


def as_run(table: Scores, groups: int = 1) -> Run:
    """The rows take turns among the groups. A row of NaN is an empty answer, with no scores."""
    return Run(
        rows=[
            RunRow(
                row_id=n,
                user_input=str(n),
                response="" if math.isnan(scores[0]) else "a",
                metadata={"group": str(n % groups)},
                metrics=dict.fromkeys(STANDARD) if math.isnan(scores[0]) else dict(zip(STANDARD, scores, strict=True)),
            )
            for n, scores in enumerate(table.tolist())
        ]
    )


def compared(baseline: Scores, candidate: Scores) -> dict[str, Any]:
    return compare(as_run(baseline), as_run(candidate))


def false_verdict(rng: Rng, rows: int, correlation: float = 0) -> bool:
    """Straight through the test behind the verdicts, since the rest of a comparison takes far longer."""
    baseline, candidate = (table_of_scores(rng, rows, correlation) for _ in range(2))
    return bool(clear_among([Moves(STANDARD, np.arange(rows), candidate - baseline)]))


def change_found(rng: Rng) -> bool:
    """One metric of the nine falls by 0.05. Two independent spreads of 0.2 / sqrt(2) give differences of s.d. 0.2."""
    spread = 0.2 / np.sqrt(2)
    baseline, candidate = (rng.beta(*beta_shape(MEAN, spread), (500, len(STANDARD))) for _ in range(2))
    candidate[:, 0] = rng.beta(*beta_shape(MEAN - 0.05, spread), 500)
    return bool(compared(baseline, candidate)["metrics"]["faithfulness"]["verdict"] == "worse")


def ruined_quarter(rng: Rng, noise: float = 0) -> str:
    """The outcome when 10 answers of 40 score 0. With no noise the other rows keep their scores, as reuse has it."""
    baseline = table_of_scores(rng, 40, CORRELATION)
    candidate = (baseline + rng.normal(0, noise, baseline.shape)).clip(0, 1)
    for column, metric in enumerate(ragas.METRICS):
        if "response" in metric.inputs and metric.higher_is_better:
            candidate[::4, column] = 0
    return str(compared(baseline, candidate)["outcome"])


def comparison_targets(trials: int) -> list[Target]:
    false_verdicts = [
        Target(
            f"Any false verdict, {rows} rows, correlation {correlation:g}",
            average(partial(false_verdict, rows=rows, correlation=correlation), trials),
            "at most",
            0.06,
        )
        for rows in (30, 200)
        for correlation in (0, CORRELATION)
    ]
    found = {
        "A change of 0.05 found, 500 rows": average(change_found, trials // 20),
        "A ruined quarter of 40 rows found": average(lambda rng: ruined_quarter(rng) == "regressed", trials // 4),
        "The same, with noise of s.d. 0.1": average(lambda rng: ruined_quarter(rng, 0.1) == "regressed", trials // 4),
    }
    return false_verdicts + [Target(name, share, "at least", 0.95) for name, share in found.items()]


def estimate_errors(dataset: Path) -> list[Target]:
    """A dry run, beside what the same file then uses at the stand-in judge."""
    with (
        scratch_folder() as data_dir,
        stand_in_judge() as judge,
        serving(data_dir, judge) as service,
        Client(service.url, service.key) as client,
    ):
        estimate = client.jobs.estimate(dataset)["usage"]
        used = client.jobs.wait(client.jobs.create(dataset)["eval_uid"])["usage"]
    counts = [(name, estimate[name], used[name]) for name in ESTIMATED]
    print_table(["Usage", "Estimated", "Used"], [[name, f"{guess:,}", f"{real:,}"] for name, guess, real in counts])
    return [
        Target(f"Dry run's error in {name}", abs(guess / real - 1), "at most", 0.25) for name, guess, real in counts
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.decisions", description=__doc__)
    parser.add_argument(
        "--trials", type=int, default=4000, help="for each rate of false verdicts (default %(default)s)"
    )
    parser.add_argument("--dataset", type=Path, help="a JSONL file with all four columns, to try the dry run on")
    options = parser.parse_args()

    print_machine()
    progress("Comparing")
    targets = comparison_targets(options.trials)
    if options.dataset:
        progress("Estimating")
        targets += estimate_errors(options.dataset)
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
