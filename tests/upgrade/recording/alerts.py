"""A track with topics, and rules of every kind on it, with their history and deliveries."""

from datetime import timedelta

from django.test import override_settings
from django.utils import timezone

from tests.decisions.kit import receiving
from tests.topics import kit as topics
from tests.upgrade.recording.tracks import new_track
from tracking.alerts.checking import check_alerts
from tracking.alerts.delivery import deliver_due
from tracking.alerts.models import AlertKind

METRIC = "retrieval_recall"


def add_to(recording):
    track = new_track(recording, name="watched", metrics=[METRIC])
    start = timezone.now() - timedelta(minutes=5)
    track.score(*topics.traces(topics.REFUNDS + topics.PASSWORDS, found=False, start=start))
    refunds = topics.about(topics.ready(recording.api, track.path), "refund")
    recording.read(track.path, "topics", f"stats?topic={refunds['topic_id']}")
    with receiving() as receiver:
        add_quiet_rules(recording, track, receiver)
        with override_settings(WEBHOOK_ALLOW_PRIVATE=True):
            add_rules_that_fire(recording, track, receiver)


def new_rule(recording, track, **fields):
    rule = recording.api.post(f"{track.path}/alerts", fields).json()
    rule["path"] = f"{track.path}/alerts/{rule['alert_uid']}"
    recording.read(rule["path"], "history", "deliveries")
    return rule


def check_and_deliver():
    check_alerts()
    deliver_due()


def add_quiet_rules(recording, track, receiver):
    new_rule(recording, track, kind=AlertKind.METRIC_DROP, metric="user_feedback")
    new_rule(recording, track, kind=AlertKind.PROBLEMS, active=False)
    new_rule(recording, track, kind=AlertKind.SILENCE, minutes=600)
    new_rule(recording, track, kind=AlertKind.STALLED)
    rule = new_rule(recording, track, kind=AlertKind.ERRORS, url=receiver.url)
    recording.api.post(f"{rule['path']}/test")  # Refused as a private address, which the delivery log then shows.


def add_rules_that_fire(recording, track, receiver):
    """The first goes on firing, and its receiver says that it is gone. The second recovers."""
    api = recording.api
    receiver.statuses.append(410)
    floor = new_rule(recording, track, kind=AlertKind.METRIC_FLOOR, metric=METRIC, threshold=0.8, url=receiver.url)
    check_and_deliver()
    assert api.get(floor["path"]).json()["url_gone_at"]
    budget = new_rule(recording, track, kind=AlertKind.BUDGET, url=receiver.url, format="slack")
    for tokens in (0, None):
        api.patch(track.path, {"daily_token_budget": tokens})
        check_and_deliver()
    assert len(api.get(f"{budget['path']}/history").json()["events"]) == 2
