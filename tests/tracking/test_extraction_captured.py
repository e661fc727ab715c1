"""Extraction from the traces that real instrumentation libraries exported."""

import base64
import gzip
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from google.protobuf import json_format
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from tests.support.extraction import extract
from tracking.extraction.extract import extract as extract_all
from tracking.extraction.query import NotAQueryError
from tracking.otlp.spans import read_spans

FAULTS = Path(__file__).parents[1] / "cases"
CASES = sorted(path.parent for path in (Path(__file__).parent / "traces").glob("*/expected.json"))
TURNS = FAULTS / "31-turns-in-one-trace"
CASES += sorted(path.parent for path in FAULTS.glob("*/request.*") if path.parent != TURNS)
LOSSY = ("sdk-manual-130-contexts", "sdk-manual-130-contexts-old-otel", "36-truncated-attributes")
HEX_ID = re.compile(r'("(?:traceId|spanId|parentSpanId)":\s*")([0-9a-f]+)')


def read_request(path):
    if path.suffix == ".json":
        text = HEX_ID.sub(lambda id_: id_[1] + base64.b64encode(bytes.fromhex(id_[2])).decode(), path.read_text())
        return json_format.Parse(text, TracesData())
    return TracesData.FromString(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def traces_of(case):
    traces = defaultdict(list)
    for request in map(read_request, sorted(case.glob("request*"))):
        raw = [span for resource in request.resource_spans for scope in resource.scope_spans for span in scope.spans]
        for original, span in zip(raw, read_spans([request.SerializeToString()]), strict=True):
            traces[original.trace_id.hex()].append(span)
    return traces


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_captured_case_gives_its_expected_records(case):
    expected = json.loads((case / "expected.json").read_text())
    traces = traces_of(case)

    for record in expected["queries"]:
        query = extract(traces.pop(record["trace_id"]))
        assert query.sample.user_input == record["user_input"]
        assert query.sample.response == record["response"]
        assert list(query.sample.retrieved_contexts) == record["retrieved_contexts"]
        assert bool(query.loss) == (case.name in LOSSY)
        assert query.failed == (record["status"] == "error")
        if "model" in record:
            assert query.model in [record["model"], *record.get("also_ok", {}).get("model", [])]
            assert query.tokens == record["tokens"]
            assert query.latency_ms == pytest.approx(record["latency_ms"], abs=0.1)

    assert sorted(traces) == sorted(expected["other_trace_ids"])
    for spans in traces.values():
        with pytest.raises(NotAQueryError):
            extract(spans)


def test_each_turn_of_a_captured_websocket_has_its_own_answer():
    [expected] = json.loads((TURNS / "expected.json").read_text())["queries"]

    first, second = extract_all(traces_of(TURNS)[expected["trace_id"]])

    assert (first.sample.user_input, first.sample.response) == (expected["user_input"], expected["response"])
    assert list(first.sample.retrieved_contexts) == expected["retrieved_contexts"]
    assert first.tokens == second.tokens == expected["tokens"]
    assert second.sample.user_input == "Great, that is all for today."
    assert second.sample.response == "Enjoy your reading, and see you soon!"
    assert not second.sample.retrieved_contexts
