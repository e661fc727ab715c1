"""Queries that come with no documents, or with only a part of them."""

import json

import pytest

from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace, span
from tests.support.track import TrackApi
from tests.tracking.test_extraction_captured import FAULTS

OFFER = "Check against the prompt"


@pytest.fixture(autouse=True)
def no_grace(settings):
    settings.TRACE_GRACE_SECONDS = 0


def prompted_trace(answer="Refunds take 30 days."):
    root = span()
    call = {
        "openinference.span.kind": "LLM",
        "llm.input_messages.0.message.role": "system",
        "llm.input_messages.0.message.content": "Refunds take 30 days.",
        "llm.input_messages.1.message.content": "How long do refunds take?",
        "llm.output_messages.0.message.content": answer,
    }
    return [root, span(call, parent=root)]


def test_the_page_offers_the_prompt_and_later_answers_are_checked_against_it(api, visitor):
    track, before, true, invented = TrackApi(api), prompted_trace(), prompted_trace(), prompted_trace("Penguins fly.")
    assert OFFER not in visitor.get(track.path).text
    track.score(before)
    assert OFFER in visitor.get(track.path).text

    assert OFFER not in visitor.post(f"{track.path}/use-prompt", follow=True).text
    track.score(true, invented)

    assert track.detail()["contexts_from_prompt"] is True
    assert [track.query(spans)["metrics"].get("faithfulness") for spans in (before, true, invented)] == [None, 1, 0]
    visitor.post(f"{track.path}/settings", {"name": "bot", "sample_rate": 1})
    assert track.detail()["contexts_from_prompt"] is False


def test_there_is_no_offer_where_it_would_change_little(api, visitor):
    with_documents, other_metrics = TrackApi(api), TrackApi(api, metrics=["response_relevancy"])
    chosen = TrackApi(api, contexts_from_prompt=True)
    with_documents.score(rag_trace(), rag_trace(), prompted_trace())
    other_metrics.score(prompted_trace())
    chosen.score([span({"evalsvc.user_input": "Hello?", "evalsvc.response": "Hello."})])

    for track in (with_documents, other_metrics, chosen):
        assert OFFER not in visitor.get(track.path).text


def send_case(track, name):
    assert track.post((FAULTS / name / "request.json").read_bytes(), "application/json").status_code == 200
    work()
    return json.loads((FAULTS / name / "expected.json").read_text())


def test_a_cut_document_is_blamed_on_the_limit(api, visitor):
    track = TrackApi(api)
    [expected] = send_case(track, "36-truncated-attributes")["queries"]

    path = f"{track.path}/queries/{expected['trace_id']}"
    query = api.get(path).json()
    assert (query["diagnosis"], list(query["metrics"])) == ("unknown", ["response_relevancy"])
    for text in (query["telemetry_loss"], visitor.get(path).text, visitor.get(track.path).text):
        assert "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT" in text
    assert OFFER not in visitor.get(track.path).text


def test_a_list_that_lost_documents_can_clear_an_answer_but_not_condemn_it(api):
    track = TrackApi(api, metrics=["faithfulness"])
    rows = [
        RowFactory(response=text, retrieved_contexts=["Dogs may board."]) for text in ("Dogs may board.", "Cats fly.")
    ]
    traces = [rag_trace(row=row) for row in rows]
    for _, search, _ in traces:
        search.dropped_attributes_count = 3
    track.score(*traces)

    assert [track.query(spans)["diagnosis"] for spans in traces] == ["ok", "unknown"]


def test_hidden_content_costs_nothing_and_says_what_to_unset(api, visitor):
    track = TrackApi(api)
    send_case(track, "29-redacted-content")

    assert (track.counts(), track.detail()["usage_today"]["judge_calls"]) == ({"not_a_query": 1}, 0)
    assert "OPENINFERENCE_HIDE_INPUTS" in visitor.get(track.path, {"state": "not_a_query"}).text
