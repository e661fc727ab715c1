"""Forms topics from the questions that fit none so far."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Count

from evalsvc.core.data.db import in_parts
from evalsvc.core.models import Basis, Topic, TopicSet
from evalsvc.core.topics.founders import MAX_TOPICS, outlines_of
from evalsvc.scoring.topics.clustering import MOST_CLUSTERS, SAME_TOPIC, cluster
from evalsvc.scoring.topics.vectors import centre_of, unpacked

# Ward's method takes time and memory by the square of this.
MOST_CLUSTERED = 4000
# A topic takes one question for each ten that there are, but never more than this many.
FEW = 3
# Once there are topics, strays gather round after round, and must not pass for a new subject.
LATER_SHARE, LATER_LEAST, LATER_MOST = 0.005, 5, 20
# Later groups are merged more readily, or a burst on one subject would become several topics.
LATER_SAME_TOPIC = 0.62
JOINS_A_TOPIC = 0.8


@dataclass(frozen=True)
class Group:
    # Their digests.
    questions: list[int]
    # With repeats.
    size: int
    # The topic that they are another wording of, if any.
    joins: int | None


def find_groups(topic_set: TopicSet) -> list[Group]:
    """The largest first."""
    loose = topic_set.placements.filter(topic=None)
    embedded = loose.filter(basis=Basis.MEANING).order_by("-pk")
    stored = {
        digest: vector for digest, vector in embedded.values_list("question", "vector")[:MOST_CLUSTERED] if vector
    }
    if not stored:
        return []
    digests, vectors = np.array(list(stored)), unpacked(stored.values())
    repeats = dict(loose.filter(basis=Basis.REPEAT).values_list("question").annotate(Count("pk")))
    outlines = outlines_of(topic_set)
    groups = []
    for members in cluster(vectors, LATER_SAME_TOPIC if outlines else SAME_TOPIC):
        centre, questions = centre_of(vectors[members]), digests[members].tolist()
        alike = (topic for topic, outline in outlines.items() if outline.centre @ centre >= JOINS_A_TOPIC)
        groups.append(Group(questions, sum(1 + repeats.get(each, 0) for each in questions), next(alike, None)))
    groups.sort(key=lambda group: -group.size)
    least = _least_size(topic_set.placements.count(), is_first=not outlines)
    room = min(MOST_CLUSTERS, MAX_TOPICS - topic_set.topics.count())
    new = [group for group in groups if not group.joins and group.size >= least]
    return [*new[:room], *(group for group in groups if group.joins)]


def _least_size(placed: int, is_first: bool) -> float:
    if is_first or placed < 10 * FEW:
        return min(1 + placed // 10, FEW)
    return min(max(LATER_SHARE * placed, LATER_LEAST), LATER_MOST)


def save_groups(topic_set: TopicSet, groups: list[Group]) -> None:
    """Call this inside the lease's fence. Questions may have been erased since the groups were found."""
    for group in groups:
        joined = topic_set.topics.filter(pk=group.joins).first() if group.joins else None
        topic = joined or Topic.objects.create(topic_set=topic_set)
        for digests in in_parts(group.questions):
            topic_set.placements.filter(question__in=digests).update(topic=topic)
        if not topic.placements.exists():
            topic.delete()
