"""Estimates, comparisons, stats, exports and alerts through the client, against the real server."""

import io

import pytest

from evalsvc_sdk import ApiError, Client, replies
from tests.decisions.kit import grounded, invented, numbered, receiving
from tests.support.factories import jsonl
from tests.support.otlp import PROTOBUF, export, rag_trace
from tests.support.server import eventually, running_server


@pytest.fixture(scope="module")
def server(judge, tmp_path_factory):
    settings = {"EVALSVC_TRACE_GRACE_SECONDS": 0, "EVALSVC_WEBHOOK_ALLOW_PRIVATE": "true"}
    with running_server(tmp_path_factory.mktemp("server"), judge.env | settings) as running:
        yield running


@pytest.fixture(scope="module")
def key(server):
    return server.key("sdk-decisions")


@pytest.fixture
def client(server, key):
    with Client(server.url, key) as client:
        yield client


def has_shape(reply, shape):
    return shape.__required_keys__ <= set(reply) <= set(shape.__annotations__)


def score(client, dataset):
    return client.jobs.wait(client.jobs.create(dataset, metrics=["faithfulness"])["eval_uid"])


def test_estimate_and_compare(client):
    good, bad = (jsonl(numbered(make, 6)) for make in (grounded, invented))

    estimate = client.jobs.estimate(io.BytesIO(good), metrics=["faithfulness"])
    baseline, candidate = (score(client, io.BytesIO(rows)) for rows in (good, bad))
    comparison = client.jobs.compare(baseline["eval_uid"], candidate["eval_uid"])

    assert estimate["usage"]["judge_calls"] == baseline["usage"]["judge_calls"] == 12
    assert comparison["metrics"]["faithfulness"]["verdict"] == "worse"
    assert has_shape(estimate, replies.Estimate)
    assert has_shape(comparison, replies.Comparison)
    assert has_shape(comparison["metrics"]["faithfulness"], replies.MetricComparison)
    assert has_shape(comparison["most_changed"][0], replies.ChangedRow)


def test_stats_and_export(client, server, key):
    uid = client.tracks.create("Support", metrics=["faithfulness"], daily_token_budget=10**6)["track_uid"]
    traces = export(rag_trace({"service.version": "2"}, invented()), rag_trace(row=grounded()))
    server.api(key).post(
        "/ingest/v1/traces", content=traces, headers={"Content-Type": PROTOBUF, "evalsvc-track-uid": uid}
    )
    eventually(lambda: client.tracks.get(uid)["traces"]["scored"] == 2)
    file = io.BytesIO()

    [bucket] = client.tracks.stats(uid, bucket="day", metadata={"service.version": "2"})
    assert client.tracks.export(uid, file, metric="faithfulness", below=0.5) is None

    assert has_shape(bucket, replies.Bucket)
    assert bucket["metrics"] == {"faithfulness": {"count": 1, "mean": 0, "ci95": None}}
    file.seek(0)
    assert score(client, file)["summary"]["faithfulness"]["mean"] == 0
    assert client.tracks.update(uid, daily_token_budget=None)["daily_token_budget"] is None
    assert client.tracks.update(uid, contexts_from_prompt=True)["contexts_from_prompt"] is True
    with pytest.raises(ApiError, match="cursor"):
        client.tracks.export(uid, file, cursor="nonsense")


def test_alerts(client):
    track = client.tracks.create("Support")["track_uid"]
    with receiving() as receiver:
        created = client.alerts.create(track, kind="metric_floor", threshold=0.7, url=receiver.url)
        uid = created["alert_uid"]
        sent = client.alerts.test(track, uid)
        # The server's own sweep may have taken the message first.
        eventually(lambda: [each["status"] for each in client.alerts.deliveries(track, uid)] == ["delivered"])
    changed = client.alerts.update(track, uid, threshold=0.6, url=None)

    assert receiver.messages == [sent["payload"]]
    assert (changed["kind"], changed["threshold"], changed["url"]) == ("metric_floor", 0.6, None)
    assert list(client.alerts.list(track)) == [client.alerts.get(track, uid)] == [changed]
    assert set(created) == {*replies.Alert.__annotations__, "secret"}
    assert has_shape(sent, replies.Delivery)
    assert list(client.alerts.history(track, uid)) == []
    client.alerts.delete(track, uid)
    assert list(client.alerts.list(track)) == []
