"""Expiring, fenced claims on work.

A worker that dies stops renewing its lease, and another takes the work over. A worker that only stalled finds
its token replaced, and its writes are dropped.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db.models import F, Max, Q, QuerySet, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from evalsvc.core.data.db import lock, writing
from evalsvc.core.models import Leased

MAX_ATTEMPTS = 5
RETRY_WAIT = timedelta(seconds=2)

L = TypeVar("L", bound=Leased)


class LeaseLostError(Exception):
    """The work was taken over, cancelled or deleted, or this worker is stopping."""


@dataclass
class Lease(Generic[L]):
    """A hold on some rows of `scope`. A row that leaves the scope, as by being cancelled, is no longer held."""

    scope: QuerySet[L]
    token: uuid.UUID
    pks: list[int]

    @property
    def held(self) -> QuerySet[L]:
        return self.scope.filter(pk__in=self.pks, lease_token=self.token)

    @contextmanager
    def fence(self) -> Iterator[QuerySet[L]]:
        """A transaction in which the rows are certainly ours. Entering it renews the lease."""
        with writing():
            if len(lock(self.held)) < len(self.pks):
                raise LeaseLostError
            rows = self.scope.model._base_manager.filter(pk__in=self.pks)
            rows.update(lease_expires_at=_expiry())
            yield rows

    @contextmanager
    def finishing(self, pks: list[int]) -> Iterator[QuerySet[L]]:
        """A fence around some of the rows, after which the lease goes on without them."""
        with Lease(self.scope, self.token, pks).fence() as rows:
            yield rows
        self.pks = [pk for pk in self.pks if pk not in pks]

    def renew(self) -> None:
        with self.fence():
            pass

    def release(self, wait: timedelta = timedelta(0)) -> None:
        """Hand back what is unfinished, and the attempt too, since the fault was not the work's own."""
        self._hand_back(wait, attempts=F("attempts") - 1)

    def fail(self) -> None:
        """Count the attempt. The wait grows with each one, so that a brief fault cannot use them all."""
        attempts = self._ours.aggregate(most=Max("attempts"))["most"] or 0
        self._hand_back(RETRY_WAIT * attempts**2)

    @property
    def _ours(self) -> QuerySet[L]:
        return self.scope.model._base_manager.filter(pk__in=self.pks, lease_token=self.token)

    def _hand_back(self, wait: timedelta, **changes: object) -> None:
        with writing():
            lock(self._ours)
            due_at = Greatest("due_at", Value(timezone.now() + wait))
            self._ours.update(due_at=due_at, lease_token=None, lease_expires_at=None, **changes)


FINISHED: dict[str, Any] = {"due_at": None, "lease_token": None, "lease_expires_at": None, "attempts": 0}


def claimable(scope: QuerySet[L]) -> QuerySet[L]:
    now = timezone.now()
    return scope.filter(Q(lease_expires_at=None) | Q(lease_expires_at__lt=now), due_at__lte=now)


def claim(scope: QuerySet[L], limit: int = 1, among: Q | None = None) -> Lease[L] | None:
    """Take the first rows of `scope` that are due and not held.

    A condition that the claim itself may undo, as on `attempts`, belongs in `among`, which only chooses the rows.
    """
    token = uuid.uuid4()
    with writing():
        free = claimable(scope).filter(among or Q()).select_for_update(skip_locked=True, of=("self",))
        pks = list(free.values_list("pk", flat=True)[:limit])
        scope.model._base_manager.filter(pk__in=pks).update(
            lease_token=token, lease_expires_at=_expiry(), attempts=F("attempts") + 1
        )
    return Lease(scope, token, pks) if pks else None


def _expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)
