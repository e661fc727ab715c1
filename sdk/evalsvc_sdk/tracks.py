"""Tracks: manage them, and read the queries that they have scored."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import IO, Any, Literal, TypedDict, Unpack, cast

from evalsvc_sdk._http import Http, given, segment, timestamp
from evalsvc_sdk._safety import logger
from evalsvc_sdk.replies.groups import Breakdown
from evalsvc_sdk.replies.topics import Topics
from evalsvc_sdk.replies.tracks import Bucket, Query, QueryDetail, Session, TraceState, Track, TrackDetail
from evalsvc_sdk.reviews import Reviews

TRACKS = "/tracks"


class TrackSettings(TypedDict, total=False):
    """`None` lifts a limit. `mask` names kinds of personal data: `email`, `phone`, `card`, `iban` and `ip`."""

    metrics: list[str] | None
    sample_rate: float
    daily_token_budget: int | None
    retention_days: int | None
    contexts_from_prompt: bool
    judge: str
    mask: Sequence[str]


class Filters(TypedDict, total=False):
    """`search` looks for text, `below` and `above` bound the score on `metric`, and `state` defaults to `scored`."""

    since: datetime | str | None
    until: datetime | str | None
    status: Literal["ok", "error"] | None
    diagnosis: str | None
    search: str | None
    metric: str | None
    below: float | None
    above: float | None
    metadata: Mapping[str, str] | None
    topic: str | None
    state: TraceState | Literal["any_query"] | None


class Tracks:
    """Reached as `client.tracks`."""

    def __init__(self, http: Http) -> None:
        self._http = http

    def create(self, name: str, **settings: Unpack[TrackSettings]) -> Track:
        return cast(Track, self._http.request("POST", TRACKS, json={"name": name, **settings}))

    def list(self, *, page_size: int = 100) -> Iterator[Track]:
        """All the project's tracks, disabled ones too. Pages are fetched as they are needed."""
        return self._http.pages(TRACKS, "tracks", limit=page_size)

    def get(self, track_uid: str) -> TrackDetail:
        """A track, with its count of traces in each state and today's usage."""
        return cast(TrackDetail, self._http.request("GET", _path(track_uid)))

    def update(
        self, track_uid: str, *, name: str | None = None, active: bool | None = None, **settings: Unpack[TrackSettings]
    ) -> Track:
        """Change what is named, and leave the rest. With `active=False` the track refuses traces."""
        changes = {**given({"name": name, "active": active}), **settings}
        return cast(Track, self._http.request("PATCH", _path(track_uid), json=changes))

    def delete(self, track_uid: str) -> None:
        """Remove a track and all that it holds."""
        self._http.request("DELETE", _path(track_uid))

    def queries(self, track_uid: str, *, page_size: int = 100, **filters: Unpack[Filters]) -> Iterator[Query]:
        """The queries that pass every filter, newest first. Pages are fetched as they are needed."""
        return self._http.pages(f"{_path(track_uid)}/queries", "queries", limit=page_size, **_parameters(filters))

    def stats(
        self, track_uid: str, *, bucket: Literal["hour", "day"] = "hour", **filters: Unpack[Filters]
    ) -> Sequence[Bucket]:
        """Figures for each UTC hour or day that has queries, oldest first."""
        query = {"bucket": bucket, **_parameters(filters)}
        return cast(list[Bucket], self._http.request("GET", f"{_path(track_uid)}/stats", params=query)["buckets"])

    def groups(self, track_uid: str, by: str, **filters: Unpack[Filters]) -> Breakdown:
        """The scores of the queries that pass every filter, for each value of the metadata key `by`."""
        query = {"by": by, **_parameters(filters)}
        return cast(Breakdown, self._http.request("GET", f"{_path(track_uid)}/groups", params=query))

    def topics(self, track_uid: str, **filters: Unpack[Filters]) -> Topics:
        """The queries that pass every filter, grouped by meaning. Ask until `status` is `ready`."""
        return cast(Topics, self._http.request("GET", f"{_path(track_uid)}/topics", params=_parameters(filters)))

    def session(self, track_uid: str, session_id: str) -> Session:
        """The queries of one conversation, oldest first."""
        return cast(Session, self._http.request("GET", f"{_path(track_uid)}/sessions/{segment(session_id)}"))

    def feedback(
        self, track_uid: str, trace_id: str, good: bool, comment: str | None = None, *, position: int = 0
    ) -> None:
        """Send an end user's thumb now. Inside an app, `send_feedback` neither waits nor raises."""
        thumb = {"trace_id": trace_id, "position": position, "good": good, "comment": comment}
        self._http.request("POST", f"{_path(track_uid)}/feedback", json=thumb)

    def reviews(
        self, track_uid: str, *, since: datetime | str | None = None, until: datetime | str | None = None
    ) -> Reviews:
        """People's verdicts on the queries that started in this range. `until` keeps new ones out of the queue."""
        return Reviews(self._http, _path(track_uid), since, until)

    def export(
        self, track_uid: str, file: IO[bytes], *, cursor: str | None = None, **filters: Unpack[Filters]
    ) -> str | None:
        """Write the newest queries, as many as one job takes, as JSONL. Returns the cursor of the rest, if any.

        A warning is logged if queries are left out, as for having no answer, or if none matches.
        """
        headers = self._http.stream(f"{_path(track_uid)}/export", file, cursor=cursor, **_parameters(filters))
        if note := headers.get("Export-Note"):
            logger.warning("evalsvc export: %s", note)
        return cast(str | None, headers.get("Next-Cursor"))

    def query(self, track_uid: str, trace_id: str, position: int = 0) -> QueryDetail:
        """One query in full. Until it is scored this raises `ApiError` with a 404 that names the trace's state."""
        path = f"{_path(track_uid)}/queries/{segment(trace_id)}"
        return cast(QueryDetail, self._http.request("GET", path, params={"position": position}))

    def erase_trace(self, track_uid: str, trace_id: str) -> None:
        """Erase one trace for good, with all of its queries. An unknown one raises `ApiError` with a 404."""
        self._http.request("DELETE", f"{_path(track_uid)}/queries/{segment(trace_id)}")

    def erase(self, track_uid: str, metadata: Mapping[str, str | int]) -> int:
        """Erase every trace that has all of this metadata, such as `{"user.id": "u7"}`. Returns their number."""
        reply = self._http.request("POST", f"{_path(track_uid)}/erase", json={"metadata": dict(metadata)})
        return int(reply["erased"])


def _path(track_uid: str) -> str:
    return f"{TRACKS}/{segment(track_uid)}"


def _parameters(filters: Filters) -> dict[str, Any]:
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"There is no filter named {', '.join(sorted(unknown))}.")
    as_named = {name: value for name, value in filters.items() if name not in ("search", "metadata")}
    times = {"since": timestamp(filters.get("since")), "until": timestamp(filters.get("until"))}
    metadata = {f"meta.{key}": value for key, value in (filters.get("metadata") or {}).items()}
    return given({**as_named, "q": filters.get("search"), **times, **metadata})
