"""The entry point to the API."""

from typing import Self, cast

from evalsvc_sdk import _settings
from evalsvc_sdk._http import Http
from evalsvc_sdk.alerts import Alerts
from evalsvc_sdk.jobs import Jobs
from evalsvc_sdk.metrics import Metrics
from evalsvc_sdk.replies.shared import NamedJudge, Project
from evalsvc_sdk.tracks import Tracks


class Client:
    """A connection to one evalsvc server.

    `url` is the server's root and defaults to `EVALSVC_URL`. `api_key` defaults to `EVALSVC_API_KEY`.
    `timeout` is the longest silence within one request, in seconds.

        with Client("http://127.0.0.1:8000", key) as client:
            created = client.jobs.create("answers.jsonl")
            print(client.jobs.wait(created["eval_uid"])["summary"])
    """

    def __init__(self, url: str | None = None, api_key: str | None = None, *, timeout: float = 120) -> None:
        self._http = Http(_settings.api_url(url), _settings.api_key(api_key), timeout)
        self.jobs = Jobs(self._http)
        self.tracks = Tracks(self._http)
        self.alerts = Alerts(self._http)
        self.metrics = Metrics(self._http)

    def project(self) -> Project:
        """The project that the key opens, and the role of its owner there."""
        return cast(Project, self._http.request("GET", "/project"))

    def judges(self) -> list[NamedJudge]:
        """The judges that a job or track may name."""
        return cast(list[NamedJudge], self._http.request("GET", "/judges")["judges"])

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
