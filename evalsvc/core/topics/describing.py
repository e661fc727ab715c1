"""Reads the topics' names and examples from their questions. Neither is stored, so neither can outlive its query."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet

from evalsvc.core.models import TopicSet
from evalsvc.core.topics.founders import FOUNDERS, founders_of
from evalsvc.core.topics.source import QUESTION, Question, Source
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.topics.naming import name_topics

EXAMPLES = 3
NOT_SHOWN_BAD = (Diagnosis.OK, Diagnosis.UNKNOWN)


@dataclass(frozen=True)
class Description:
    uid: UUID
    name: str
    # The most typical first.
    questions: list[Question]


def describe(source: Source, topic_set: TopicSet) -> dict[int, Description]:
    """All at once, since a name is what sets a topic apart from the others."""
    founders, topics = founders_of(topic_set), list(topic_set.topics.order_by("pk"))
    items = [
        founders[topic].most_typical_first
        if topic in founders
        else list(topic.placements.order_by("pk").values_list("item", flat=True)[:FOUNDERS])
        for topic in topics
    ]
    found = source.questions(item for each in items for item in each)
    questions = [[found[item] for item in each if item in found] for each in items]
    names = name_topics([[question.text for question in each] for each in questions])
    return {
        topic.pk: Description(topic.uid, name, each) for topic, name, each in zip(topics, names, questions, strict=True)
    }


def name_of_topic(source: Source, uid: UUID) -> str | None:
    topic_set = TopicSet.objects.filter(collection=source.uid, topics__uid=uid).first()
    described = describe(source, topic_set).values() if topic_set else ()
    return next((each.name for each in described if each.uid == uid), None)


def examples_of(
    source: Source, topic_set: TopicSet, topics: Mapping[int, Description], counts: Mapping[int, int]
) -> dict[int, list[str]]:
    """Only from the chosen rows or queries, so that each example is in the list that its topic leads to."""
    key = source.fields.item
    founders = [question.item for topic in topics.values() for question in topic.questions]
    chosen = set(source.chosen().filter(**{f"{key}__in": founders}).values_list(key, flat=True))
    examples = {}
    for pk, topic in topics.items():
        questions = [question for question in topic.questions if question.item in chosen]
        # Founders that were all chosen and are still so few are all the wordings that there are.
        if len(questions) < min(EXAMPLES, counts[pk], len(topic.questions)):
            members = _members(source, topic_set, pk).order_by(key)
            questions += source.questions(members.values_list(key, flat=True)[:FOUNDERS]).values()
        examples[pk] = list({question.digest: question.text for question in questions}.values())[:EXAMPLES]
    return examples


def repeated_failure(source: Source, topic_set: TopicSet, topic: int, bad_answers: int) -> dict[str, Any] | None:
    """The question that drew most of a topic's bad answers, if one did. Then the fault may not be the subject's."""
    bad = _members(source, topic_set, topic).exclude(diagnosis__in=NOT_SHOWN_BAD)
    counted = bad.values(question=QUESTION).annotate(bad_answers=Count("pk"))
    found: dict[str, Any] | None = counted.order_by("-bad_answers").first()
    return found if found and found["bad_answers"] > max(bad_answers / 2, 1) else None


def _members(source: Source, topic_set: TopicSet, topic: int) -> QuerySet[Any]:
    return source.chosen().filter(source.fields.among(topic_set.placements.filter(topic=topic)))
