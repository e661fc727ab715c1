"""The replies of the alert routes."""

from typing import Any, Literal, TypedDict


class Alert(TypedDict):
    alert_uid: str
    kind: str
    metric: str | None
    threshold: float | None
    minutes: float | None
    url: str | None
    format: str
    active: bool
    firing_since: str | None
    message: str | None
    created_at: str


class CreatedAlert(Alert):
    secret: str


class Delivery(TypedDict):
    delivery_uid: str
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    error: str | None
    payload: dict[str, Any]
    created_at: str
    next_attempt_at: str | None
