"""The spans that `record_query` makes."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Barrier
from types import SimpleNamespace

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from evalsvc_sdk import record_query


@pytest.fixture
def spans(monkeypatch):
    """Returns the finished spans of a provider that has OpenTelemetry's default limits."""
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr("evalsvc_sdk.recording.current_tracer", lambda: provider.get_tracer("app"))
    return exporter.get_finished_spans


def test_a_query_is_a_chain_span_over_an_llm_span(spans):
    with record_query("When?", reference="At six.", metadata={"plan": "free", "turn": 2}) as query:
        query.set_contexts(["One.", SimpleNamespace(page_content="Two."), {"text": "Three."}])
        query.set_response(SimpleNamespace(content="Six."))
        query.set_llm("small", prompt_tokens=7, completion_tokens=0)

    llm, chain = spans()
    assert dict(chain.attributes) == {
        "openinference.span.kind": "CHAIN",
        "input.value": "When?",
        "output.value": "Six.",
        "evalsvc.user_input": "When?",
        "evalsvc.response": "Six.",
        "evalsvc.reference": "At six.",
        "evalsvc.retrieved_contexts": ("One.", "Two.", "Three."),
        "evalsvc.metadata.plan": "free",
        "evalsvc.metadata.turn": "2",
    }
    assert llm.parent == chain.context
    assert dict(llm.attributes) == {
        "openinference.span.kind": "LLM",
        "llm.model_name": "small",
        "llm.token_count.prompt": 7,
        "llm.token_count.completion": 0,
    }


@pytest.mark.parametrize(
    ("contexts", "ids"),
    [
        ([{"id": 7, "text": "One."}, SimpleNamespace(id="b", page_content="Two.")], ("7", "b")),
        ([{"id": 7, "text": "One."}, "Two."], None),
        ([{"id": 7, "text": "One."}, {"id": 8}], None),
        ([{"id": True, "text": "One."}], None),
    ],
)
def test_ids_are_recorded_only_if_every_context_has_one(spans, contexts, ids):
    with record_query("When?") as query:
        query.set_contexts([{"id": "earlier", "text": "Zero."}])
        query.set_contexts(contexts)

    assert spans()[0].attributes.get("evalsvc.retrieved_context_ids") == ids


def test_a_history_of_any_kind_of_message_and_a_session_are_recorded(spans, caplog):
    parts = [{"type": "text", "text": "Which day?"}]
    history = [("user", "Boats?"), SimpleNamespace(type="ai", content=parts), {"role": "assistant", "content": None}]

    with record_query("Monday", history=history, session_id=7) as query:
        query.set_history(["no role"])

    [span] = spans()
    assert span.attributes["session.id"] == "7"
    assert json.loads(span.attributes["evalsvc.history"]) == [
        {"role": "user", "content": "Boats?"},
        {"role": "ai", "content": "Which day?"},
        {"role": "assistant", "content": ""},
    ]
    assert "record the history" in caplog.text


def test_metadata_cannot_crowd_out_the_contexts(spans):
    contexts = tuple(f"Passage {number}." for number in range(300))
    with record_query("When?", metadata=dict.fromkeys(range(300), "label")) as query:
        query.set_contexts(contexts)
        query.set_response("Six.")

    [span] = spans()
    assert span.dropped_attributes > 0
    assert span.attributes["evalsvc.retrieved_contexts"] == contexts
    assert (span.attributes["evalsvc.user_input"], span.attributes["evalsvc.response"]) == ("When?", "Six.")


def test_bad_values_warn_and_good_ones_are_kept(spans, caplog):
    with record_query("Half an emoji \ud83d", reference=object(), metadata=["plan"]) as query:
        query.set_contexts(["Kept.", None])
        query.set_contexts(7)
        query.set_response(b"bytes")
        query.set_llm("small", prompt_tokens="many", total_tokens=9)

    llm, chain = spans()
    assert chain.attributes["evalsvc.user_input"] == "Half an emoji ?"
    assert chain.attributes["evalsvc.retrieved_contexts"] == ("Kept.",)
    assert "evalsvc.response" not in chain.attributes
    assert llm.attributes["llm.token_count.total"] == 9
    assert [record.levelname for record in caplog.records] == ["WARNING"] * 6


@pytest.mark.parametrize(("contexts", "sent"), [([], ()), (iter([]), ()), ([{"id": 7}], None)])
def test_only_an_empty_list_says_that_nothing_was_retrieved(spans, contexts, sent):
    with record_query("When?") as query:
        query.set_contexts(contexts)

    assert spans()[0].attributes.get("evalsvc.retrieved_contexts") == sent


def test_one_string_is_one_context(spans):
    with record_query("When?") as query:
        query.set_contexts("At six.")

    assert spans()[0].attributes["evalsvc.retrieved_contexts"] == ("At six.",)


@dataclass(frozen=True)
class AwkwardError(Exception):
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize("error", [ValueError("no \ud83d"), AwkwardError(), asyncio.CancelledError()])
def test_the_apps_exception_passes_through_and_marks_the_span(spans, error):
    with pytest.raises(type(error)) as caught, record_query("When?"):
        raise error

    [span] = spans()
    assert caught.value is error
    assert span.status.status_code is trace.StatusCode.ERROR
    assert type(error).__name__.encode() in span.status.description.encode()
    assert trace.get_current_span() is trace.INVALID_SPAN


def test_threads_and_tasks_keep_their_queries_apart(spans):
    async def ask(question, others):
        with record_query(question) as query:
            await others.wait()
            threads.wait()
            query.set_response(trace.get_current_span().attributes["input.value"])

    async def ask_twice(name):
        both = asyncio.Barrier(2)
        await asyncio.gather(ask(f"{name}1", both), ask(f"{name}2", both))

    threads = Barrier(2, timeout=60)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(asyncio.run, [ask_twice("a"), ask_twice("b")]))

    found = {span.attributes["input.value"]: (span.attributes["output.value"], span.parent) for span in spans()}
    assert found == {question: (question, None) for question in ("a1", "a2", "b1", "b2")}


def test_lists_of_ids_are_sent_as_json(spans):
    with record_query("When?", metadata={"retrieved_context_ids": ("a", 7), "reference_context_ids": []}):
        pass

    [span] = spans()
    assert span.attributes["evalsvc.metadata.retrieved_context_ids"] == '["a", "7"]'
    assert span.attributes["evalsvc.metadata.reference_context_ids"] == "[]"
