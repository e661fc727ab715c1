"""Langfuse: the observations of its OpenTelemetry SDKs."""

from dataclasses import replace

from tracking.extraction.conventions.common import read_payloads, usage_in
from tracking.extraction.payloads import answer_in, question_in
from tracking.extraction.steps import Found, Kind, Step, find
from tracking.extraction.streams import streamed_text
from tracking.extraction.values import label, text
from tracking.otlp.spans import Span

INPUT, OUTPUT, MODEL = "langfuse.observation.input", "langfuse.observation.output", "langfuse.observation.model.name"
TRACE_OUTPUT = "langfuse.trace.output"
KINDS = {
    **dict.fromkeys(("span", "chain", "agent"), Kind.CHAIN),
    **dict.fromkeys(("guardrail", "evaluator"), Kind.CHECK),
    "generation": Kind.LLM,
    "retriever": Kind.RETRIEVER,
    "tool": Kind.TOOL,
    "embedding": Kind.EMBEDDING,
}


def kind_of(span: Span) -> Kind | None:
    name = label(span.attributes.get("langfuse.observation.type"))
    model = label(span.attributes.get(MODEL))
    # Before embeddings had a type of their own, they were generations.
    if model and name in ("", "generation"):
        return Kind.EMBEDDING if "embed" in model else Kind.LLM
    if name:
        return KINDS.get(name)
    return Kind.CHAIN if INPUT in span.attributes or OUTPUT in span.attributes else None


def read(span: Span, kind: Kind) -> Step:
    return replace(
        read_payloads(span, kind, [INPUT], [OUTPUT]),
        model=find(span, text, MODEL),
        tokens=find(span, usage_in, "langfuse.observation.usage_details"),
    )


def trace_question(span: Span) -> Found[str] | None:
    """An app can set the whole trace's input and output from any span."""
    return find(span, question_in, "langfuse.trace.input")


def trace_answer(span: Span) -> Found[str] | None:
    """Not the frames of a stream, which the observations' own outputs do better than."""
    return None if find(span, streamed_text, TRACE_OUTPUT) else find(span, answer_in, TRACE_OUTPUT)
