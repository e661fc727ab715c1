"""The topics as the API and the pages show them."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Case, Exists, Subquery, TextField, Value, When
from django.db.models.functions import Cast

from evalsvc.core.files import disk
from evalsvc.core.groups.breakdown import figures, score_columns, with_scores, worst_first
from evalsvc.core.groups.tallies import Tally, tally
from evalsvc.core.models import Basis, TopicSet
from evalsvc.core.topics.describing import NOT_SHOWN_BAD, describe, examples_of, repeated_failure
from evalsvc.core.topics.founders import MAX_TOPICS
from evalsvc.core.topics.source import ASKS_NOTHING, Source
from evalsvc.core.topics.work import catch_up, topic_set_of
from evalsvc.core.work.leases import MAX_ATTEMPTS
from evalsvc.core.work.presence import live_workers

# A busy track always has a few queries that have only just been scored.
READY_WITH_WAITING = 0.01
# The labels of questions that have no topic. One that has is labelled with its number.
OTHER, WAITING = "other", None
NOTHING = Tally(0, {}, {})


def report_topics(source: Source) -> dict[str, Any]:
    """Also starts the work on whatever has no topic yet."""
    if reason := source.hold_up():
        return _pending(source, reason)
    topic_set = topic_set_of(source)
    if _is_far_from_done(topic_set) and source.chosen().exists():
        return _pending(source, _hold_up(topic_set))
    catalogue = source.metrics()
    questions = source.chosen().exclude(ASKS_NOTHING)
    scores = score_columns(catalogue, source.counted_scores())
    tallies = tally(questions, _label(source, topic_set), scores, most=MAX_TOPICS + 2)
    by_topic, metrics = dict(tallies.groups), with_scores(catalogue, tallies.whole)
    waiting, other = by_topic.pop(WAITING, NOTHING).count, by_topic.pop(OTHER, None)
    if waiting:
        catch_up(topic_set)
    is_ready = waiting <= (READY_WITH_WAITING * tallies.whole.count if source.revisit_after else 0)
    by_words = source.fields.placement(topic_set.placements.filter(basis=Basis.WORDS))
    return {
        "status": "ready" if is_ready else "pending",
        "reason": _hold_up(topic_set) if waiting else None,
        "topics": _topics(source, topic_set, worst_first(by_topic, tallies.whole, metrics)),
        "overall": figures(tallies.whole, metrics),
        "other": figures(other, metrics) if other else figures(NOTHING, {}),
        "left_out": {
            "other": other.count if other else 0,
            "no_question": source.chosen().count() - tallies.whole.count,
            "waiting": waiting,
            "unscored": source.count_unscored(),
        },
        "placed_by_words": source.chosen().filter(Exists(by_words)).count(),
    }


def _is_far_from_done(topic_set: TopicSet) -> bool:
    """Clients ask again and again meanwhile, and adding up a large track each time would cost more than the work."""
    is_first_round = not (topic_set.last_settled or topic_set.placed_until)
    return is_first_round or bool(topic_set.round and topic_set.round["overflows"])


def _pending(source: Source, reason: str | None) -> dict[str, Any]:
    left_out = {"other": 0, "no_question": 0, "waiting": source.chosen().count(), "unscored": source.count_unscored()}
    empty = {"topics": [], "overall": figures(NOTHING, {}), "other": figures(NOTHING, {}), "placed_by_words": 0}
    return {"status": "pending", "reason": reason, "left_out": left_out, **empty}


def _label(source: Source, topic_set: TopicSet) -> Subquery:
    label = Case(
        When(topic__isnull=False, then=Cast("topic", TextField())),
        When(pk__lte=topic_set.last_settled, then=Value(OTHER)),
        output_field=TextField(),
    )
    return Subquery(source.fields.placement(topic_set.placements.all()).values(label=label))


def _hold_up(topic_set: TopicSet) -> str | None:
    if topic_set.attempts > MAX_ATTEMPTS:
        return "The work keeps breaking off, and will be tried again. The log has the cause."
    return disk.problem() or topic_set.problem or (None if live_workers().exists() else "No worker is running.")


def _topics(source: Source, topic_set: TopicSet, groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if not groups:
        return []
    counts = {int(group["value"]): group["count"] for group in groups}
    # A topic may have been erased since it was counted.
    described = {pk: each for pk, each in describe(source, topic_set).items() if pk in counts}
    examples, trends = examples_of(source, topic_set, described, counts), source.trends(topic_set)
    topics = [
        {
            "topic_id": described[pk].uid,
            "name": described[pk].name,
            "examples": examples[pk],
            "bad_answers": count_bad(group["diagnoses"]),
            "diagnosis": next(iter(group["diagnoses"]), None),
            "trend": trends.get(pk),
            "repeated": (
                repeated_failure(source, topic_set, pk, count_bad(group["diagnoses"])) if is_worse(group) else None
            ),
            **{name: value for name, value in group.items() if name != "value"},
        }
        for pk, group in zip(counts, groups, strict=True)
        if pk in described
    ]
    # Ties stay worst first, which orders them where only a user's own metrics were scored.
    return sorted(topics, key=lambda topic: -topic["bad_answers"])


def is_worse(topic: Mapping[str, Any]) -> bool:
    return bool(topic["worse_on"] or topic["more_problems"])


def count_bad(diagnoses: Mapping[str, int]) -> int:
    return sum(count for name, count in diagnoses.items() if name not in NOT_SHOWN_BAD)
