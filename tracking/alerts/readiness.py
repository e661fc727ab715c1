"""Why a rule cannot fire. A quiet rule is good news only if it could have fired."""

from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property

from django.utils import timezone

from evalsvc.core.judges import is_llm
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.statistics import drift
from tracking.alerts.models import AlertKind, AlertRule
from tracking.alerts.series import Series, recent_series, subject, turned
from tracking.health import hold_up
from tracking.models import TraceState, Track
from tracking.planning import skipped_on
from tracking.spending import tokens_left

# A metric has stopped when the newest queries lack it, though at its earlier rate this many would have had it.
MISSED_SCORES = 10
# A past that is this near the worst value leaves no room for a fall.
ROCK_BOTTOM = 0.05
# A mean under this is bad news, even if it was never better.
POOR = 0.5
STALE = timedelta(days=1)


def explain_readiness(track: Track, rules: Iterable[AlertRule]) -> None:
    """Fill in `not_ready_reason` and `doubt`. They change without the rule being touched, so are not stored."""
    supply = Supply(track)
    for rule in rules:
        rule.not_ready_reason = ruled_out(rule) or supply.shortage(rule)
        rule.doubt = "" if rule.not_ready_reason else supply.doubt(rule)


def ruled_out(rule: AlertRule) -> str:
    """The setting that keeps the rule from firing, whatever the traffic."""
    track = rule.track
    if not rule.active:
        return "The rule is turned off."
    if not track.active:
        return "The track is disabled."
    if rule.metric and not rule.watches_feedback and rule.metric not in (track.metrics or METRICS):
        return f"The track does not score {rule.metric}."
    if rule.metric and (reason := skipped_on(track).get(rule.metric)):
        return f"{rule.metric} is skipped. {reason}"
    if rule.watches_scores and track.sample_rate == 0:
        return "The track's sample rate is 0, so no query is scored."
    if rule.kind == AlertKind.METRIC_FLOOR and turned(rule, rule.threshold) == 0:
        return f"No score is worse than {rule.threshold:g}."
    if rule.kind == AlertKind.BUDGET and track.daily_token_budget is None:
        return "The track has no daily token budget."
    return ""


class Supply:
    """What a track gives its rules to go on. Each thing is read once, however many rules ask."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self._series: dict[str, Series] = {}

    def shortage(self, rule: AlertRule) -> str:
        if rule.kind == AlertKind.BUDGET:
            return self._nothing_to_spend()
        if not rule.watches_a_stream:
            return ""
        if self._hold_up:
            return f"New queries are not being scored. {self._hold_up}"
        if rule.watches_scores and self._budget_is_spent:
            return "The daily token budget is spent, so new queries are not scored."
        series = self._series_of(rule)
        return _unscored(rule, series) or _too_few(rule, series) or _no_room(rule, series)

    def doubt(self, rule: AlertRule) -> str:
        """Why the quiet of a rule that could fire does not show that all is well."""
        if not rule.watches_a_stream:
            return ""
        series = self._series_of(rule)
        return " ".join(filter(None, [_poor(rule, series), _left_out(rule, series), _stale(series)]))

    def _series_of(self, rule: AlertRule) -> Series:
        watched = rule.metric or rule.kind
        if watched not in self._series:
            self._series[watched] = recent_series(rule)
        return self._series[watched]

    def _nothing_to_spend(self) -> str:
        if self._budget_is_spent:
            return ""
        if self.track.sample_rate == 0:
            return "The track's sample rate is 0, so it spends no tokens."
        return "" if is_llm(self.track.judge) else "The embedded judge spends no tokens."

    @cached_property
    def _budget_is_spent(self) -> bool:
        return tokens_left(self.track) <= 0

    @cached_property
    def _hold_up(self) -> str:
        return hold_up(self.track) if self.track.traces.filter(state=TraceState.WAITING).exists() else ""


def _unscored(rule: AlertRule, series: Series) -> str:
    coverage = series.coverage
    if not coverage:
        return ""
    gap = coverage[::-1].index(True) if any(coverage) else len(coverage)
    earlier = len(coverage) - gap
    if earlier and gap * sum(coverage) / earlier < MISSED_SCORES:
        return ""
    queries = "The newest query has" if gap == 1 else f"The newest {gap:,} queries have"
    return f"{queries} no score for {rule.metric}, which needs {', '.join(rule.track.catalogue[rule.metric].inputs)}."


def _too_few(rule: AlertRule, series: Series) -> str:
    needed = drift.MIN_WINDOW if rule.kind == AlertKind.METRIC_FLOOR else drift.MIN_BASELINE
    if len(series.pks) >= needed:
        return ""
    unit = "scores" if rule.metric and rule.watches_scores else rule.counted
    reason = f"It needs {needed} {unit} from the last 7 days, and has {len(series.pks)}."
    return reason + (" Identical queries count once." if sum(series.coverage) > len(series.pks) else "")


def _no_room(rule: AlertRule, series: Series) -> str:
    mean = float(series.values.mean())
    if rule.kind == AlertKind.METRIC_FLOOR or mean >= ROCK_BOTTOM:
        return ""
    return f"{subject(rule)} is already {turned(rule, mean):.2f}, which can hardly get worse."


def _poor(rule: AlertRule, series: Series) -> str:
    is_floor = rule.kind == AlertKind.METRIC_FLOOR
    mean, count = drift.current_mean(series.values), min(len(series.values), drift.WINDOW)
    if mean >= (turned(rule, rule.threshold) if is_floor else POOR):
        return ""
    verdict = (
        f"worse than {rule.threshold:g}, but not yet clearly" if is_floor else "which is poor, but no clear change"
    )
    return f"{subject(rule)} is {turned(rule, mean):.2f} over the last {count} {rule.counted}, {verdict}."


def _left_out(rule: AlertRule, series: Series) -> str:
    newest = series.coverage[-drift.WINDOW :]
    if all(newest):
        return ""
    return f"It leaves out {newest.count(False)} of the last {len(newest)} queries, with no score for {rule.metric}."


def _stale(series: Series) -> str:
    return "It has had nothing new to go on for over a day." if timezone.now() - series.times[-1] > STALE else ""
