"""The backlog of jobs and tracks whose topics have been asked for."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from evalsvc.core.data.db import writing
from evalsvc.core.models import TopicSet
from evalsvc.core.topics.deletion import forget_all
from evalsvc.core.topics.source import Source
from evalsvc.core.work.backlog import Backlog, Turn
from evalsvc.core.work.leases import Lease, claim, claimable
from evalsvc.core.work.presence import this_worker
from evalsvc.core.work.wakeups import wake
from evalsvc.scoring.errors import CellError, JudgeRefusedError

logger = logging.getLogger(__name__)

QUEUE = "topics"
MODEL_RETRY_WAIT = timedelta(seconds=30)


def topic_set_of(source: Source) -> TopicSet:
    """The first call starts the work, so a job or track whose topics nobody asks for costs nothing."""
    if found := TopicSet.objects.filter(collection=source.uid).first():
        return found
    with writing():
        new = {"project_id": source.project_id, "kind": source.kind, "due_at": timezone.now()}
        wake(QUEUE)
        return TopicSet.objects.get_or_create(collection=source.uid, defaults=new)[0]


def catch_up(topic_set: TopicSet) -> None:
    """Start a round now, over questions of any age. Work that is under way, or waits after a fault, is left alone."""
    idle = TopicSet.objects.filter(pk=topic_set.pk, round__isnull=True, attempts=0, problem="")
    if idle.exclude(placed_until=None).exists():
        with writing():
            idle.update(due_at=timezone.now(), placed_until=None)
            wake(QUEUE)


def _sets() -> QuerySet[TopicSet]:
    return TopicSet.objects.none() if this_worker.private else TopicSet.objects.order_by("due_at")


def waiting_projects() -> Iterable[int]:
    return claimable(_sets()).order_by().values_list("project_id", flat=True).distinct()


def claim_turn(project_id: int) -> Turn | None:
    lease = claim(_sets().filter(project_id=project_id))
    return Turn(lease, take_turn, f"topic_set={lease.pks[0]}") if lease else None


def take_turn(lease: Lease[TopicSet]) -> None:
    # Imported here so that web processes never load onnxruntime.
    from evalsvc.core.topics.rounds import RoundTurn

    if (topic_set := lease.held.first()) is None:
        return
    if (source := import_string(settings.TOPIC_SOURCES[topic_set.kind]).find(topic_set.collection)) is None:
        forget_all(topic_set.collection)
        return
    try:
        RoundTurn(source, topic_set, lease).take()
    except (JudgeRefusedError, CellError) as error:
        logger.warning("Topics wait for their model. collection=%s reason=%s", topic_set.collection, error)
        with lease.fence() as held:
            held.update(problem=f"Topics need an embedding model that runs here, whatever the judge. {error}")
        lease.release(MODEL_RETRY_WAIT)


def measure() -> tuple[int, datetime | None]:
    due = TopicSet.objects.filter(due_at__lte=timezone.now()).aggregate(count=Count("pk"), oldest=Min("due_at"))
    return due["count"], due["oldest"]


# With one thread, topics never take more than one core from scoring.
backlog = Backlog(QUEUE, waiting_projects, claim_turn, measure, threads=1, threads_per_project=1)
