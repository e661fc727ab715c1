"""A track's alert rules."""

from collections.abc import Iterator
from typing import Literal, TypedDict, Unpack, cast

from evalsvc_sdk._http import Http, segment
from evalsvc_sdk.replies.alerts import Alert, AlertEvent, CreatedAlert, Delivery


class AlertSettings(TypedDict, total=False):
    kind: Literal["metric_drop", "metric_floor", "problems", "errors", "silence", "stalled", "budget"]
    metric: str
    threshold: float
    minutes: float
    url: str | None
    format: Literal["webhook", "slack"]
    active: bool


class Alerts:
    """Reached as `client.alerts`."""

    def __init__(self, http: Http) -> None:
        self._http = http

    def create(self, track_uid: str, **settings: Unpack[AlertSettings]) -> CreatedAlert:
        """Only this reply holds the `secret` that the messages are signed with."""
        return cast(CreatedAlert, self._http.request("POST", _path(track_uid), json=settings))

    def list(self, track_uid: str) -> Iterator[Alert]:
        return self._http.pages(_path(track_uid), "alerts")

    def get(self, track_uid: str, alert_uid: str) -> Alert:
        return cast(Alert, self._http.request("GET", _path(track_uid, alert_uid)))

    def update(self, track_uid: str, alert_uid: str, **settings: Unpack[AlertSettings]) -> Alert:
        return cast(Alert, self._http.request("PATCH", _path(track_uid, alert_uid), json=settings))

    def delete(self, track_uid: str, alert_uid: str) -> None:
        self._http.request("DELETE", _path(track_uid, alert_uid))

    def test(self, track_uid: str, alert_uid: str) -> Delivery:
        """Send a test message, and return how the first attempt went."""
        return cast(Delivery, self._http.request("POST", _path(track_uid, alert_uid, "test")))

    def history(self, track_uid: str, alert_uid: str) -> Iterator[AlertEvent]:
        """Every start and end of the rule's alerts, newest first."""
        return self._http.pages(_path(track_uid, alert_uid, "history"), "events")

    def deliveries(self, track_uid: str, alert_uid: str) -> Iterator[Delivery]:
        """The rule's messages, newest first."""
        return self._http.pages(_path(track_uid, alert_uid, "deliveries"), "deliveries")


def _path(track_uid: str, *rest: str) -> str:
    return "/".join(segment(part) for part in ("", "tracks", track_uid, "alerts", *rest))
