"""`send_feedback`, against a real server and ones that misbehave."""

import json
from uuid import uuid4

import pytest
from opentelemetry.sdk.trace import TracerProvider

from evalsvc_sdk import Client, _outbox, current_trace_id, flush, instrument, record_query, send_feedback

TRACE = "ab" * 16
RECEIVED = (200, {"message": "The feedback was received."})


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    monkeypatch.setattr("evalsvc_sdk.tracing._connection", None)
    monkeypatch.setattr(_outbox, "RETRY_PAUSES", (0.01,))
    yield
    flush()
    _outbox.outbox._reset()


def at(url):
    return {"track_uid": uuid4(), "url": url, "api_key": "key"}


def test_a_thumb_reaches_the_query_that_was_recorded(server):
    key, provider = server.key("thumbs"), TracerProvider()
    with Client(server.url, key) as client:
        uid = client.tracks.create("app", sample_rate=0)["track_uid"]
        instrument(uid, url=server.url, api_key=key, instrumentors=False, tracer_provider=provider)
        with record_query("When?") as query:
            query.set_response("Six.")
            assert current_trace_id() == query.trace_id
        assert current_trace_id() is None
        assert flush()
        assert send_feedback(query.trace_id, True)
        assert send_feedback(query.trace_id, False, "Late\0\ud83d" + "!" * 3000)
        assert flush()
        found, *_ = (each for state in ("waiting", "sampled_out") for each in client.tracks.queries(uid, state=state))
    provider.shutdown()
    assert (found["metrics"]["user_feedback"], found["user_comment"]) == (0, "Late??" + "!" * 1994)


def test_a_busy_server_is_tried_again_and_a_refusal_is_told(scripted, caplog):
    scripted.replies = [(503, ""), RECEIVED, (404, {"detail": "This track is disabled."})]
    assert send_feedback(TRACE, True, position=2, **at(scripted.url))
    assert flush()
    assert json.loads(scripted.body) == {"trace_id": TRACE, "position": 2, "good": True, "comment": None}
    assert send_feedback(TRACE, True, **at(scripted.url))
    assert not flush()
    assert "This track is disabled." in caplog.text


@pytest.mark.parametrize("arguments", [(None, True), ("abc", True), (TRACE, "down"), (TRACE, None), (TRACE, True, 5)])
def test_a_bad_value_only_warns(arguments, dead_url, caplog):
    assert not send_feedback(*arguments, **at(dead_url))
    assert "could not send feedback" in caplog.text


def test_only_so_many_wait_for_a_server_that_is_down(dead_url, monkeypatch):
    monkeypatch.setattr(_outbox, "MAX_WAITING", 2)
    # Holding the lock keeps the sending thread from making room.
    with _outbox.outbox._changed:
        assert [send_feedback(TRACE, True, **at(dead_url)) for _ in range(3)] == [True, True, False]
    assert not flush()
