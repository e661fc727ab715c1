"""Tells a real difference between two runs from the judge's noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evalsvc.scoring.statistics.summary import Interval, margin_of_error

SIGNIFICANCE = 0.05
# Up to this many questions that moved, every way of flipping them is tried. Beyond it, as many ways at random.
EXACT_UP_TO = 12

Pair = tuple[float, float]
# A baseline's and a candidate's value for each question, or None where either has none.
Column = Sequence[Pair | None]


@dataclass(frozen=True)
class Difference:
    baseline: float
    candidate: float
    delta: float
    ci95: Interval | None
    count: int


def paired_difference(column: Column) -> Difference | None:
    """The mean difference, with Student's interval."""
    if not (pairs := [pair for pair in column if pair]):
        return None
    baseline, candidate = np.array(pairs, dtype=float).T
    differences = (candidate - baseline).round(9)
    count, delta = len(pairs), float(differences.mean())
    margin = margin_of_error(count, float(differences.var(ddof=1))) if count > 1 else 0.0
    interval = (_tidy(delta - margin), _tidy(delta + margin)) if count > 1 or not delta else None
    return Difference(_tidy(baseline.mean()), _tidy(candidate.mean()), _tidy(delta), interval, count)


def clear_among(columns: Mapping[str, Column]) -> set[str]:
    """The columns that clearly moved. If none really did, the chance of naming any is 5% in all.

    This is Westfall and Young's step-down test. Were the runs alike, each question's two sides could as well be
    swapped. A swap flips all of its metrics together, so metrics that move together count as one try, not as nine.
    """
    names = list(columns)
    moves = np.array([[pair[1] - pair[0] if pair else 0.0 for pair in columns[name]] for name in names]).round(9).T
    if not moves.any():
        return set()
    moves = moves[moves.any(axis=1)]
    # Scaled like this, a column's sum ranks the flips as its t statistic would.
    moves /= np.maximum(np.linalg.norm(moves, axis=0), 1e-12)
    observed = np.abs(moves.sum(axis=0))
    # A block at a time, since the product makes floats of the signs, which takes eight times their memory.
    by_chance = np.abs(np.concatenate([signs @ moves for signs in np.array_split(_flips(len(moves)), 32)]))
    ranked = np.argsort(-observed, kind="stable")
    clear = set()
    for rank, column in enumerate(ranked):
        largest = by_chance[:, ranked[rank:]].max(axis=1)
        if np.mean(largest >= observed[column] - 1e-9) > SIGNIFICANCE:
            break
        clear.add(names[column])
    return clear


def _flips(questions: int) -> NDArray[np.int8]:
    """A row of signs for each way. The first flips nothing, and the seed is fixed so that a verdict never wavers."""
    if questions <= EXACT_UP_TO:
        flipped = (np.arange(2**questions)[:, None] >> np.arange(questions) & 1).astype(np.int8)
    else:
        flipped = np.random.default_rng(0).integers(0, 2, (2**EXACT_UP_TO, questions), dtype=np.int8)
        flipped[0] = 0
    flipped *= -2
    flipped += 1
    return flipped


def _tidy(number: float) -> float:
    """Round, within the range that a difference of scores has. Adding 0.0 turns -0.0 into 0.0."""
    return round(min(1.0, max(-1.0, float(number))), 6) + 0.0
