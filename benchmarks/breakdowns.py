"""How often a breakdown blames one of several equal groups, or finds a worse one, in seeded simulations."""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from benchmarks.decisions import beta_shape
from benchmarks.harness.report import Target, conclude, print_machine
from benchmarks.harness.trials import Rng, average
from evalsvc.scoring.statistics.drift import Scores
from evalsvc.scoring.statistics.groups import Sums, clearly_lower

METRICS = 9
Draw = Callable[[Rng, tuple[int, int]], Scores]

# The metrics are independent, which gives chance the most tries.
SCORES: dict[str, Draw] = {
    "skewed": lambda rng, shape: rng.beta(*beta_shape(), shape),
    "bell-shaped": lambda rng, shape: rng.beta(20, 8, shape),
    "0 or 1": lambda rng, shape: rng.binomial(1, 0.7, shape).astype(float),
    "close, with rare zeros": lambda rng, shape: rng.beta(90, 10, shape) * rng.binomial(1, 0.97, shape),
}
SIZES = {
    "2 groups of 200": [200] * 2,
    "10 groups of 30": [30] * 10,
    "10 groups of 1 to 512": [2**power for power in range(10)],
}


def blamed(table: Scores, sizes: Sequence[int]) -> list[list[str]]:
    """The table has a column for each metric, and the groups' rows one after another."""

    def sums(rows: Scores) -> dict[str, Sums]:
        figures = np.stack([rows.sum(axis=0), (rows**2).sum(axis=0), rows.min(axis=0), rows.max(axis=0)], axis=1)
        return {str(metric): Sums(len(rows), *each) for metric, each in enumerate(figures.tolist())}

    return clearly_lower(list(map(sums, np.split(table, np.cumsum(sizes)[:-1]))), sums(table))


def any_blamed(rng: Rng, draw: Draw, sizes: Sequence[int]) -> bool:
    return any(blamed(draw(rng, (sum(sizes), METRICS)), sizes))


def worse_group_found(rng: Rng, rows: int, fall: float) -> bool:
    """One group of ten is lower on one metric."""
    table = SCORES["skewed"](rng, (10 * rows, METRICS))
    table[:rows, 0] = rng.beta(*beta_shape(0.85 - fall), rows)
    return "0" in blamed(table, [rows] * 10)[0]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.breakdowns", description=__doc__)
    parser.add_argument("--trials", type=int, default=2000, help="for each rate (default %(default)s)")
    rate = partial(average, trials=parser.parse_args().trials)

    print_machine()
    false = [
        Target(f"Any blamed: {groups}, {kind}", rate(partial(any_blamed, draw=draw, sizes=sizes)), "at most", 0.06)
        for kind, draw in SCORES.items()
        for groups, sizes in SIZES.items()
    ]
    found = [
        Target(
            f"{fall} lower found, {rows} rows", rate(partial(worse_group_found, rows=rows, fall=fall)), "at least", 0.9
        )
        for rows, fall in ((30, 0.3), (100, 0.15))
    ]
    return conclude(false + found)


if __name__ == "__main__":
    sys.exit(main())
