"""Tells a real fall in a stream of scores from chance. Scores are in [0, 1], oldest first, and higher is better."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

from evalsvc.scoring.statistics.summary import margin_of_error

Scores = NDArray[np.float64]

# The newest scores are tested against all that came before them.
RECENT = 300
MAX_PAST = 10_000
MIN_BASELINE = 50
# Floors and recoveries are judged on this many of the newest scores.
WINDOW = 100
MIN_WINDOW = 10

# The past is reduced to its counts at these scores.
STEPS = 100
LEVELS = np.linspace(0, 1, STEPS + 1)

HOUR = 3600
DAY = 24 * HOUR
SECONDS_A_MONTH = 30 * DAY
EARLIER_DAYS = 7

# For a number of the newest scores, those of the same hours on each earlier day.
EarlierDays = Callable[[int], Sequence[Scores]]


def find_fall(
    scores: Scores, seconds: float, size: float, newest: int = RECENT, earlier_days: EarlierDays | None = None
) -> tuple[float, int] | None:
    """A CUSUM test for a fall of about `size` or more, in scores that took `seconds` to arrive.

    Returns the earlier mean and the number of scores since the fall began, which is within the `newest`.
    """
    split = max(MIN_BASELINE, len(scores) - min(newest, RECENT, len(scores) // 2))
    baseline, recent = scores[:split], scores[split:]
    if not len(recent):
        return None
    needed = _evidence_needed(len(scores) / max(seconds, 1))
    evidence = _evidence(baseline, recent, size)
    if evidence.max() < needed:
        return None
    earlier_mean, count = float(baseline.mean()), int(evidence.argmax()) + 1
    # People ask other things at night, so a fall must also stand out from what is usual at this time of day.
    usual = _usual(earlier_days(count) if earlier_days else [])
    # A deep fall is a fault even if it comes every day.
    is_a_guide = len(usual) >= MIN_BASELINE and usual.mean() > earlier_mean - 2 * size
    if is_a_guide and _evidence(usual, recent[-count:], size).max() < needed:
        return None
    return earlier_mean, count


def same_hours(start: float, end: float) -> list[tuple[float, float]]:
    """A span of time in seconds, an hour wider each way, on each earlier day. Empty if it covers the day."""
    if end - start > DAY - 2 * HOUR:
        return []
    return [(start - HOUR - days * DAY, end + HOUR - days * DAY) for days in range(1, EARLIER_DAYS + 1)]


def has_recovered(scores: Scores, earlier_mean: float, size: float) -> bool:
    """The bar is well above the one for a fall, so that an alert does not flap."""
    return len(scores) >= MIN_WINDOW and current_mean(scores) >= earlier_mean - min(size, earlier_mean / 2) / 3


def current_mean(scores: Scores) -> float:
    """Rounded, so that scores which equal a floor are not under it."""
    return round(float(scores[-WINDOW:].mean()), 9)


def is_clearly_under(scores: Scores, floor: float) -> bool:
    window = scores[-WINDOW:]
    if len(window) < MIN_WINDOW:
        return False
    # Far stricter than 95%, because the question is asked again with every few scores.
    return current_mean(window) + margin_of_error(len(window), float(window.var(ddof=1)), confidence=0.999) < floor


def _usual(days: Sequence[Scores]) -> Scores:
    """The worst day is left out, so that one incident does not excuse the next."""
    return np.concatenate([np.empty(0), *sorted(filter(len, days), key=np.mean)[1:]])


def _evidence(baseline: Scores, recent: Scores, size: float) -> Scores:
    """For a fall that began one score ago, two scores ago, and so on."""
    return np.cumsum(_log_likelihood_ratios(baseline, recent[::-1], size))


def _log_likelihood_ratios(baseline: Scores, recent: Scores, size: float) -> Scores:
    """Scores are skewed, so the fallen distribution is the baseline's own, tilted until its mean is `size` lower."""
    counts = np.bincount(_level(baseline), minlength=len(LEVELS))
    # One of each extreme, so that a past of nothing but perfect scores does not make the first bad one a proof.
    counts[[0, -1]] += 1
    shares = counts / (len(baseline) + 2)
    mean = shares @ LEVELS
    excess = shares * (LEVELS - max(mean - size, mean / 2))
    # At this tilt a single zero outweighs all the other scores, so the root lies below it.
    steepest = 2 * STEPS * math.log(2 * len(baseline))
    tilt = scipy.optimize.brentq(lambda tilt: np.exp(-tilt * LEVELS) @ excess, 0, steepest, xtol=1e-3)
    # A short past gives an uncertain mean, and the new scores get the benefit of that doubt.
    doubt = math.sqrt(shares @ (LEVELS - mean) ** 2 / len(baseline))
    return np.asarray(-tilt * (LEVELS[_level(recent)] + doubt) - math.log(shares @ np.exp(-tilt * LEVELS)))


def _level(scores: Scores) -> NDArray[np.intp]:
    return (scores * STEPS + 0.5).astype(np.intp)


def _evidence_needed(scores_a_second: float) -> float:
    """A busier track has more chances of a bad run. The offset gives about one false alert in two months."""
    return min(max(math.log(scores_a_second * SECONDS_A_MONTH) - 2.2, 6), 14)
