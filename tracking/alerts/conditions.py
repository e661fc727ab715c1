"""Whether what a rule watches for is happening."""

from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import Q
from django.utils import timezone

from evalsvc.scoring.statistics import drift
from tracking.alerts.models import AlertKind, AlertRule
from tracking.alerts.readiness import ruled_out
from tracking.alerts.series import Series, earlier_days, recent_series, subject, turned
from tracking.health import hold_up
from tracking.models import TraceState
from tracking.spending import tokens_left


@dataclass(frozen=True)
class Finding:
    """What is wrong."""

    sentence: str
    examples: list[int] = field(default_factory=list)
    # What the rule needs to remember in order to tell when this is over.
    memory: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Ending:
    sentence: str
    recovered: bool = True


def unwatched(reason: str) -> Ending:
    return Ending(f"{reason} The alert has ended, but the fault may remain.", recovered=False)


def find_start(rule: AlertRule) -> Finding | None:
    if ruled_out(rule):
        return None
    match rule.kind:
        case AlertKind.METRIC_DROP | AlertKind.PROBLEMS | AlertKind.ERRORS:
            return _fall(rule, recent_series(rule))
        case AlertKind.METRIC_FLOOR:
            return _under_floor(rule, recent_series(rule))
        case AlertKind.SILENCE:
            return _silence(rule)
        case AlertKind.STALLED:
            return _stall(rule)
    return _budget(rule)


def follow_up(rule: AlertRule) -> Finding | Ending:
    """How a firing alert stands now."""
    if reason := ruled_out(rule):
        # With no budget, queries are scored again. Any other such setting only hides the fault.
        return Ending(reason) if rule.kind == AlertKind.BUDGET and rule.track.active else unwatched(reason)
    if not rule.watches_a_stream:
        return find_start(rule) or Ending(f"This is over: {rule.message}")
    own = rule.track.own_metrics.get(rule.metric)
    if own and own.redefined_at and rule.firing_since and own.redefined_at > rule.firing_since:
        return unwatched("The metric was redefined, so its scores are watched afresh.")
    series = recent_series(rule)
    if series.coverage and series.judge != rule.memory["judge"]:
        return unwatched("The judge has changed, so its scores are watched afresh.")
    if len(series.pks) < drift.MIN_WINDOW:
        return unwatched("The last 7 days give too little to go on.")
    if rule.kind == AlertKind.METRIC_FLOOR:
        values = series.values
        over = drift.current_mean(values) >= turned(rule, rule.threshold)
        sentence = _floor_sentence(rule, values)
    else:
        values = series.values[bisect_left(series.times, datetime.fromisoformat(rule.memory["began"])) :]
        if not len(values):
            return unwatched("The queries that started it are gone.")
        over = drift.has_recovered(values, rule.memory["mean"], rule.threshold)
        sentence = _fall_sentence(rule, rule.memory["mean"], values)
    if over:
        return Ending(f"{subject(rule)} is back at {turned(rule, drift.current_mean(values)):.2f}.")
    return Finding(sentence)


def _fall(rule: AlertRule, series: Series) -> Finding | None:
    if not series.pks:
        return None
    # What an alert that has ended already reported must not start another.
    unreported = sum(time > rule.resolved_at for time in series.times) if rule.resolved_at else len(series.times)
    seconds = (series.times[-1] - series.times[0]).total_seconds()
    fall = drift.find_fall(series.values, seconds, rule.threshold, unreported, partial(earlier_days, rule, series))
    if not fall:
        return None
    earlier, count = fall
    memory = {"judge": series.judge, "mean": earlier, "began": series.times[-count].isoformat()}
    return Finding(_fall_sentence(rule, earlier, series.values[-count:]), series.worst(count), memory)


def _fall_sentence(rule: AlertRule, earlier: float, since: drift.Scores) -> str:
    was, now = turned(rule, earlier), turned(rule, drift.current_mean(since))
    count = min(len(since), drift.WINDOW)
    return f"{subject(rule)} went from {was:.2f} to {now:.2f} over the last {count} {rule.counted}."


def _under_floor(rule: AlertRule, series: Series) -> Finding | None:
    if not drift.is_clearly_under(series.values, turned(rule, rule.threshold)):
        return None
    return Finding(_floor_sentence(rule, series.values), series.worst(drift.WINDOW), {"judge": series.judge})


def _floor_sentence(rule: AlertRule, values: drift.Scores) -> str:
    mean, count = turned(rule, drift.current_mean(values)), min(len(values), drift.WINDOW)
    how = "clearly" if drift.is_clearly_under(values, turned(rule, rule.threshold)) else "still"
    return f"{rule.metric} is {mean:.2f} over the last {count} {rule.counted}, {how} worse than {rule.threshold:g}."


def _silence(rule: AlertRule) -> Finding | None:
    """A disabled track takes no traces, so that time is no silence."""
    last_heard = rule.track.last_received_at or rule.created_at
    silent = (timezone.now() - max(last_heard, rule.track.resumed_at or last_heard)) / timedelta(minutes=1)
    if silent <= rule.minutes:
        return None
    return Finding(f"No trace has arrived for {max(rule.minutes, int(silent)):g} minutes.")


def _stall(rule: AlertRule) -> Finding | None:
    """The wait counts from when a trace was due, or the track was enabled: a long trace or time off is no stall."""
    now = timezone.now()
    cutoff = now - timedelta(minutes=rule.minutes)
    if rule.track.resumed_at and rule.track.resumed_at > cutoff:
        return None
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
