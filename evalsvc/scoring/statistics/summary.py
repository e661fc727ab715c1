"""Sums up one metric's scores."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TypedDict

import numpy as np
import scipy

Interval = tuple[float, float]


class Summary(TypedDict):
    mean: float | None
    p10: float | None
    p50: float | None
    p90: float | None
    count: int


def summarise(scores: Sequence[float]) -> Summary:
    if not scores:
        return Summary(mean=None, p10=None, p50=None, p90=None, count=0)
    p10, p50, p90 = (round(float(score), 6) for score in np.percentile(scores, [10, 50, 90]))
    return Summary(mean=round(float(np.mean(scores)), 6), p10=p10, p50=p50, p90=p90, count=len(scores))


def margin_of_error(count: int, variance: float, confidence: float = 0.95) -> float:
    return _students_t(count, confidence) * math.sqrt(variance / count)


# A month of hours asks for the same few, thousands of times.
@lru_cache(maxsize=4096)
def _students_t(count: int, confidence: float) -> float:
    return float(scipy.special.stdtrit(count - 1, (1 + confidence) / 2))


def score_interval(count: int, mean: float, variance: float) -> Interval | None:
    """Student's 95% interval for the mean of some scores. One score says nothing of their spread."""
    if count < 2:
        return None
    margin = margin_of_error(count, variance)
    return round(max(0.0, mean - margin), 6), round(min(1.0, mean + margin), 6)


def interval_of(scores: Sequence[float]) -> Interval | None:
    if len(scores) < 2:
        return None
    return score_interval(len(scores), float(np.mean(scores)), float(np.var(scores, ddof=1)))


def histogram_of(scores: Sequence[float]) -> list[int]:
    """The number of scores in each tenth of [0, 1]. The last tenth includes 1."""
    counts, _ = np.histogram(np.round(scores, 6), np.arange(11) / 10)
    return [int(count) for count in counts]
