"""Stores what became of traces, and keeps the hourly totals and the facets in step."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import timezone

from evalsvc.core.work.leases import FINISHED, Lease
from tracking.feedback.thumbs import Thumbs
from tracking.hours import recounting
from tracking.models import Trace, TraceState
from tracking.reading import QUERY_FIELDS

logger = logging.getLogger(__name__)

SPANS_KEPT = timedelta(days=7)
SCORE_FIELDS = ("judge", "judge_id", "scores", "null_reasons", "diagnosis", "standalone_question")


@dataclass(frozen=True)
class Outcome:
    # The worker's own copy, as it was claimed, with its query and any scores filled in.
    trace: Trace
    state: TraceState
    reason: str = ""

    @property
    def findings(self) -> dict[str, Any]:
        """What may be stored of that copy. Its other fields may be stale, since ingest and billing write them too."""
        found = {name: getattr(self.trace, name) for name in (*QUERY_FIELDS, *SCORE_FIELDS)}
        return found | {"state": self.state, "reason": self.reason}


def settle(lease: Lease[Trace], outcomes: Sequence[Outcome]) -> None:
    if not outcomes:
        return
    with lease.finishing([outcome.trace.pk for outcome in outcomes]) as held:
        stored = held.only("state", "span_count", "due_at").in_bulk()
        track_id = outcomes[0].trace.track_id
        with recounting(track_id, held):
            for outcome in outcomes:
                Trace.objects.filter(pk=outcome.trace.pk).update(**_changes(outcome, stored[outcome.trace.pk]))
            # Read under the lock, since a thumb may have come while the trace was being scored.
            Thumbs(track_id, (outcome.trace.trace_id for outcome in outcomes)).put_on(held)
    for outcome in outcomes:
        level = logging.WARNING if outcome.state == TraceState.FAILED else logging.INFO
        logger.log(level, "Trace is %s. trace=%s", outcome.state, outcome.trace.trace_id)


def _changes(outcome: Outcome, stored: Trace) -> dict[str, Any]:
    gained_spans = stored.span_count != outcome.trace.span_count
    schedule = FINISHED | {
        "due_at": stored.due_at if gained_spans else None,
        "settled_at": timezone.now(),
        "spans_expire_at": timezone.now() + SPANS_KEPT,
    }
    # Only a score replaces a score, and no other verdict stands if spans came while it was being reached.
    if outcome.state != TraceState.SCORED and (stored.state == TraceState.SCORED or gained_spans):
        return schedule
    return outcome.findings | schedule
