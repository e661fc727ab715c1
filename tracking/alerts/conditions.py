"""Whether what a rule watches for is happening."""

from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django.db.models import Case, Expression, Q, QuerySet, Value, When
from django.utils import timezone

from evalsvc.core.selectors import score_of
from evalsvc.scoring import drift
from evalsvc.scoring.metrics import METRICS
from tracking.alerts.models import AlertKind, AlertRule
from tracking.health import hold_up
from tracking.models import QueryStatus, Trace, TraceState
from tracking.spending import tokens_left

PAST = timedelta(days=7)
MAX_PAST_QUERIES = 10_000
EXAMPLES = 3


@dataclass(frozen=True)
class Finding:
    sentence: str
    examples: list[int] = field(default_factory=list)
    # What the rule needs to remember in order to tell when this is over.
    memory: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Series:
    """Oldest first, and turned so that higher is better."""

    pks: list[int]
    times: list[datetime]
    values: drift.Scores
    judge: str = ""

    def worst(self, among: int) -> list[int]:
        start = max(0, len(self.pks) - among)
        return [self.pks[start + index] for index in np.argsort(self.values[start:], kind="stable")[:EXAMPLES]]


def find_start(rule: AlertRule) -> Finding | None:
    match rule.kind:
        case AlertKind.METRIC_DROP | AlertKind.ERRORS:
            return _fall(rule)
        case AlertKind.METRIC_FLOOR:
            return _under_floor(rule)
        case AlertKind.SILENCE:
            return _silence(rule)
        case AlertKind.STALLED:
            return _stall(rule)
    return _budget(rule)


def find_end(rule: AlertRule) -> Finding | None:
    if not rule.watches_a_stream:
        return None if find_start(rule) else Finding(f"This is over: {rule.message}")
    series = _series(rule)
    if len(series.pks) < drift.MIN_WINDOW:
        return None
    if series.judge != rule.memory["judge"]:
        return Finding(f"The judge has changed, so {rule.metric} is watched afresh.")
    values = series.values
    if rule.kind == AlertKind.METRIC_FLOOR:
        over = drift.current_mean(values) >= _turned(rule, rule.threshold)
    else:
        values = values[bisect_left(series.times, datetime.fromisoformat(rule.memory["began"])) :]
        over = drift.has_recovered(values, rule.memory["mean"], rule.threshold)
    return Finding(f"{_subject(rule)} is back at {_turned(rule, drift.current_mean(values)):.2f}.") if over else None


def _fall(rule: AlertRule) -> Finding | None:
    series = _series(rule)
    if not series.pks:
        return None
    # What an alert that has ended already reported must not start another.
    unreported = sum(time > rule.resolved_at for time in series.times) if rule.resolved_at else len(series.times)
    seconds = (series.times[-1] - series.times[0]).total_seconds()
    if not (fall := drift.find_fall(series.values, seconds, rule.threshold, unreported)):
        return None
    earlier, count = fall
    was, now = (_turned(rule, mean) for mean in (earlier, float(series.values[-count:].mean())))
    memory = {"judge": series.judge, "mean": earlier, "began": series.times[-count].isoformat()}
    sentence = f"{_subject(rule)} went from {was:.2f} to {now:.2f} over the last {count} queries."
    return Finding(sentence, series.worst(count), memory)


def _under_floor(rule: AlertRule) -> Finding | None:
    series = _series(rule)
    if not drift.is_clearly_under(series.values, _turned(rule, rule.threshold)):
        return None
    window = series.values[-drift.WINDOW :]
    mean = _turned(rule, float(window.mean()))
    sentence = (
        f"{rule.metric} is {mean:.2f} over the last {len(window)} queries, clearly worse than {rule.threshold:g}."
    )
    return Finding(sentence, series.worst(len(window)), {"judge": series.judge})


def _silence(rule: AlertRule) -> Finding | None:
    last_heard = rule.track.last_received_at or rule.created_at
    silent = timezone.now() - last_heard > timedelta(minutes=rule.minutes)
    return Finding(f"No trace has arrived for {rule.minutes:g} minutes.") if silent else None


def _stall(rule: AlertRule) -> Finding | None:
    """The wait counts from when a trace was due, so that a long-running trace is no stall."""
    now = timezone.now()
    cutoff = now - timedelta(minutes=rule.minutes)
    overdue = Q(due_at__lt=cutoff)
    if rule.track.judge_problem:
        # Each try at a judge that is down makes the trace due afresh.
        overdue |= Q(due_at__lte=now, received_at__lt=cutoff)
    if rule.track.traces.filter(overdue, state=TraceState.WAITING).exists():
        return Finding(f"Traces have waited for over {rule.minutes:g} minutes. {hold_up(rule.track)}".strip())
    return None


def _budget(rule: AlertRule) -> Finding | None:
    if tokens_left(rule.track) > 0:
        return None
    budget = rule.track.daily_token_budget
    return Finding(f"The daily budget of {budget:,} tokens is spent, so new queries are not scored.")


def _series(rule: AlertRule) -> Series:
    now = timezone.now()
    past = rule.track.traces.filter(started_at__range=(now - PAST, now + timedelta(hours=1))).order_by("-started_at")
    judge = ""
    if rule.kind == AlertKind.ERRORS:
        failed = Case(When(status=QueryStatus.ERROR, then=Value(1.0)), default=Value(0.0))
        states = (TraceState.SCORED, TraceState.SAMPLED_OUT, TraceState.OVER_BUDGET)
        newest = sorted(row for state in states for row in _newest(past.filter(state=state), failed))
        rows = newest[-MAX_PAST_QUERIES:]
    else:
        scored = past.filter(state=TraceState.SCORED)
        judge = scored.values_list("judge_id", flat=True).first() or ""
        # A sample that comes again gets the same score again, which is no new evidence. Its first time counts.
        first_times = {row[3]: row for row in _newest(scored, score_of(rule.metric)) if row[4] == judge}
        rows = sorted(row for row in first_times.values() if row[2] is not None)
    values = np.array([_turned(rule, row[2]) for row in rows], dtype=float)
    return Series([row[1] for row in rows], [row[0] for row in rows], values, judge)


def _newest(traces: QuerySet[Trace], value: Expression) -> list[tuple[Any, ...]]:
    return list(traces.values_list("started_at", "pk", value, "sample_digest", "judge_id")[:MAX_PAST_QUERIES])


def _turned(rule: AlertRule, value: float) -> float:
    """Between a value as users know it and one where higher is better, in either direction."""
    return value if rule.metric and METRICS[rule.metric].higher_is_better else round(1 - value, 9)


def _subject(rule: AlertRule) -> str:
    return rule.metric or "The share of queries that fail"
