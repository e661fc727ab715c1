"""Gives questions their topics: by their meaning, as repeats, or by their words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from evalsvc.core.data.bulk import insert_many
from evalsvc.core.data.db import in_parts
from evalsvc.core.models import Basis, Placement, TopicSet
from evalsvc.core.topics.deletion import forget
from evalsvc.core.topics.source import Question, Source
from evalsvc.scoring.topics.by_words import WordModel

MOST_LEARNED_FROM = 4000


@dataclass(frozen=True)
class Placed:
    question: Question
    basis: Basis
    topic: int | None
    vector: bytes | None = None


def topics_of_embedded(topic_set: TopicSet, questions: Collection[Question]) -> dict[int, int | None]:
    """By digest, for those of the questions that have been embedded before."""
    found: dict[int, int | None] = {}
    for digests in in_parts({question.digest for question in questions}):
        embedded = topic_set.placements.filter(question__in=digests, basis=Basis.MEANING)
        found.update(embedded.values_list("question", "topic"))
    return found


def place_without_embedding(source: Source, topic_set: TopicSet, questions: Collection[Question]) -> list[Placed]:
    known = topics_of_embedded(topic_set, questions)
    placed = [Placed(each, Basis.REPEAT, known[each.digest]) for each in questions if each.digest in known]
    if unknown := [each for each in questions if each.digest not in known]:
        topics = _word_model(source, topic_set).place([each.text for each in unknown])
        placed += [Placed(each, Basis.WORDS, topic) for each, topic in zip(unknown, topics, strict=True)]
    return placed


def _word_model(source: Source, topic_set: TopicSet) -> WordModel:
    """It is learned anew for each turn, so no user's word is stored twice."""
    embedded = topic_set.placements.filter(basis=Basis.MEANING).order_by("-item")
    topics = dict(embedded.values_list("item", "topic")[:MOST_LEARNED_FROM])
    questions = source.questions(topics)
    return WordModel([question.text for question in questions.values()], [topics[item] for item in questions])


def save_placements(source: Source, topic_set: TopicSet, placed: Sequence[Placed]) -> None:
    """Call this inside the lease's fence. What was erased or rewritten in the meantime is dropped."""
    current = source.questions(each.question.item for each in placed)
    kept = _renew_outdated(topic_set, current)
    topics = {None, *topic_set.topics.values_list("pk", flat=True)}
    new = [
        {
            "item": each.question.item,
            "version": each.question.version,
            "question": each.question.digest,
            "basis": each.basis.value,
            "topic_id": each.topic,
            "vector": each.vector,
        }
        for each in placed
        if current.get(each.question.item) == each.question and each.question.item not in kept and each.topic in topics
    ]
    insert_many(Placement(topic_set=topic_set), new)


def _renew_outdated(topic_set: TopicSet, questions: dict[int, Question]) -> set[int]:
    """A query that late spans have changed keeps its placement if its question is the same. Returns those that do."""
    kept, reworded = set(), []
    for some in in_parts(questions):
        for old in topic_set.placements.filter(item__in=some):
            if old.question == questions[old.item].digest:
                Placement.objects.filter(pk=old.pk).update(version=questions[old.item].version)
                kept.add(old.item)
            else:
                reworded.append(old.item)
    forget(topic_set.collection, reworded)
    return kept
