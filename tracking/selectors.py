"""Reads. Each starts from an owner, or from a track that was found through one."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from evalsvc.core import paging
from evalsvc.core.metadata import with_metadata
from evalsvc.core.models import User
from evalsvc.core.selectors import evidence_of, mentioning, one_or_404, score_of
from tracking.health import explain_waiting
from tracking.inputs import missing_from_query
from tracking.models import QUERY_STATES, Trace, TraceState, Track, TrackHour
from tracking.totals import Totals

# As a filter's state: every trace that holds a query, scored or not.
ANY_QUERY = "any_query"


def tracks_of(owner: User) -> QuerySet[Track]:
    return owner.tracks.filter(deleted_at=None)


def track_of(owner: User, uid: str) -> Track:
    return one_or_404(tracks_of(owner), uid=uid)


def totals_by_track(tracks: list[Track], since: datetime) -> defaultdict[int, Totals]:
    totals: defaultdict[int, Totals] = defaultdict(Totals)
    for hour in TrackHour.objects.filter(track__in=tracks, hour__range=(since, timezone.now())):
        totals[hour.track_id] += Totals.from_stored(hour.sums, hour.latencies, hour.tallies)
    return totals


@dataclass(frozen=True)
class Filters:
    state: str = TraceState.SCORED
    since: datetime | None = None
    until: datetime | None = None
    status: str | None = None
    diagnosis: str | None = None
    q: str | None = None
    metric: str | None = None
    below: float | None = None
    above: float | None = None
    meta: dict[str, str] = field(default_factory=dict)


def filtered_traces(track: Track, filters: Filters) -> QuerySet[Trace]:
    lookups = {
        "state__in": QUERY_STATES if filters.state == ANY_QUERY else [filters.state],
        "started_at__gte": filters.since,
        "started_at__lt": filters.until,
        "status": filters.status,
        "diagnosis": filters.diagnosis,
        "score__lt": filters.below,
        "score__gt": filters.above,
    }
    traces = track.traces.all()
    if filters.metric:
        traces = traces.alias(score=score_of(filters.metric)).filter(score__isnull=False)
    if filters.q:
        traces = traces.filter(mentioning(filters.q))
    traces = with_metadata(traces, filters.meta)
    return traces.filter(**{lookup: value for lookup, value in lookups.items() if value is not None})


def page_of_queries(track: Track, filters: Filters, limit: int, cursor: str | None) -> paging.Page[Trace]:
    brief = filtered_traces(track, filters).defer("retrieved_contexts", "reference", "metadata", "sources")
    page = paging.newest_first(brief, "started_at", limit, cursor)
    explain_waiting(track, page.items)
    return page


def query_of(track: Track, trace_id: str) -> Trace:
    if not re.fullmatch("[0-9a-fA-F]{32}", trace_id):
        raise Http404
    trace = one_or_404(track.traces.all(), trace_id=trace_id.lower())
    if trace.state != TraceState.SCORED:
        explain_waiting(track, [trace])
        raise Http404(f"This trace is not scored: its state is {trace.state}. {trace.reason}")
    # Cells outlive a change of the track's metrics, and are saved before the query that they belong to.
    evidence = evidence_of(track.uid, [trace.pk])[trace.pk]
    trace.evidence = {metric: evidence[metric] for metric in trace.metrics if metric in evidence}
    trace.missing_inputs = missing_from_query(track, trace)
    return trace
