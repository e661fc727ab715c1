"""This worker process, and which others are alive."""

import threading
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from evalsvc.core.data.db import writing
from evalsvc.core.models import Worker
from evalsvc.scoring.config import DEFAULT, JudgeConfig

# A worker counts as gone after this many lease periods of silence: long enough for a restart.
ABSENT_LEASES = 5


@dataclass
class ThisWorker:
    uid: uuid.UUID = field(default_factory=uuid.uuid4)
    # A private worker belongs to one `evalsvc eval`. It does that command's job and nothing else.
    private: bool = False
    stopping: threading.Event = field(default_factory=threading.Event)
    seen_at: datetime = field(default_factory=timezone.now)
    awake_since: datetime = field(default_factory=timezone.now)

    @property
    def judges(self) -> dict[str, JudgeConfig]:
        return {DEFAULT: settings.JUDGE, **settings.OTHER_JUDGES}

    @property
    def record(self) -> Worker:
        """What other processes are told. It has no address or key."""
        judges = {name: {"identity": judge.identity, **judge.description} for name, judge in self.judges.items()}
        return Worker(uid=self.uid, judges=judges, private=self.private, seen_at=timezone.now())

    def knows_who_is_gone(self) -> bool:
        """After a restart, a database outage or a laptop's sleep, the others need time to show themselves too."""
        now = timezone.now()
        return now - self.seen_at < _lease() and now - self.awake_since > _absence()


this_worker = ThisWorker()


def announce() -> None:
    now = timezone.now()
    with writing():
        this_worker.record.save()
        Worker.objects.filter(seen_at__lt=now - _absence()).delete()
    if now - this_worker.seen_at > _lease():
        this_worker.awake_since = now
    this_worker.seen_at = now
    # A worker has no port, so a container's health check reads the age of this file.
    (settings.DATA_DIR / "worker.alive").touch()


def sign_off() -> None:
    """Stop counting as live at once, but stay recent, in case this is a restart."""
    with writing():
        Worker.objects.filter(uid=this_worker.uid).update(seen_at=timezone.now() - _lease())


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(private=False, seen_at__gt=timezone.now() - _lease())


def recent_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=timezone.now() - _absence())


def groups_of(workers: Iterable[Worker]) -> set[str]:
    return {group for worker in workers for group in worker.groups}


def why_no_worker(judge: str, workers: Sequence[Worker]) -> str:
    """Empty if one of the workers has the judge."""
    if not workers:
        return "No worker is running."
    return "" if any(judge in worker.judges for worker in workers) else f"No worker has the judge `{judge}`."


def _lease() -> timedelta:
    return timedelta(seconds=settings.LEASE_SECONDS)


def _absence() -> timedelta:
    return ABSENT_LEASES * _lease()
