"""The interval of a mean, as groups, topics and a track's hours all show it."""

from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from evalsvc.scoring.statistics.good_rate import share_interval
from evalsvc.scoring.statistics.summary import Interval, score_interval


def interval_of_mean(metric: str, count: int, mean: float, variance: float) -> Interval | None:
    # Student's interval has no width where a few thumbs all agree.
    return share_interval(mean, count) if metric == USER_FEEDBACK else score_interval(count, mean, variance)
