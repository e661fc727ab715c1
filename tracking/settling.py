"""Stores what became of traces, and keeps the hourly totals and the facets in step."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import timezone

from evalsvc.core.work.leases import FINISHED, Lease
from tracking import facets, stats
from tracking.feedback.thumbs import Thumbs
from tracking.models import Trace, TraceState
from tracking.reading import QUERY_FIELDS

logger = logging.getLogger(__name__)

SPANS_KEPT = timedelta(days=7)
SCORE_FIELDS = ("judge", "judge_id", "scores", "null_reasons", "diagnosis", "standalone_question")


@dataclass(frozen=True)
class Outcome:
    # As it was claimed, with its query and any scores filled in.
    trace: Trace
    state: TraceState
    reason: str = ""


def settle(lease: Lease[Trace], outcomes: Sequence[Outcome]) -> None:
    if not outcomes:
        return
    with lease.finishing([outcome.trace.pk for outcome in outcomes]) as held:
        stored = held.only("state", "span_count", "due_at").in_bulk()
        counted_before = stats.counted_hours(held)
        for outcome in outcomes:
            Trace.objects.filter(pk=outcome.trace.pk).update(**_changes(outcome, stored[outcome.trace.pk]))
        track_id = outcomes[0].trace.track_id
        # Read under the lock, since a thumb may have come while the trace was being scored.
        Thumbs(track_id, (outcome.trace.trace_id for outcome in outcomes)).put_on(held)
        stats.update_hours(track_id, added=stats.counted_hours(held), removed=counted_before)
        facets.refresh(held)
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
    found = {name: getattr(outcome.trace, name) for name in (*QUERY_FIELDS, *SCORE_FIELDS)}
    return found | schedule | {"state": outcome.state, "reason": outcome.reason}
