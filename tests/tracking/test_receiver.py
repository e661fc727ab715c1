"""The OTLP/HTTP protocol."""

import gzip
import json
import zlib
from types import SimpleNamespace

import pytest
import zstandard
from django.db import OperationalError, connection
from google.protobuf.message import DecodeError
from google.rpc.status_pb2 import Status
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from benchmarks.harness.floods import flood_of
from tests.support.api import Api, work
from tests.support.factories import RowFactory
from tests.support.otlp import PROTOBUF, any_value, export, rag_trace, span, trace_id
from tracking import receiver
from tracking.ingest import MAX_TRACE_SPANS
from tracking.models import SpanChunk
from tracking.otlp import census
from tracking.otlp.census import MAX_SPANS
from tracking.otlp.spans import read_spans
from tracking.otlp.wire import LIGHT_BODY_BYTES, MAX_BODY_BYTES
from tracking.span_store import SCRAP_SPANS

JSON = "application/json; charset=utf-8"
HEX_ID = "0123456789abcdef0123456789abcdef"
COMPRESSORS = {"gzip": gzip.compress, "deflate": zlib.compress, "zstd": zstandard.compress}
seeded = settings(derandomize=True, deadline=None, max_examples=80, suppress_health_check=list(HealthCheck))


def json_export(answer=None, **fields):
    values = {
        "openinference.span.kind": {"stringValue": "CHAIN"},
        "input.value": {"stringValue": "When?"},
        "output.value": answer or {"stringValue": "Now."},
    }
    root = {
        "traceId": HEX_ID.upper(),
        "spanId": "00f067aa0ba902b7",
        "kind": 1,
        "startTimeUnixNano": "1779969600000000000",
        "endTimeUnixNano": 1779969602000000000,
        "attributes": [{"key": key, "value": value} for key, value in values.items()],
        "aFieldFromTheFuture": True,
    }
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [root | fields]}]}]})


def stored_spans():
    return read_spans(map(bytes, SpanChunk.objects.values_list("data", flat=True)))


def refusal(reply):
    assert reply["Content-Type"] == PROTOBUF
    assert Status.FromString(reply.content).message
    return reply.status_code


@pytest.mark.parametrize("body", [b"", export(rag_trace())], ids=["empty", "one trace"])
def test_success_is_an_empty_protobuf_response(track, body):
    reply = track.post(body, headers={"Accept": PROTOBUF})

    assert (reply.status_code, reply["Content-Type"], reply.content) == (200, PROTOBUF, b"")


def test_json_is_answered_in_json_and_keeps_its_hex_ids(track):
    reply = track.post(json_export({"stringValue": "Cut in two: \ud83d"}), JSON)
    work()

    assert (reply.status_code, reply["Content-Type"], reply.json()) == (200, "application/json", {})
    query = track.api.get(f"{track.path}/queries/{HEX_ID}").json()
    assert (query["response"], query["latency_ms"]) == ("Cut in two: \ufffd", 2000)
    assert "OTLP" in track.post("{", JSON).json()["message"]


@pytest.mark.parametrize(("encoding", "compress"), COMPRESSORS.items())
def test_compressed_bodies(track, encoding, compress):
    body, headers = compress(export(rag_trace())), {"Content-Encoding": encoding}

    assert refusal(track.post(b"xx", headers=headers)) == 400
    assert refusal(track.post(body[:-6], headers=headers)) == 400
    assert refusal(track.post(compress(bytes(MAX_BODY_BYTES + 1), 1), headers=headers)) == 413
    assert track.counts() == {}
    assert track.post(body, headers=headers).status_code == 200
    assert track.counts() == {"waiting": 1}


def test_zstd_may_come_in_several_frames_but_not_cut_short(track):
    streaming = zstandard.ZstdCompressor(write_content_size=False, write_checksum=True)
    frames, headers = [streaming.compress(export([span()])) for _ in range(2)], {"Content-Encoding": "zstd"}

    cut = {track.post(frames[0] + frames[1][:size], headers=headers).status_code for size in range(1, len(frames[1]))}

    assert (cut, track.counts()) == ({400}, {})
    assert track.post(b"".join(frames), headers=headers).status_code == 200
    assert track.counts() == {"waiting": 2}


@pytest.mark.parametrize("encoding", ["", *COMPRESSORS])
def test_a_body_is_whole_on_either_side_of_the_light_limit(track, encoding):
    overhead = len(export([span({"text": "x" * (LIGHT_BODY_BYTES - 1000)})])) - (LIGHT_BODY_BYTES - 1000)
    lengths = [LIGHT_BODY_BYTES - overhead + over for over in (0, 1, 100)]

    for length in lengths:
        body = COMPRESSORS.get(encoding, bytes)(export([span({"text": "x" * length})]))
        assert track.post(body, headers={"Content-Encoding": encoding}).status_code == 200

    assert sorted(len(stored.attributes["text"]) for stored in stored_spans()) == lengths


def test_refusals_are_otlp_statuses(track, outsider):
    body = export(rag_trace())

    assert refusal(track.post(body, headers={"Authorization": "Bearer wrong"})) == 401
    assert refusal(track.post(body, headers={"neurolinker-track-uid": ""})) == 400
    assert refusal(track.post(body, headers={"neurolinker-track-uid": "nonsense"})) == 404
    assert refusal(track.post(body, headers={"Authorization": f"Bearer {outsider.key}"})) == 404
    assert refusal(track.post(body, headers={"Content-Encoding": "br"})) == 415
    assert refusal(track.post(b"\xff\xff")) == 400
    assert refusal(track.post(bytes(MAX_BODY_BYTES + 1))) == 413
    assert track.counts() == {}


def test_an_ingest_key_and_our_own_header_are_enough(track):
    key = Api(track.api.user, scope="ingest").key
    headers = {"Authorization": f"Bearer {key}", "neurolinker-track-uid": "", "evalsvc-track-uid": track.uid}

    assert track.post(export(rag_trace()), headers=headers).status_code == 200


def test_a_failed_commit_is_a_503_that_stores_nothing(track):
    def full_disk(execute, sql, *args):
        if sql.startswith('INSERT INTO "tracking_spanchunk"'):
            raise OperationalError("database or disk is full")
        return execute(sql, *args)

    with connection.execute_wrapper(full_disk):
        reply = track.post(export(rag_trace()))

    assert (refusal(reply), reply["Retry-After"], track.counts()) == (503, "2", {})


def test_a_resent_span_is_stored_once_however_it_is_batched(track):
    spans = rag_trace()

    for batch in (spans[:2] * 2, spans, spans[::-1]):
        track.send(batch)

    assert len(stored_spans()) == 3


def test_a_trace_sent_span_by_span_keeps_few_chunks_and_every_span_once(track):
    root, *children = rag_trace()
    spans = [*children, *(span(parent=root) for _ in range(2 * SCRAP_SPANS + 5)), root]

    for each in spans:
        track.send([each])
    track.score(spans)

    assert sorted(stored.span_id for stored in stored_spans()) == sorted(each.span_id.hex() for each in spans)
    assert SpanChunk.objects.count() < SCRAP_SPANS
    assert track.query([root])["metrics"]["faithfulness"] == 0.5


def test_a_chunk_holds_its_resources_scopes_and_spans_as_they_were_sent(track):
    root = span()
    resources = [
        {
            "resource": {"attributes": [{"key": "service.name", "value": any_value(service)}]},
            "scope_spans": [
                {"scope": {"name": "s" * size}, "spans": [span({"text": "é" * size}, parent=root) for _ in range(2)]}
                for size in (0, 127, 128, 20_000)
            ],
        }
        for service in ("front", "back")
    ]

    track.post(ExportTraceServiceRequest(resource_spans=resources).SerializeToString())

    assert TracesData.FromString(bytes(SpanChunk.objects.get().data)) == TracesData(resource_spans=resources)


def test_a_backlog_fills_to_its_limit_exactly_with_few_counts(track, settings):
    settings.MAX_WAITING_TRACES, counts = 100, []

    def note(execute, sql, *args):
        counts.extend([sql] * ("COUNT(" in sql))
        return execute(sql, *args)

    with connection.execute_wrapper(note):
        statuses = [track.post(export([span()])).status_code for _ in range(102)]

    assert statuses == [200] * 100 + [503] * 2
    assert 0 < len(counts) < 70


def test_a_huge_vector_is_dropped_and_its_neighbours_are_scored(track):
    traces = [rag_trace() for _ in range(101)]
    traces[0].append(span({"embedding.embeddings.0.embedding.vector": [0.5] * 450_000, "kept": 1}, parent=traces[0][0]))

    track.score(*traces)

    assert len(export(*traces)) > 4_000_000
    assert track.counts() == {"scored": 101}
    assert {"kept": 1} in [stored.attributes for stored in stored_spans()]


def test_spans_that_cannot_be_kept_are_counted_and_the_rest_are_scored(track):
    root, *children = rag_trace()
    padding = [span(parent=root) for _ in range(MAX_TRACE_SPANS)]

    reply = track.post(export(children, padding, [root], [span(trace_id=bytes(16)), span(span_id=b"short")]))
    work()

    partial = ExportTraceServiceResponse.FromString(reply.content).partial_success
    assert (reply.status_code, partial.rejected_spans) == (200, 4)
    assert "10,000 spans" in partial.error_message
    assert track.query([root])["metrics"]["faithfulness"] == 0.5


def test_nesting_is_readable_up_to_its_limit_and_refused_beyond(track):
    value, statuses = {"stringValue": "deep"}, []
    for depth in range(1, 60):
        value = {"arrayValue": {"values": [value]}}
        statuses.append(track.post(json_export(value, traceId=f"{depth:032x}"), JSON).status_code)

    assert set(statuses) == {200, 400}
    assert len(stored_spans()) == statuses.count(200)
    assert track.post("[" * 100_000, JSON).status_code == 400


@pytest.fixture
def parsed(monkeypatch):
    """The bodies and documents that reached protobuf's parsers."""
    seen = []
    monkeypatch.setattr("tracking.otlp.wire._from_document", seen.append)
    monkeypatch.setattr("tracking.otlp.wire.ExportTraceServiceRequest", SimpleNamespace(FromString=seen.append))
    return seen


@pytest.mark.parametrize("kind", [PROTOBUF, JSON])
@pytest.mark.parametrize("flood", ["resources", "scopes", "spans"])
def test_too_many_empty_spans_or_scopes_are_refused_before_they_are_built(track, parsed, flood, kind):
    reply = track.post(flood_of(flood, kind, MAX_SPANS + 1), kind)

    assert (reply.status_code, parsed) == (413, [])
    assert b"100,000 spans" in reply.content


@pytest.mark.parametrize("kind", [PROTOBUF, JSON])
@pytest.mark.parametrize("flood", ["attributes", "events", "links", "values", "nested values"])
def test_too_many_empty_parts_of_a_span_are_refused_before_they_are_built(track, parsed, monkeypatch, flood, kind):
    for limit in ("MAX_SPANS", "MAX_FIELDS", "MAX_JSON_VALUES"):
        monkeypatch.setattr(census, limit, 1000)

    reply = track.post(gzip.compress(flood_of(flood, kind, 1001)), kind, {"Content-Encoding": "gzip"})

    assert (reply.status_code, parsed) == (413, [])


def test_tags_written_at_needless_length_are_counted_too(track, parsed):
    assert refusal(track.post(b"\x8a\x00\x00" * (MAX_SPANS + 1))) == 413
    assert parsed == []


def test_text_that_looks_like_structure_is_not_counted(track, monkeypatch):
    for limit in ("MAX_SPANS", "MAX_FIELDS", "MAX_JSON_VALUES"):
        monkeypatch.setattr(census, limit, 100)
    text = '\x12\n\\",[{\\' * 200

    assert track.post(export([span({"output.value": text})])).status_code == 200
    assert track.post(json_export({"stringValue": text}), JSON).status_code == 200
    assert [stored.attributes["output.value"] for stored in stored_spans()] == [text, text]


def test_empty_events_fill_a_trace_since_they_take_memory_to_read(track):
    reply = track.post(export([span(events=[{}] * 1000)]))

    assert (reply.status_code, SpanChunk.objects.get().trace.span_bytes) == (200, 32_000)


def test_a_light_request_passes_while_a_heavy_one_waits_its_turn(track, monkeypatch):
    monkeypatch.setattr(receiver, "HEAVY_WAIT_SECONDS", 0.01)
    heavy = export([span({"text": "x" * LIGHT_BODY_BYTES})])
    resource = {"attributes": [{"key": "bulk", "value": any_value("x" * (LIGHT_BODY_BYTES // 10))}]}
    copied = {"resource": resource, "scope_spans": [{"spans": [span() for _ in range(11)]}]}

    with receiver._heavy_turn():
        track.send(rag_trace())
        refused = track.post(heavy)
        assert refusal(track.post(ExportTraceServiceRequest(resource_spans=[copied]).SerializeToString())) == 503

    assert (refusal(refused), refused["Retry-After"]) == (503, "2")
    assert track.post(heavy).status_code == 200


@seeded
@given(st.data(), st.binary(max_size=6))
def test_counting_refuses_no_body_that_protobuf_can_parse(data, damage):
    body = export(rag_trace({"vector": [0.5] * 9, "ids": [1, 2**40]}, row=RowFactory(number=1)))
    start = data.draw(st.integers(0, len(body)))
    census.check_protobuf(body)
    body = body[:start] + damage + body[start + len(damage) :]

    try:
        census.check_protobuf(body)
    except (ValueError, IndexError):
        with pytest.raises(DecodeError):
            ExportTraceServiceRequest.FromString(body)


def test_a_resource_is_stored_once_for_a_trace_and_counts_towards_its_size(track):
    root = span()
    resource = {"attributes": [{"key": "bulk", "value": {"string_value": "x" * 100_000}}]}
    scopes = [{"spans": [span(parent=root)]} for _ in range(50)]

    track.post(
        ExportTraceServiceRequest(resource_spans=[{"resource": resource, "scope_spans": scopes}]).SerializeToString()
    )

    chunk = SpanChunk.objects.get()
    assert 100_000 < chunk.trace.span_bytes <= len(chunk.data) < 110_000


@pytest.mark.parametrize("body", [r'{"\ud800":1}', r'{"resourceSpans":["\ud800"]}'])
def test_half_a_surrogate_pair_in_odd_places_gives_no_500(track, body):
    assert track.post(body, JSON).status_code in (200, 400)


def test_nul_is_replaced_and_both_traces_are_scored(track):
    odd = rag_trace(row=RowFactory(retrieved_contexts=["Refund\x00 in 30 days"]), name="a\x00")

    track.score(odd, rag_trace())

    assert track.counts() == {"scored": 2}
    assert track.query(odd)["retrieved_contexts"] == ["Refund\ufffd in 30 days"]


@pytest.mark.parametrize("nanoseconds", [0, 2**64 - 1])
def test_any_timestamp_is_taken(track, nanoseconds):
    root = rag_trace()[0]
    root.start_time_unix_nano = nanoseconds

    track.score([root])

    assert [query["trace_id"] for query in track.queries()] == [trace_id([root])]


@seeded
@given(st.data(), st.binary(max_size=6), st.sampled_from(["", *COMPRESSORS]))
def test_no_damage_to_a_protobuf_body_gives_a_500(track, data, damage, encoding):
    body = export(rag_trace(row=RowFactory(number=1)))
    body = COMPRESSORS.get(encoding, bytes)(body)
    start = data.draw(st.integers(0, 600))

    reply = track.post(body[:start] + damage + body[start + len(damage) :], headers={"Content-Encoding": encoding})

    assert reply.status_code in (200, 400)


FIELDS = "traceId spanId parentSpanId kind flags status attributes events links startTimeUnixNano name".split()
KEYS = "key value code stringValue intValue doubleValue bytesValue arrayValue kvlistValue values".split()
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
    max_leaves=5,
)


@seeded
@given(json_values, st.dictionaries(st.sampled_from(FIELDS), json_values, max_size=1))
def test_no_json_body_gives_a_500(track, answer, fields):
    for body in (json_export(answer), json_export(**fields), json.dumps(answer), json.dumps({"resourceSpans": answer})):
        assert track.post(body, JSON).status_code in (200, 400)
