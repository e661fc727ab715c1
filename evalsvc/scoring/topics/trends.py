"""Tells a topic that really takes a growing share of the questions from one that had a busy day by chance."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from evalsvc.scoring.statistics.groups import Sums, chance_of_so_low
from evalsvc.scoring.statistics.paired import SIGNIFICANCE

# With enough traffic, a rise too small to matter would be clear too.
LEAST_GROWTH = 1.5


class Trend(StrEnum):
    NEW = "new"
    GROWING = "growing"


def find_trends(topics: Sequence[int | None], recent: int) -> dict[int, Trend]:
    """`topics` has each question's, newest first. The first `recent` are set against the rest."""
    now, before = Counter(topics[:recent]), Counter(topics[recent:])
    if not (now and before):
        return {}
    level = SIGNIFICANCE / len(set(topics))
    # A topic that came in strength began before the recent questions did, and is new all the same.
    long_known = set(topics[recent + before.total() // 2 :])
    trends = {}
    for topic, count in now.items():
        if topic is None or count / recent < LEAST_GROWTH * before[topic] / before.total():
            continue
        if chance_of_so_low(_others(count, recent), _others(count + before[topic], len(topics))) <= level:
            trends[topic] = Trend.GROWING if topic in long_known else Trend.NEW
    return trends


def _others(in_topic: int, size: int) -> Sums:
    """Each question as a score: 0 if it is in the topic, and 1 if not."""
    others = size - in_topic
    return Sums(size, others, others, lowest=0, highest=int(others > 0))
