"""Reads. Each starts from a project, or from a track that was found through one."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import Http404
from django.utils import timezone

from evalsvc.core.data import paging
from evalsvc.core.data.metadata import with_metadata
from evalsvc.core.data.selectors import evidence_of, mentioning, one_or_404, score_of
from evalsvc.core.masking import masked, masked_filters
from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.models import Project
from evalsvc.core.topics.selectors import QUERY, placed_in
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from tracking import facets
from tracking.feedback.selectors import attach_comments
from tracking.health import explain_waiting
from tracking.inputs import missing_from_query
from tracking.models import QUERY_STATES, Facet, Trace, TraceState, Track, TrackHour
from tracking.otlp.spans import is_trace_id
from tracking.totals import Totals

# As a filter's state: every trace that holds a query, scored or not.
ANY_QUERY = "any_query"
# Ids are dealt into lots by the golden ratio, so that a sample cannot fall into step with traffic that repeats.
LOTS, LOT_STEP = 2**20, 648_055


def tracks_of(project: Project) -> QuerySet[Track]:
    return project.tracks.filter(deleted_at=None)


def track_of(project: Project, uid: str) -> Track:
    return one_or_404(tracks_of(project), uid=uid)


def totals_by_track(tracks: list[Track], since: datetime) -> defaultdict[int, Totals]:
    totals: defaultdict[int, Totals] = defaultdict(Totals)
    for hour in TrackHour.objects.filter(track__in=tracks, hour__range=(since, timezone.now())):
        totals[hour.track_id] += Totals.from_stored(vars(hour))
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
    topic: UUID | None = None

    @property
    def states(self) -> tuple[str, ...]:
        return QUERY_STATES if self.state == ANY_QUERY else (self.state,)


def filtered_traces(track: Track, filters: Filters) -> QuerySet[Trace]:
    lookups = {
        "state__in": filters.states,
        "started_at__gte": filters.since,
        "started_at__lt": filters.until,
        "status": filters.status,
        "diagnosis": filters.diagnosis,
        "score__lt": filters.below,
        "score__gt": filters.above,
    }
    traces = track.traces.all()
    if filters.metric:
        check_known("metric", [filters.metric], track.catalogue)
        traces = traces.alias(score=score_of(filters.metric)).filter(score__isnull=False)
    if filters.q:
        traces = traces.filter(mentioning(masked(track, filters.q)))
    if filters.topic:
        traces = traces.filter(QUERY.among(placed_in(track.uid, filters.topic)))
    traces = with_metadata(traces, masked_filters(track, filters.meta))
    return traces.filter(**{lookup: value for lookup, value in lookups.items() if value is not None})


def matching_ids(track: Track, filters: Filters, cursor: str | None = None, share: float = 1) -> "QuerySet[Any, int]":
    """The same traces, newest first, found through a facet if the filters have one. `share` thins them evenly."""
    traces = filtered_traces(track, filters)
    rows: QuerySet[Any] = traces
    id_field = "pk"
    if (proposed := _facets(track, filters)) is not None:
        rows, id_field = proposed.filter(Exists(traces.filter(pk=OuterRef("trace_id")))), "trace_id"
    if share < 1:
        rows = rows.alias(lot=F(id_field) * LOT_STEP % LOTS).filter(lot__lt=math.ceil(share * LOTS))
    return paging.after_cursor(rows, "started_at", cursor, id_field).values_list(id_field, flat=True)


def count_candidates(track: Track, filters: Filters) -> int:
    """How many traces `matching_ids` may have to put to the filters. Only an index is read."""
    if (proposed := _facets(track, filters)) is not None:
        return proposed.count()
    return filtered_traces(track, Filters(filters.state, filters.since, filters.until)).count()


def _facets(track: Track, filters: Filters) -> QuerySet[Facet] | None:
    if filters.state not in (ANY_QUERY, *QUERY_STATES) or not (filters.meta or filters.metric):
        return None
    choices = [facets.of_metadata(track.pk, key, value) for key, value in masked_filters(track, filters.meta).items()]
    if filters.metric:
        choices.append(facets.of_score(track.pk, filters.metric, filters.below, filters.above))
    times = {"started_at__gte": filters.since, "started_at__lt": filters.until}
    within = {lookup: time for lookup, time in times.items() if time}
    return facets.fewest([choice.filter(**within) for choice in choices])


def page_of_queries(track: Track, filters: Filters, limit: int, cursor: str | None) -> paging.Page[Trace]:
    listed = Trace.objects.filter(pk__in=matching_ids(track, filters, cursor)[: limit + 1])
    brief = listed.defer("retrieved_contexts", "reference", "sources")
    page = paging.newest_first(brief, "started_at", limit, cursor=None)
    explain_waiting(track, page.items)
    attach_comments(track, page.items)
    return page


def query_of(track: Track, trace_id: str, position: int = 0) -> Trace:
    if not is_trace_id(trace_id):
        raise Http404
    trace = one_or_404(track.traces.all(), trace_id=trace_id.lower(), position=position)
    if trace.state != TraceState.SCORED:
        explain_waiting(track, [trace])
        raise Http404(f"This trace is not scored: its state is {trace.state}. {trace.reason}")
    # Cells outlive a change of the track's metrics, and are saved before the query that they belong to.
    evidence = evidence_of(track.uid, [trace.pk])[trace.pk]
    trace.evidence = {metric: evidence[metric] for metric in trace.metrics if metric in evidence}
    attach_comments(track, [trace])
    if hasattr(trace, "user_comment"):
        trace.evidence[USER_FEEDBACK] = {"comment": trace.user_comment}
    trace.missing_inputs = missing_from_query(track, trace)
    return trace


def queries_beside(trace: Trace) -> QuerySet[Trace]:
    """All of its trace's, in order and with itself."""
    same = Trace.objects.filter(track=trace.track_id, trace_id=trace.trace_id)
    return same.only("trace_id", "position", "state", "reason", "user_input", "diagnosis").order_by("position")
