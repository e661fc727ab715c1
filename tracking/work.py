"""What a worker does with traces that are due: find their queries, and score them."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from evalsvc.core.data.db import writing
from evalsvc.core.work.backlog import Backlog, Turn
from evalsvc.core.work.batch import Batch
from evalsvc.core.work.leases import MAX_ATTEMPTS, Lease, claim, claimable
from evalsvc.core.work.presence import this_worker
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.errors import JudgeUnavailableError
from evalsvc.scoring.samples import Assignment
from evalsvc.scoring.usage import Usage
from tracking import spending
from tracking.gaps import rests_on_lost_text
from tracking.judge_changes import note_judge
from tracking.later_queries import store_later_queries
from tracking.models import QUEUE, UNSCORED_STATES, QueryStatus, Trace, TraceState, Track, TrackDay
from tracking.planning import metrics_for
from tracking.reading import Reading, read_trace
from tracking.sessions.history import borrow_histories, rejudge_outdated
from tracking.settling import Outcome, settle

logger = logging.getLogger(__name__)

BATCH_TRACES = 20
# After this many attempts a trace is tried alone, so that a poisonous one takes no other with it.
ATTEMPTS_IN_COMPANY = 2
JUDGE_RETRY_WAIT = timedelta(seconds=5)

NO_QUERY_HERE = "This part of the trace holds nothing that can be scored."


def tracks_with_work() -> QuerySet[Track]:
    if this_worker.private:
        return Track.objects.none()
    ready = Track.objects.filter(
        Q(judge_retry_at=None) | Q(judge_retry_at__lte=timezone.now()), active=True, judge__in=list(this_worker.judges)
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
    over_budget = spending.tokens_left(track) <= 0
    unscored, queries = [], {}
    for trace in list(lease.held.order_by("pk")):
        reading = _read(track, lease, trace)
        for name, value in reading.query.items():
            setattr(trace, name, value)
        if outcome := _without_judge(track, trace, reading, over_budget):
            unscored.append(outcome)
        else:
            queries[trace.pk] = trace
    in_hand = [*queries.values(), *_queries_among(unscored)]
    borrow_histories(in_hand)
    # These are settled first, since they need no judge and should not wait for one.
    settle(lease, unscored)
    # One that keeps its old scores has not changed, and would be found outdated for as long as the budget is spent.
    rejudge_outdated([trace for trace in _queries_among(unscored) if trace.state != TraceState.SCORED], in_hand)
    if queries:
        _judge(track, lease, queries)


def _queries_among(outcomes: list[Outcome]) -> list[Trace]:
    return [outcome.trace for outcome in outcomes if outcome.state in UNSCORED_STATES]


def _read(track: Track, lease: Lease[Trace], trace: Trace) -> Reading:
    if trace.attempts > MAX_ATTEMPTS:
        return Reading(TraceState.FAILED, f"Scoring broke off {MAX_ATTEMPTS} times. The log has the cause.")
    if trace.position or trace.spans_dropped:
        # It was read with the first, or while it had spans. One with no status is no query, and is being retried.
        return Reading(TraceState.WAITING) if trace.status else Reading(TraceState.NOT_A_QUERY, NO_QUERY_HERE)
    first, *later = read_trace(track, trace)
    was_read_before = trace.settled_at is not None or trace.attempts > 1
    if first.state != TraceState.FAILED and (later or was_read_before):
        with Lease(lease.scope, lease.token, [trace.pk]).fence():
            store_later_queries(track, trace, later)
    return first


def _without_judge(track: Track, trace: Trace, reading: Reading, over_budget: bool) -> Outcome | None:
    if reading.state != TraceState.WAITING:
        return Outcome(trace, reading.state, reading.reason)
    if not spending.is_sampled(track, trace.trace_id):
        return Outcome(trace, TraceState.SAMPLED_OUT, "It is outside the track's sample.")
    return Outcome(trace, TraceState.OVER_BUDGET, "The track's daily token budget was spent.") if over_budget else None


def _judge(track: Track, lease: Lease[Trace], queries: dict[int, Trace]) -> None:
    judge = this_worker.judges[track.judge]
    assignments = {
        pk: Assignment(trace.sample, metrics_for(track, trace.sample, llm=bool(judge.chat)))
        for pk, trace in queries.items()
    }

    def finish(pks: list[int]) -> None:
        for pk in pks:
            _record_scores(queries[pk], assignments[pk], judge)
        note_judge(track, judge, at=max(queries[pk].started_at for pk in pks))
        settle(lease, [Outcome(queries[pk], TraceState.SCORED) for pk in pks])
        rejudge_outdated([queries[pk] for pk in pks], in_hand=list(queries.values()))

    try:
        Batch(
            judge, track.project_id, track.uid, assignments, lease, partial(_add_usage, track), finish, track.catalogue
        ).score()
    except JudgeUnavailableError as error:
        logger.warning("Traces wait for the judge. track=%s reason=%s", track.uid, error)
        _note_judge_problem(track, str(error))
        lease.release()
        return
    if track.judge_problem:
        _note_judge_problem(track, "")


def _record_scores(trace: Trace, assignment: Assignment, judge: JudgeConfig) -> None:
    trace.standalone_question = assignment.standalone_question
    trace.set_cells(assignment.cells)
    if trace.status == QueryStatus.ERROR or rests_on_lost_text(trace):
        # The scores of a query that broke off, or that came in part, neither clear the app nor name the fault.
        trace.diagnosis = Diagnosis.UNKNOWN
    trace.judge, trace.judge_id = judge.description, judge.identity


def _add_usage(track: Track, spent: dict[int, Usage]) -> None:
    still_there = 0
    for pk, usage in sorted(spent.items()):
        still_there += Trace.objects.filter(pk=pk).update(**Trace.increments(usage))
    if still_there:
        day, _ = TrackDay.objects.get_or_create(track=track, day=timezone.now().date())
        TrackDay.objects.filter(pk=day.pk).update(**TrackDay.increments(sum(spent.values(), Usage())))


def _note_judge_problem(track: Track, problem: str) -> None:
    """The whole track waits, since its other traces would only meet the same fault."""
    with writing():
        Track.objects.filter(pk=track.pk, judge=track.judge).update(
            judge_problem=problem, judge_retry_at=timezone.now() + JUDGE_RETRY_WAIT if problem else None
        )
