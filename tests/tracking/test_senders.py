"""Three real senders against a real server. Those that set the global tracer provider run as processes."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from evalsvc.scoring.metrics import STANDARD
from evalsvc_sdk import Client, Query, QueryDetail
from tests.support.server import command_env, eventually, running_server

QUESTION, ANSWER = "How long do refunds take?", "Refunds take 30 days."

NEUROLINKER_APP = f"""
import os
from neurolinker_sdk import instrument, record_query

url, key, track_uid = (os.environ[f"EVALSVC_{{name}}"] for name in ("URL", "API_KEY", "TRACK_UID"))
instrument(track_uid, base_url=url, api_key=key, manual=True)
with record_query(user_input={QUESTION!r}) as query:
    query.set_contexts([{ANSWER!r}, "Shipping is free."])
    query.set_response({ANSWER!r})
    query.set_llm(model="small", input_tokens=20, output_tokens=5, total_tokens=25)
"""

OUR_APP = f"""
from evalsvc_sdk import instrument, record_query

instrument()
with record_query({QUESTION!r}, reference={ANSWER!r}, metadata={{"plan": "free"}}) as query:
    query.set_contexts([{ANSWER!r}] + [f"Passage {{number}}." for number in range(299)])
    query.set_response({ANSWER!r})
    query.set_llm("small", prompt_tokens=20, completion_tokens=5)
"""

# As an instrumentor writes them: an attribute for each document.
OUR_APP_WITH_A_FRAMEWORK = f"""
from evalsvc_sdk import instrument, record_query
from opentelemetry import trace

instrument()
with record_query({QUESTION!r}) as query, trace.get_tracer("framework").start_span("search") as search:
    search.set_attribute("openinference.span.kind", "RETRIEVER")
    for number in range(150):
        search.set_attribute(f"retrieval.documents.{{number}}.document.content", f"Passage {{number}}.")
    query.set_response({ANSWER!r})
"""

OUR_APP_WITH_TROUBLE = f"""
from contextlib import suppress
from evalsvc_sdk import instrument, record_query

instrument()
for question, response in [("Good?", {ANSWER!r}), ("Invented?", "Penguins deliver parcels."), ("Failed?", None)]:
    with suppress(TimeoutError), record_query(question, metadata={{"case": question[:-1]}}) as query:
        query.set_contexts([{ANSWER!r}])
        if response is None:
            raise TimeoutError
        query.set_response(response)
"""


@pytest.fixture(scope="module")
def server(judge, tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server"), judge.env | {"EVALSVC_TRACE_GRACE_SECONDS": 0}) as running:
        yield running


@pytest.fixture(scope="module")
def tracks(server):
    with Client(server.url, server.key("sender")) as client:
        yield client.tracks


@pytest.fixture(scope="module")
def ingest_key(server):
    return server.key("sender", "--scope", "ingest")


@pytest.fixture
def track_uid(tracks):
    return tracks.create("Support")["track_uid"]


@pytest.fixture
def run_app(server, ingest_key, track_uid):
    """No app flushes, so each also shows that a normal exit does."""
    env = {"EVALSVC_URL": server.url, "EVALSVC_API_KEY": ingest_key, "EVALSVC_TRACK_UID": track_uid}
    env = command_env(env | {"NEUROLINKER_BASE_URL": server.url})
    return lambda code: subprocess.run([sys.executable, "-c", code], env=env, check=True, timeout=120)


def only_query(tracks, track_uid):
    [row] = eventually(lambda: list(tracks.queries(track_uid)))
    query = tracks.query(track_uid, row["trace_id"])
    assert (query["user_input"], query["response"], query["status"]) == (QUESTION, ANSWER, "ok")
    assert (set(row), set(query)) == (Query.__required_keys__, QueryDetail.__required_keys__)
    return query


@pytest.mark.parametrize("compression", Compression)
def test_the_stock_exporter(server, tracks, track_uid, ingest_key, compression):
    headers = {"authorization": f"Bearer {ingest_key}", "neurolinker-track-uid": track_uid}
    exporter = OTLPSpanExporter(f"{server.url}/api/v1/eval/ingest/v1/traces", headers=headers, compression=compression)
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(exporter))
    attributes = {"openinference.span.kind": "CHAIN", "input.value": QUESTION, "output.value": ANSWER}
    span = provider.get_tracer("app").start_span("answer", attributes=attributes)
    span.end(span.start_time + 250_000_000)
    provider.shutdown()

    query = only_query(tracks, track_uid)
    assert (query["trace_id"], query["latency_ms"]) == (f"{span.context.trace_id:032x}", 250)
    assert list(query["metrics"]) == ["response_relevancy"]


def test_the_neurolinker_sdk(run_app, tracks, track_uid):
    run_app(NEUROLINKER_APP)

    query = only_query(tracks, track_uid)
    assert query["retrieved_contexts"] == [ANSWER, "Shipping is free."]
    assert (query["model"], query["tokens"]) == ("small", {"prompt": 20, "completion": 5, "total": 25})
    assert set(query["metrics"]) == {"response_relevancy", "faithfulness", "context_relevance"}
    assert query["metrics"]["faithfulness"] == 1


def test_our_sdk_keeps_300_contexts_and_unlocks_every_metric(run_app, tracks, track_uid):
    run_app(OUR_APP)

    query = only_query(tracks, track_uid)
    assert query["retrieved_contexts"] == [ANSWER] + [f"Passage {number}." for number in range(299)]
    assert (query["model"], query["tokens"]) == ("small", {"prompt": 20, "completion": 5, "total": 25})
    assert (query["reference"], query["metadata"]["plan"]) == (ANSWER, "free")
    assert (set(query["metrics"]), query["null_reasons"]) == (set(STANDARD), {})
    assert query["metrics"]["faithfulness"] == 1


def test_our_provider_lifts_the_attribute_limit(run_app, tracks, track_uid):
    run_app(OUR_APP_WITH_A_FRAMEWORK)

    assert only_query(tracks, track_uid)["retrieved_contexts"] == [f"Passage {number}." for number in range(150)]


def test_our_client_pages_and_filters_queries(run_app, tracks, track_uid):
    def questions(**filters):
        return [query["user_input"] for query in tracks.queries(track_uid, **filters)]

    run_app(OUR_APP_WITH_TROUBLE)
    eventually(lambda: tracks.get(track_uid)["traces"]["scored"] == 3)
    an_hour_ago = datetime.now(UTC) - timedelta(hours=1)

    assert questions(page_size=2, since=an_hour_ago) == ["Failed?", "Invented?", "Good?"]
    assert questions(until=an_hour_ago) == questions(state="waiting") == []
    assert questions(status="error") == ["Failed?"]
    assert questions(metric="faithfulness", below=0.5) == questions(search="penguins") == ["Invented?"]
    assert questions(metric="faithfulness", above=0.5) == questions(metadata={"case": "Good"}) == ["Good?"]
