"""The metrics that a project defines for itself."""

from collections.abc import Sequence
from typing import Unpack, cast

from evalsvc_sdk._http import Http, segment
from evalsvc_sdk.replies.metrics import Definition, OwnMetric

METRICS = "/metrics"


class Metrics:
    """Reached as `client.metrics`."""

    def __init__(self, http: Http) -> None:
        self._http = http

    def create(self, name: str, **definition: Unpack[Definition]) -> OwnMetric:
        """Define a metric. It runs in a job or track whose `metrics` names it."""
        return cast(OwnMetric, self._http.request("POST", METRICS, json={"name": name, **definition}))

    def list(self) -> Sequence[OwnMetric]:
        return cast(Sequence[OwnMetric], self._http.request("GET", METRICS)["metrics"])

    def get(self, name: str) -> OwnMetric:
        return cast(OwnMetric, self._http.request("GET", _path(name)))

    def update(self, name: str, **changes: Unpack[Definition]) -> OwnMetric:
        """Change what is named, and leave the rest. A job keeps the definition that it ran with."""
        return cast(OwnMetric, self._http.request("PATCH", _path(name), json=changes))

    def delete(self, name: str) -> None:
        self._http.request("DELETE", _path(name))


def _path(name: str) -> str:
    return f"{METRICS}/{segment(name)}"
