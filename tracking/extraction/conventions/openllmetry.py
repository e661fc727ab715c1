"""OpenLLMetry: Traceloop's decorators and instrumentors. Model and usage follow the GenAI conventions."""

from dataclasses import replace
from typing import Any

from tracking.extraction.conventions import genai
from tracking.extraction.conventions.common import read_payloads
from tracking.extraction.documents import documents_in, ids_in
from tracking.extraction.messages import ASSISTANT, USER, SpanMessage, last_answer, last_question, message
from tracking.extraction.steps import Document, Found, Kind, Step, found
from tracking.extraction.values import decoded, indexed, label
from tracking.otlp.spans import Event, Span

INPUT, OUTPUT = "traceloop.entity.input", "traceloop.entity.output"
ENTITIES = {"workflow": Kind.CHAIN, "task": Kind.CHAIN, "agent": Kind.CHAIN, "tool": Kind.TOOL}
REQUESTS = {"chat": Kind.LLM, "completion": Kind.LLM, "embedding": Kind.EMBEDDING, "rerank": Kind.RERANKER}
# A vector store's span has one of these events for each hit.
RESULT_EVENTS = ("db.query.result", "db.search.result")
# These searches always report their hits so. Those of other stores may never do.
REPORTING_SEARCHES = ("chroma.query", "pinecone.query", "marqo.search")


def kind_of(span: Span) -> Kind | None:
    if _result_events(span) or _reports_hits(span):
        return Kind.RETRIEVER
    if entity := ENTITIES.get(label(span.attributes.get("traceloop.span.kind"))):
        # A retriever is a task too, and only its operation tells them apart.
        return genai.KINDS.get(label(span.attributes.get("gen_ai.operation.name")), entity)
    return REQUESTS.get(label(span.attributes.get("llm.request.type")))


def read(span: Span, kind: Kind) -> Step:
    if kind is Kind.LLM:
        prompt = _messages(span, "gen_ai.prompt", USER)
        answer = last_answer(_messages(span, "gen_ai.completion", ASSISTANT))
        return Step(
            span,
            kind,
            question=found(last_question(prompt), span, "gen_ai.prompt"),
            answer=found(answer, span, "gen_ai.completion"),
            prompt=found(prompt or None, span, "gen_ai.prompt"),
        )
    payloads = {name: _unwrapped(span.attributes[name]) for name in (INPUT, OUTPUT) if name in span.attributes}
    step = read_payloads(replace(span, attributes=payloads), kind, [INPUT], [OUTPUT])
    return replace(
        step,
        span=span,
        documents=step.documents or _hits(span),
        ids=step.ids or ids_in([_hit(event) for event in _result_events(span)]),
        no_hits=Found([], span, RESULT_EVENTS[0]) if _reports_hits(span) and not _result_events(span) else None,
    )


def _unwrapped(value: Any) -> Any:
    """The LangChain instrumentor puts a chain's input or output beside details of the run."""
    match decoded(value):
        case {"inputs": payload, "kwargs": _} | {"outputs": payload, "kwargs": _}:
            return payload
    return value


def _messages(span: Span, prefix: str, default_role: str) -> list[SpanMessage]:
    return [
        message(item.get("role"), item.get("content") or item.get("user"), default_role)
        for item in indexed(span.attributes, prefix)
    ]


def _reports_hits(span: Span) -> bool:
    return span.name in REPORTING_SEARCHES and "db.system" in span.attributes


def _result_events(span: Span) -> list[Event]:
    return [event for event in span.events if event.name in RESULT_EVENTS]


def _hits(span: Span) -> Found[list[Document]] | None:
    events = _result_events(span)
    return found(documents_in([_hit(event) for event in events]), span, events[0].name) if events else None


def _hit(event: Event) -> dict[str, Any]:
    """Chroma has a field for the text. With other stores, apps keep it among a hit's own fields."""
    id_, document, metadata, entity = (
        event.attributes.get(f"{event.name}.{key}") for key in ("id", "document", "metadata", "entity")
    )
    fields = {"document": document} if document else decoded(metadata or entity)
    hit = fields if isinstance(fields, dict) else {}
    return hit if id_ is None else hit | {"id": id_}
