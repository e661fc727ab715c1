"""Sends end users' thumbs to a track."""

import operator
import re
from contextlib import closing
from functools import partial
from uuid import UUID

import httpx
from opentelemetry import trace

from evalsvc_sdk import _settings
from evalsvc_sdk._http import Http
from evalsvc_sdk._outbox import outbox
from evalsvc_sdk._safety import encodable, warn_on_error
from evalsvc_sdk.tracing import current_destination, id_of_trace
from evalsvc_sdk.tracks import Tracks

MAX_COMMENT = 2000
TIMEOUT_SECONDS = 10


def current_trace_id() -> str | None:
    """The id of the trace that the running code is in, or None outside any span."""
    return id_of_trace(trace.get_current_span())


def send_feedback(
    trace_id: str | None,
    good: bool,
    comment: str | None = None,
    *,
    position: int = 0,
    track_uid: str | UUID | None = None,
    url: str | None = None,
    api_key: str | None = None,
) -> bool:
    """Queue a thumb on a query, and say whether it was queued. It never raises, and does not wait for the server.

    It replaces the query's earlier thumb. `position` picks among several queries of one trace.
    The last three arguments default to what `instrument` was given, or else to the environment.
    """
    with warn_on_error("send feedback"):
        if not (isinstance(trace_id, str) and re.fullmatch("[0-9a-fA-F]{32}", trace_id)):
            raise ValueError(f"A trace's id has 32 hexadecimal digits, unlike {trace_id!r:.60}.")
        if good not in (True, False):
            raise TypeError(f"`good` must be True or False, not {good!r:.60}.")
        # The server would refuse the thumb along with such a comment.
        text = encodable(comment[:MAX_COMMENT]).replace("\0", "?") if comment else None
        known = current_destination()
        uid = _settings.track_uid(track_uid or known.get("track_uid"))
        server = _settings.api_url(url or known.get("url")), _settings.api_key(api_key or known.get("api_key"))
        outbox.add(partial(_post, *server, uid, trace_id, bool(good), text, operator.index(position)))
        return True
    return False


def _post(url: httpx.URL, key: str, uid: str, trace_id: str, good: bool, comment: str | None, position: int) -> None:
    """Thumbs are rare, and a connection that is not kept cannot be shared with a forked child."""
    with closing(Http(url, key, TIMEOUT_SECONDS)) as http:
        Tracks(http).feedback(uid, trace_id, good, comment, position=position)
