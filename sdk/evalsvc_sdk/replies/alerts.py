"""The replies of the alert routes."""

from typing import Any, Literal, TypedDict


class Alert(TypedDict):
    alert_uid: str
    name: str
    kind: str
    metric: str | None
    threshold: float | None
    minutes: float | None
    url: str | None
    format: str
    active: bool
    # Whether the rule could fire now, and if not, why.
    ready: bool
    not_ready_reason: str | None
    # Set while a 410 from `url` stops messages.
    url_gone_at: str | None
    firing_since: str | None
    message: str | None
    created_at: str


class CreatedAlert(Alert):
    secret: str


class AlertEvent(TypedDict):
    event_uid: str
    type: Literal["alert.firing", "alert.resolved"]
    rule: str
    message: str
    # Of an end: False if the rule only stopped watching.
    recovered: bool | None
    trace_ids: list[str]
    positions: list[int]
    created_at: str


class Delivery(TypedDict):
    delivery_uid: str
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    error: str | None
    payload: dict[str, Any]
    created_at: str
    next_attempt_at: str | None
