"""The share of all rows that people would call good, from a few reviews and the judge's score for every row.

This is PPI++ (Angelopoulos, Duchi and Zrnic, 2023). The reviews' own share is moved by how far their scores stray from
the mean of all scores, times a weight that is tuned on the reviews. A judge that tells nothing gets none.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evalsvc.scoring.statistics.summary import Interval

MIN_REVIEWS = 20
Z = 1.959964
# A judge that has made no mistake in a few reviews is not yet shown to make none, so it is charged this many.
UNSEEN_MISTAKES = 2

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Population:
    """Sums over all the rows, of scores for which higher is better."""

    size: int
    scored: int = 0
    total: float = 0
    squares: float = 0

    @classmethod
    def of(cls, scores: Values) -> "Population":
        known = scores[~np.isnan(scores)]
        return cls(len(scores), len(known), float(known.sum()), float(known @ known))

    @property
    def mean(self) -> float:
        return self.total / self.scored if self.scored else 0

    @property
    def variance(self) -> float:
        """A row with no score stands at the mean, where it moves nothing."""
        return max(self.squares - self.total * self.mean, 0) / self.size

    def turned(self) -> "Population":
        """With one minus each score."""
        return Population(self.size, self.scored, self.scored - self.total, self.scored - 2 * self.total + self.squares)


@dataclass(frozen=True)
class GoodRate:
    estimate: float
    ci95: Interval
    count: int
    judge_weight: float
    # How many reviews it would take to be as sure without the judge.
    worth_reviews: int
    reviews_to_halve: int


def good_rate(verdicts: Values, scores: Values, population: Population) -> GoodRate | None:
    """`verdicts` are those of a random sample, from 0 for bad to 1 for good, and its `scores` are NaN where null."""
    count, size = len(verdicts), max(population.size, len(verdicts))
    if count < MIN_REVIEWS:
        return None
    strays = np.nan_to_num(scores - population.mean)
    weight = _weight(verdicts, strays, population.variance)
    estimate = float(np.clip(verdicts.mean() - weight * strays.mean(), 0, 1))
    gain = _gain(verdicts, strays, population.variance) if weight else 1

    def width(reviews: int, gain: float) -> float:
        low, high = share_interval(estimate, _effective(reviews, size) * gain)
        return high - low

    def reviews_for(wanted: float, gain: float) -> int:
        return 1 + bisect_left(range(1, size), True, key=lambda reviews: width(reviews, gain) <= wanted)

    return GoodRate(
        round(estimate, 6),
        share_interval(estimate, _effective(count, size) * gain),
        count,
        round(weight, 6),
        worth_reviews=reviews_for(width(count, gain), 1),
        reviews_to_halve=max(reviews_for(width(count, gain) / 2, gain) - count, 0),
    )


def share_interval(share: float, count: float) -> Interval:
    """Agresti and Coull's 95% interval, which holds near 0 and 1 too. Rounding only widens it."""
    padding = Z**2 / count
    centre = (share + padding / 2) / (1 + padding)
    margin = Z * math.sqrt(centre * (1 - centre) / (count + Z**2))
    return max(0, math.floor((centre - margin) * 1e6) / 1e6), min(1, math.ceil((centre + margin) * 1e6) / 1e6)


def _effective(count: int, size: int) -> float:
    """A sample says more of a population of which it is a large part."""
    return count * (size - 1) / (size - count) if count < size else math.inf


def _weight(verdicts: Values, strays: Values, variance: float) -> float:
    covariance = float(np.mean(verdicts * strays) - verdicts.mean() * strays.mean())
    return float(_slope(np.float64(covariance), strays.var(), variance))


def _slope(covariance: "Values | np.float64", in_sample: "Values | np.float64", in_all: float) -> Values:
    """Scores that happen to lie close together in the sample must not make a steep line."""
    return np.asarray(np.maximum(covariance, 0) / np.maximum(in_sample, max(in_all, 1e-9)))


def _gain(verdicts: Values, strays: Values, variance: float) -> float:
    """What a review is worth with the judge's help. Each is foretold from the others, so tuning cannot flatter it."""

    def others(values: Values) -> Values:
        return np.asarray((values.sum() - values) / (len(values) - 1))

    verdict, stray = others(verdicts), others(strays)
    weights = _slope(others(verdicts * strays) - verdict * stray, others(strays**2) - stray**2, variance)
    alone = verdicts - verdict
    helped = alone - weights * (strays - stray)
    return float((alone @ alone + UNSEEN_MISTAKES) / (helped @ helped + UNSEEN_MISTAKES))
