"""Tells a real difference between two runs from the judge's noise."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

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


@dataclass(frozen=True)
class Moves:
    """How far some questions moved, with a row for each of them and a column for each name. No value is a move of 0."""

    names: Sequence[Hashable]
    # A question has the same number in every table that it is part of.
    questions: NDArray[np.intp]
    table: NDArray[np.float64]

    @classmethod
    def of(cls, columns: Mapping[Hashable, Column], questions: Sequence[int]) -> "Moves":
        table = np.array([[pair[1] - pair[0] if pair else 0.0 for pair in column] for column in columns.values()])
        return cls(list(columns), np.array(questions, dtype=np.intp), table.reshape(len(columns), len(questions)).T)

    def scaled(self) -> "Moves":
        """Only the questions that moved. Scaled like this, a column's sum ranks the flips as its t statistic would."""
        table = self.table.round(9)
        moved = table.any(axis=1)
        return Moves(self.names, self.questions[moved], table[moved] / np.maximum(np.linalg.norm(table, axis=0), 1e-12))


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


def clear_among(tables: Iterable[Moves]) -> set[Hashable]:
    """The columns that clearly moved. If none really did, the chance of naming any is 5% in all.

    This is Westfall and Young's step-down test. Were the runs alike, each question's two sides could as well be
    swapped. A swap flips the question in every column, so columns that move together count as one try, not as nine.
    """
    moved = [each for each in map(Moves.scaled, tables) if len(each.questions)]
    if not moved:
        return set()
    names = [name for each in moved for name in each.names]
    questions = np.unique(np.concatenate([each.questions for each in moved]))
    places = [np.searchsorted(questions, each.questions) for each in moved]
    observed = np.abs(np.concatenate([each.table.sum(axis=0) for each in moved]))
    weakest_first = np.argsort(-observed, kind="stable")[::-1]
    flips = _flips(len(questions))
    matched = np.zeros(len(names))
    # A block at a time, since the product makes floats of the signs, which takes eight times their memory.
    for signs in np.array_split(flips, 32):
        sums = np.hstack([signs.take(place, axis=1) @ each.table for place, each in zip(places, moved, strict=True)])
        # Each column is held against the largest that chance gives among itself and the weaker ones.
        largest = np.maximum.accumulate(np.abs(sums[:, weakest_first]), axis=1)
        matched[weakest_first] += (largest >= observed[weakest_first] - 1e-9).sum(axis=0)
    clear = takewhile(lambda column: matched[column] / len(flips) <= SIGNIFICANCE, weakest_first[::-1])
    return {names[column] for column in clear}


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
