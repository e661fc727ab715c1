"""What a worker does with traces that are due: find their queries, and score them."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from evalsvc.core.db import writing
from evalsvc.core.work.backlog import Backlog, Turn
from evalsvc.core.work.batch import Batch
from evalsvc.core.work.leases import FINISHED, MAX_ATTEMPTS, Lease, claim, claimable
from evalsvc.core.work.presence import this_worker
from evalsvc.scoring.config import JudgeConfig, sample_digest
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.errors import JudgeUnavailableError
from evalsvc.scoring.planner import plan
from evalsvc.scoring.samples import Assignment, Usage
from tracking import facets, spending, stats
from tracking.extraction.extract import extract
from tracking.extraction.query import NotAQueryError, Query
from tracking.ingest import span_time
from tracking.inputs import rests_on_lost_text
from tracking.judge_changes import note_judge
from tracking.models import QUEUE, QueryStatus, SpanChunk, Trace, TraceState, Track, TrackDay
from tracking.otlp.spans import read_spans

logger = logging.getLogger(__name__)

BATCH_TRACES = 20
# After this many attempts a trace is tried alone, so that a poisonous one takes no other with it.
ATTEMPTS_IN_COMPANY = 2
SPANS_KEPT = timedelta(days=7)
JUDGE_PAUSE = timedelta(seconds=5)

OUTCOME_FIELDS = [
    *("state", "reason", "judge", "judge_id", "sample_digest", "scores", "null_reasons", "diagnosis"),
    *("user_input", "response", "retrieved_contexts", "nothing_retrieved", "reference", "metadata", "sources"),
    *("started_at", "latency_ms", "status", "error", "telemetry_loss", "model", "tokens"),
]


def tracks_with_work() -> QuerySet[Track]:
    if this_worker.private:
        return Track.objects.none()
    ready = Track.objects.filter(
        Q(paused_until=None) | Q(paused_until__lte=timezone.now()), active=True, judge__in=list(this_worker.judges)
    )
    return ready.filter(Exists(claimable(Trace.objects.filter(track=OuterRef("pk")))))


def waiting_projects() -> Iterable[int]:
    return tracks_with_work().values_list("project_id", flat=True).distinct()


def claim_turn(project_id: int) -> Turn | None:
    track = tracks_with_work().filter(project_id=project_id).order_by("?").first()
    if track is None:
        return None
    traces = Trace.objects.filter(track=track, track__active=True).order_by("due_at")
    oldest_attempts = claimable(traces).values_list("attempts", flat=True).first() or 0
    with writing():
        if oldest_attempts >= ATTEMPTS_IN_COMPANY:
            lease = claim(traces, spending.affordable_traces(track, 1))
        else:
            in_company = Q(attempts__lt=ATTEMPTS_IN_COMPANY)
            lease = claim(traces, spending.affordable_traces(track, BATCH_TRACES), among=in_company)
    return Turn(lease, partial(score_traces, track), f"track={track.uid}") if lease else None


def measure() -> tuple[int, datetime | None]:
    due = Trace.objects.filter(track__active=True, due_at__isnull=False).aggregate(
        count=Count("pk"), oldest=Min("due_at")
    )
    return due["count"], due["oldest"]


backlog = Backlog(QUEUE, waiting_projects, claim_turn, measure)


def score_traces(track: Track, lease: Lease[Trace]) -> None:
    traces = list(lease.held.order_by("pk"))
    over_budget = spending.tokens_left(track) <= 0
    for trace in traces:
        _read(track, trace)
        if trace.state == TraceState.SCORED and not spending.is_sampled(track, trace.trace_id):
            trace.state, trace.reason = TraceState.SAMPLED_OUT, "It is outside the track's sample."
        elif trace.state == TraceState.SCORED and over_budget:
            trace.state, trace.reason = TraceState.OVER_BUDGET, "The track's daily token budget was spent."
    # The rest are settled first, since they need no judge and should not wait for one.
    _settle(lease, [trace for trace in traces if trace.state != TraceState.SCORED])
    if queries := {trace.pk: trace for trace in traces if trace.state == TraceState.SCORED}:
        _judge(track, lease, queries)


def _judge(track: Track, lease: Lease[Trace], queries: dict[int, Trace]) -> None:
    judge = this_worker.judges[track.judge]
    assignments = {
        pk: Assignment(trace.sample, plan(trace.sample.columns, track.metrics).metrics) for pk, trace in queries.items()
    }

    def finish(pks: list[int]) -> None:
        for pk in pks:
            _record_scores(queries[pk], assignments[pk], judge)
        note_judge(track, judge, at=max(queries[pk].started_at for pk in pks))
        _settle(lease, [queries[pk] for pk in pks])

    try:
        Batch(judge, track.project_id, track.uid, assignments, lease, partial(_add_usage, track), finish).score()
    except JudgeUnavailableError as error:
        logger.warning("Traces wait for the judge. track=%s reason=%s", track.uid, error)
        _note_judge_problem(track, str(error))
        lease.release()
        return
    if track.judge_problem:
        _note_judge_problem(track, "")


def _record_scores(trace: Trace, assignment: Assignment, judge: JudgeConfig) -> None:
    trace.set_cells(assignment.cells)
    if trace.status == QueryStatus.ERROR or rests_on_lost_text(trace):
        # The scores of a query that broke off, or that came in part, neither clear the app nor name the fault.
        trace.diagnosis = Diagnosis.UNKNOWN
    trace.judge, trace.judge_id = judge.description, judge.identity


def _read(track: Track, trace: Trace) -> None:
    """Give the trace, in memory, the state that it will end in."""
    if trace.attempts > MAX_ATTEMPTS:
        trace.state, trace.reason = TraceState.FAILED, f"Scoring broke off {MAX_ATTEMPTS} times. The log has the cause."
        return
    chunks = list(SpanChunk.objects.filter(trace=trace).values_list("data", flat=True))
    try:
        _record(trace, extract(read_spans(map(bytes, chunks)), track.contexts_from_prompt))
        trace.state, trace.reason = TraceState.SCORED, ""
    except NotAQueryError as error:
        trace.state, trace.reason = TraceState.NOT_A_QUERY, str(error)
    except Exception as error:
        logger.exception("The spans could not be read. trace=%s", trace.trace_id)
        trace.state, trace.reason = TraceState.FAILED, f"The spans could not be read ({type(error).__name__})."


def _record(trace: Trace, query: Query) -> None:
    trace.sample = query.sample
    trace.sample_digest = sample_digest(query.sample)
    trace.metadata = query.metadata
    trace.sources = query.sources
    trace.started_at = span_time(query.start_ns) or trace.started_at
    trace.latency_ms = query.latency_ms
    trace.status = QueryStatus.ERROR if query.failed else QueryStatus.OK
    trace.error, trace.telemetry_loss = query.error, query.loss
    trace.model = query.model or ""
    trace.tokens = query.tokens


def _settle(lease: Lease[Trace], traces: list[Trace]) -> None:
    if not traces:
        return
    with lease.finishing([trace.pk for trace in traces]) as held:
        stored = held.only("state", "span_count", "due_at").in_bulk()
        counted_before = stats.counted_hours(held)
        for trace in traces:
            Trace.objects.filter(pk=trace.pk).update(**_changes(trace, stored[trace.pk]))
        stats.update_hours(traces[0].track_id, added=stats.counted_hours(held), removed=counted_before)
        facets.refresh(held)
    for trace in traces:
        logger.log(
            logging.WARNING if trace.state == TraceState.FAILED else logging.INFO,
            "Trace is %s. trace=%s",
            trace.state,
            trace.trace_id,
        )


def _changes(trace: Trace, stored: Trace) -> dict[str, Any]:
    gained_spans = stored.span_count != trace.span_count
    schedule = FINISHED | {
        "due_at": stored.due_at if gained_spans else None,
        "settled_at": timezone.now(),
        "spans_expire_at": timezone.now() + SPANS_KEPT,
    }
    # Only a score replaces a score, and no other verdict stands if spans came while it was being reached.
    if trace.state != TraceState.SCORED and (stored.state == TraceState.SCORED or gained_spans):
        return schedule
    return {field: getattr(trace, field) for field in OUTCOME_FIELDS} | schedule


def _add_usage(track: Track, spent: dict[int, Usage]) -> None:
    still_there = 0
    for pk, usage in sorted(spent.items()):
        still_there += Trace.objects.filter(pk=pk).update(**Trace.increments(usage))
    if still_there:
        day, _ = TrackDay.objects.get_or_create(track=track, day=timezone.now().date())
        TrackDay.objects.filter(pk=day.pk).update(**TrackDay.increments(sum(spent.values(), Usage())))


def _note_judge_problem(track: Track, problem: str) -> None:
    """The whole track pauses, since its other traces would only meet the same fault."""
    with writing():
        Track.objects.filter(pk=track.pk, judge=track.judge).update(
            judge_problem=problem, paused_until=timezone.now() + JUDGE_PAUSE if problem else None
        )
