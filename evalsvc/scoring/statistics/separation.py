"""How well scores tell what people call good from what they call bad."""

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from evalsvc.scoring.statistics.good_rate import Values, Z, share_interval
from evalsvc.scoring.statistics.summary import Interval

FOLDS = 5
SHUFFLES = 10

Verdicts = NDArray[np.bool_]


@dataclass(frozen=True)
class Separation:
    auroc: float
    auroc_ci95: Interval
    # A score of at least this is called good.
    threshold: float
    # None until two reviews are good and two bad, since each is tested on a threshold that was chosen without it.
    balanced_accuracy: float | None = None
    balanced_accuracy_ci95: Interval | None = None


def separation(scores: Values, good: Verdicts) -> Separation | None:
    """For scores where higher is better. It takes a good review and a bad one."""
    of_good, of_bad = np.sort(scores[good]), np.sort(scores[~good])
    if not (len(of_good) and len(of_bad)):
        return None
    beaten = np.searchsorted(of_bad, of_good, "left") + np.searchsorted(of_bad, of_good, "right")
    auroc = float(beaten.mean() / 2 / len(of_bad))
    found = round(auroc, 6), _auroc_interval(auroc, len(of_good), len(of_bad)), _best_threshold(of_good, of_bad)
    if min(len(of_good), len(of_bad)) < 2:
        return Separation(*found)
    return Separation(*found, *_held_out_accuracy(of_good, of_bad))


def _best_threshold(of_good: Values, of_bad: Values) -> float:
    """Midway between two scores, or the lowest where no split beats calling everything good."""
    scores = np.unique(np.concatenate([of_good, of_bad]))
    passed = 1 - np.searchsorted(np.sort(of_good), scores) / len(of_good)
    flagged = np.searchsorted(np.sort(of_bad), scores) / len(of_bad)
    best = int(np.argmax((passed + flagged).round(9)))
    return round(float(scores[max(best - 1, 0) : best + 1].mean()), 7)


def _held_out_accuracy(of_good: Values, of_bad: Values) -> tuple[float, Interval]:
    chance = np.random.default_rng(0)  # Seeded, so that a reload shows the same.
    passed = flagged = 0.0
    for _ in range(SHUFFLES):
        good_folds, bad_folds = (chance.permutation(len(side)) % FOLDS for side in (of_good, of_bad))
        for fold in range(FOLDS):
            threshold = _best_threshold(of_good[good_folds != fold], of_bad[bad_folds != fold])
            passed += np.sum(of_good[good_folds == fold] >= threshold) / len(of_good) / SHUFFLES
            flagged += np.sum(of_bad[bad_folds == fold] < threshold) / len(of_bad) / SHUFFLES
    shares, mean = np.array([passed, flagged]), float(passed + flagged) / 2
    ends = np.array([share_interval(passed, len(of_good)), share_interval(flagged, len(of_bad))])
    # The two shares are independent, so their distances to each end add in squares.
    below, above = np.linalg.norm(ends - shares[:, None], axis=0) / 2
    return round(mean, 6), (round(max(0, mean - float(below)), 6), round(min(1, mean + float(above)), 6))


def _auroc_interval(auroc: float, good: int, bad: int) -> Interval:
    """Newcombe's score interval on Hanley and McNeil's variance. Unlike a bootstrap, it has a width at 1."""

    def beyond(true: float) -> float:
        spread = 1 + ((good + bad) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return abs(auroc - true) - Z * math.sqrt(true * (1 - true) * spread / (good * bad))

    inside = min(max(auroc, 1e-9), 1 - 1e-9)
    low, high = (scipy.optimize.brentq(beyond, end, inside) if auroc != end else end for end in (0, 1))
    return round(float(low), 6), round(float(high), 6)
