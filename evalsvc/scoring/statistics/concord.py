"""How well two people agree with each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalsvc.scoring.statistics.good_rate import share_interval
from evalsvc.scoring.statistics.summary import Interval


@dataclass(frozen=True)
class Concord:
    count: int
    same: float
    same_ci95: Interval
    # None where both always say the same thing, as chance would then agree too.
    kappa: float | None


def concord(pairs: Sequence[tuple[bool, bool]]) -> Concord:
    """Of two people's verdicts on the same rows, with Cohen's kappa."""
    first, second = np.array(pairs).T
    same = float(np.mean(first == second))
    by_chance = float(first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean()))
    kappa = round((same - by_chance) / (1 - by_chance), 6) if by_chance < 1 else None
    return Concord(len(pairs), round(same, 6), share_interval(same, len(pairs)), kappa)
