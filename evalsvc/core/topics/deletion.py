"""Takes rows and queries out of their topics."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, Max, OuterRef, QuerySet

from evalsvc.core.data.db import delete_in_batches, in_parts, lock, writing
from evalsvc.core.models import Basis, Placement, Topic, TopicSet
from evalsvc.core.work.leases import FINISHED


def forget(collection: UUID, items: Iterable[int]) -> None:
    """Call this in the transaction that deletes or rewrites them. Any that remain are placed again.

    A worker saves under the same lock, and only for questions that are still there, so it cannot bring one back.
    """
    keys = list(items)
    if not keys or not (locked := lock(TopicSet.objects.filter(collection=collection))):
        return
    for some in in_parts(keys):
        _remove(Placement.objects.filter(topic_set=locked[0]), some)
    Topic.objects.filter(~Exists(Placement.objects.filter(topic=OuterRef("pk"))), topic_set__in=locked).delete()


def _remove(placements: QuerySet[Placement], items: list[int]) -> None:
    """Of the askings of one question only one holds the vector, so it passes to the newest that remains."""
    leaving = placements.filter(item__in=items)
    vectors = dict(leaving.exclude(vector=None).values_list("question", "vector"))
    leaving.delete()
    repeats = placements.filter(question__in=vectors, basis=Basis.REPEAT)
    for question, heir in repeats.values("question").annotate(heir=Max("pk")).values_list("question", "heir"):
        placements.filter(pk=heir).update(basis=Basis.MEANING, vector=vectors[question])


def forget_all(collection: UUID) -> None:
    """Call this once the job or track is hidden."""
    topic_set = TopicSet.objects.filter(collection=collection)
    with writing():
        topic_set.update(**FINISHED)  # A worker that holds it can save nothing more.
    delete_in_batches(Placement.objects.filter(topic_set__in=topic_set))
    delete_in_batches(topic_set)
