"""Tells a group that really scores below the rest from one that was dealt bad rows by chance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from evalsvc.scoring.statistics.paired import SIGNIFICANCE

# So many standard deviations into a tail, nothing is left to add.
TAIL_LENGTH = 12


@dataclass(frozen=True)
class Sums:
    """As much of some scores as a database can give without listing them."""

    count: int
    total: float
    squares: float
    lowest: float
    highest: float

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def spread(self) -> float:
        """The mean squared distance from the mean."""
        return max(self.squares / self.count - self.mean**2, 0) if self.lowest < self.highest else 0

    def negated(self) -> "Sums":
        return Sums(self.count, -self.total, self.squares, -self.highest, -self.lowest)


def clearly_lower(groups: Sequence[Mapping[str, Sums]], whole: Mapping[str, Sums]) -> list[list[str]]:
    """For each group, the measures on which it is clearly below the rest of the whole.

    By Bonferroni's correction, the chance of naming any is at most 5% in all if the groups are really alike.
    """
    level = SIGNIFICANCE / max(sum(map(len, groups)), 1)
    return [[name for name, sums in group.items() if chance_of_so_low(sums, whole[name]) <= level] for group in groups]


def chance_of_so_low(group: Sums, whole: Sums) -> float:
    """The chance that as many scores, drawn from the whole at random, have a mean as low as the group's."""
    others = whole.count - group.count
    if not (group.count and others and whole.spread):
        return 1
    if group.count <= others:
        return _chance_of_total(group.total, group.count, whole)
    # That most rows are low says that the few others are high, which is the sharper question.
    return _chance_of_total(group.total - whole.total, others, whole.negated())


def _chance_of_total(total: float, count: int, whole: Sums) -> float:
    """Scores are skewed, so a t test would blame any small group that holds one of the rare zeros.

    Of all scores with this mean, spread and lowest value, those that take only two values have the heaviest low tail
    (Bennett's bound rests on that). So the whole is taken for such passes and failures, and put to Fisher's exact test.
    With scores of 0 and 1 it is that test and no more.
    """
    if total / count >= whole.mean or whole.mean <= whole.lowest:
        return 1
    passing = whole.mean + whole.spread / (whole.mean - whole.lowest)
    step = passing - whole.lowest
    failures, all_failures = (passing * count - total) / step, (passing * whole.count - whole.total) / step
    return _hypergeometric_tail(failures, count, all_failures, whole.count)


def _hypergeometric_tail(failures: float, drawn: int, all_failures: float, size: int) -> float:
    """The chance of drawing at least so many failures, whose numbers need not be whole."""
    most = min(drawn, all_failures)
    least = min(failures, most)
    terms = min(most - least + 1e-6, TAIL_LENGTH * (1 + math.sqrt(most)))
    counts = least + np.arange(int(terms) + 1)
    ways = _log_choose(all_failures, counts) + _log_choose(size - all_failures, drawn - counts)
    return float(np.exp(ways - _log_choose(size, drawn)).sum())


def _log_choose(size: float, chosen: float | NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    gammaln = scipy.special.gammaln
    return np.asarray(gammaln(size + 1) - gammaln(chosen + 1) - gammaln(size - chosen + 1))
