"""Measures of agreement with people's labels, and their intervals."""

import random
import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from evalsvc.scoring.judges.embedded.words import FUNCTION_WORDS
from tools.labelled import Labelled

RESAMPLES = 1000
BINS = 10

Scores = NDArray[np.float64]
Flags = NDArray[np.bool_]
# Takes a score for each row, and whether people called the row good.
Measure = Callable[[Scores, Flags], float]


def auroc(scores: Scores, good: Flags) -> float:
    """The chance that a good row outscores a bad one, with a tie as half."""
    return float((rankdata(scores)[good].mean() - (good.sum() + 1) / 2) / (~good).sum())


def good_flagged(passed: Scores, good: Flags) -> float:
    return float(1 - passed[good].mean())


def balanced_accuracy(passed: Scores, good: Flags) -> float:
    return float(passed[good].mean() + 1 - passed[~good].mean()) / 2


def calibration_error(chances: Scores, good: Flags) -> float:
    """How far the share of good claims is from their confidence, over ten bins of equal width."""
    bins = np.minimum(chances * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, chances - good)).sum() / len(chances))


def measured(measure: Measure, scores: Sequence[float], rows: Sequence[Labelled]) -> float:
    return measure(np.array(scores, float), np.array([row.good for row in rows]))


def with_interval(measure: Measure, scores: Sequence[float], rows: Sequence[Labelled]) -> str:
    """A 95% bootstrap interval. Rows that share a question or a document are drawn together."""
    values, good = np.array(scores, float), np.array([row.good for row in rows])
    names = np.array([row.group for row in rows])
    groups = [np.flatnonzero(names == name) for name in np.unique(names)]
    chance = random.Random(0)
    draws = (np.concatenate(chance.choices(groups, k=len(groups))) for _ in range(RESAMPLES))
    low, high = np.percentile([measure(values[each], good[each]) for each in draws], [2.5, 97.5])
    return f"{measure(values, good):.3f} ({low:.2f} to {high:.2f})"


def word_overlap(row: Labelled, sought: str = "response", searched: str = "retrieved_contexts") -> float:
    """The peer that needs no model: the share of one column's words, less function words, that another has."""

    def words(column: str) -> set[str]:
        value = getattr(row.sample, column)
        return set(re.findall(r"\w+", (value if isinstance(value, str) else " ".join(value)).casefold()))

    wanted = words(sought) - FUNCTION_WORDS
    return len(wanted & words(searched)) / max(len(wanted), 1)


def overlap_threshold(rows: Sequence[Labelled]) -> float:
    """The overlap from which a row passes, for the best balanced accuracy on these rows."""
    scores, good = np.array([word_overlap(row) for row in rows]), np.array([row.good for row in rows])
    return float(max(np.unique(scores), key=lambda limit: balanced_accuracy((scores >= limit).astype(float), good)))
