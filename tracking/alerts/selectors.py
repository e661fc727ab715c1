"""Reads. Each starts from a project, or from tracks that were found through one."""

from collections.abc import Iterable

from django.db.models import QuerySet

from evalsvc.core.data.selectors import one_or_404
from evalsvc.core.models import Project
from tracking.alerts.models import AlertEvent, AlertRule, Delivery
from tracking.models import Track
from tracking.selectors import track_of


def rule_of(project: Project, track_uid: str, uid: str) -> AlertRule:
    return one_or_404(track_of(project, track_uid).alert_rules.all(), uid=uid)


def open_alerts(tracks: Iterable[Track]) -> QuerySet[AlertRule]:
    firing = AlertRule.objects.filter(track__in=tracks, firing_since__isnull=False)
    return firing.select_related("track").order_by("-firing_since")


def deliveries_of(track: Track) -> QuerySet[Delivery]:
    return Delivery.objects.filter(rule__track=track).select_related("rule")


def history_of(track: Track) -> QuerySet[AlertEvent]:
    return AlertEvent.objects.filter(rule__track=track)
