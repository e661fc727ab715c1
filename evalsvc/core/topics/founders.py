"""A topic's oldest questions stand for it. So it keeps its place and its name however many join."""

from dataclasses import dataclass

import numpy as np

from evalsvc.core.models import Basis, Topic, TopicSet
from evalsvc.scoring.topics.vectors import Outline, Vectors, fit_with_the_rest, unpacked

FOUNDERS = 50
# Every turn and every report reads the founders of all topics.
MAX_TOPICS = 200


@dataclass(frozen=True)
class Founders:
    items: list[int]
    vectors: Vectors

    @property
    def most_typical_first(self) -> list[int]:
        return [self.items[index] for index in np.argsort(-fit_with_the_rest(self.vectors), kind="stable")]


def founders_of(topic_set: TopicSet) -> dict[Topic, Founders]:
    """The oldest topic is first. One whose remaining questions were all placed by their words has none."""
    found = {}
    for topic in topic_set.topics.order_by("pk"):
        embedded = topic_set.placements.filter(topic=topic, basis=Basis.MEANING).order_by("pk")
        if vectors := {item: vector for item, vector in embedded.values_list("item", "vector")[:FOUNDERS] if vector}:
            found[topic] = Founders(list(vectors), unpacked(vectors.values()))
    return found


def outlines_of(topic_set: TopicSet) -> dict[int, Outline]:
    return {topic.pk: Outline.of(founders.vectors) for topic, founders in founders_of(topic_set).items()}
