"""The values that a rule on a stream of queries reads."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import Case, Expression, QuerySet, Value, When
from django.utils import timezone

from evalsvc.core.data.selectors import score_of
from evalsvc.core.data.small_talk import HARMLESS_SMALL_TALK, SMALL_TALK
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.planner import ABOUT_QUESTIONS
from evalsvc.scoring.statistics import drift
from tracking import facets
from tracking.alerts.models import AlertKind, AlertRule
from tracking.models import QueryStatus, Trace, TraceState

PAST = timedelta(days=7)
# A sender's clock may run this far ahead.
CLOCK_SKEW = timedelta(hours=1)
MAX_QUERIES_AN_EARLIER_DAY = 5000
EXAMPLES = 3


class Observation(NamedTuple):
    time: datetime
    pk: int
    value: float | None
    digest: str
    judge: str


@dataclass(frozen=True)
class Series:
    """Oldest first, and turned so that higher is better."""

    pks: list[int]
    times: list[datetime]
    values: drift.Scores
    judge: str = ""
    # For each query that was read, oldest first, whether it has a value.
    coverage: list[bool] = field(default_factory=list)

    def worst(self, among: int) -> list[int]:
        """A perfect query is no example, even if there are too few others."""
        start = max(0, len(self.pks) - among)
        order = start + np.argsort(self.values[start:], kind="stable")[:EXAMPLES]
        return [self.pks[index] for index in order if self.values[index] < 1]


def recent_series(rule: AlertRule) -> Series:
    now = timezone.now()
    observed = _read(rule, now - PAST, now + CLOCK_SKEW, drift.MAX_PAST)
    return _series(rule, observed, observed[-1].judge if observed and rule.watches_scores else "")


def earlier_days(rule: AlertRule, series: Series, count: int) -> list[drift.Scores]:
    """The same hours as the newest `count` values. They are read anew, as a busy track's series is under a day long."""
    spans = drift.same_hours(series.times[-count].timestamp(), series.times[-1].timestamp())
    days = [(datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC)) for start, end in spans]
    return [_series(rule, _read(rule, *day, MAX_QUERIES_AN_EARLIER_DAY), series.judge).values for day in days]


def turned(rule: AlertRule, value: float) -> float:
    """Between a value as users know it and one where higher is better, in either direction."""
    return value if rule.metric and rule.track.catalogue[rule.metric].higher_is_better else round(1 - value, 9)


def subject(rule: AlertRule) -> str:
    return rule.metric or f"The share of queries that {'fail' if rule.kind == AlertKind.ERRORS else 'have a problem'}"


def _series(rule: AlertRule, observed: list[Observation], judge: str) -> Series:
    if rule.watches_scores:
        observed = [each for each in observed if each.judge == judge]
    coverage = [each.value is not None for each in observed]
    observed = [each for each in observed if each.value is not None]
    if rule.metric and rule.watches_scores and not rule.track.catalogue[rule.metric].reads_metadata:
        # A sample that comes again gets the same score again, which is no new evidence. Its first time counts.
        observed = sorted({each.digest: each for each in reversed(observed)}.values())
    values = np.array([turned(rule, each.value or 0) for each in observed], dtype=float)
    return Series([each.pk for each in observed], [each.time for each in observed], values, judge, coverage)


def _read(rule: AlertRule, since: datetime, until: datetime, limit: int) -> list[Observation]:
    """The newest in that time, oldest first. Each state is read apart, so that its index gives the order."""
    if rule.watches_feedback:
        return _read_thumbs(rule, since, until, limit)
    own = rule.track.own_metrics.get(rule.metric)
    states = [TraceState.SCORED] + ([] if rule.watches_scores else [TraceState.SAMPLED_OUT, TraceState.OVER_BUDGET])
    traces: QuerySet[Trace] = rule.track.traces.filter(started_at__range=(since, until)).order_by("-started_at")
    if own and own.redefined_at:
        # Earlier scores measured something else.
        traces = traces.filter(started_at__gte=own.redefined_at)
    if rule.kind == AlertKind.PROBLEMS:
        # A wave of "Thanks" would hide a rise.
        traces = traces.exclude(HARMLESS_SMALL_TALK)
    elif rule.metric in ABOUT_QUESTIONS:
        # Nor may it pass for scores that are missing.
        traces = traces.exclude(SMALL_TALK)
    rows = traces.values_list("started_at", "pk", _value(rule), "sample_digest", "judge_id")
    return sorted(Observation(*row) for state in states for row in rows.filter(state=state)[:limit])[-limit:]


def _read_thumbs(rule: AlertRule, since: datetime, until: datetime, limit: int) -> list[Observation]:
    """Found by their facets: on a busy track, the newest queries would hold too few."""
    thumbs = facets.of_score(rule.track.pk, rule.metric, below=None, above=None)
    newest = thumbs.filter(started_at__range=(since, until)).order_by("-started_at")[:limit]
    rows = newest.values_list("started_at", "trace", "score")
    return sorted(Observation(time, pk, score, digest="", judge="") for time, pk, score in rows)


def _value(rule: AlertRule) -> Expression:
    match rule.kind:
        case AlertKind.ERRORS:
            return Case(When(status=QueryStatus.ERROR, then=Value(1.0)), default=Value(0.0))
        case AlertKind.PROBLEMS:
            return Case(When(diagnosis=Diagnosis.OK, then=Value(0.0)), default=Value(1.0))
    return score_of(rule.metric)
