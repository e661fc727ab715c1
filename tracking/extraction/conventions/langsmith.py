"""LangSmith's OpenTelemetry export. It borrows GenAI's attributes, but calls a retriever's operation `embeddings`."""

from dataclasses import replace
from typing import Any

from tracking.extraction.conventions.common import read_payloads, usage_in
from tracking.extraction.steps import Kind, Step, find
from tracking.extraction.values import decoded, label, text
from tracking.otlp.spans import Span

KIND, INPUT, OUTPUT = "langsmith.span.kind", "gen_ai.prompt", "gen_ai.completion"
KINDS = {
    **dict.fromkeys(("prompt", "parser"), Kind.OTHER),
    "chain": Kind.CHAIN,
    "llm": Kind.LLM,
    "retriever": Kind.RETRIEVER,
    "tool": Kind.TOOL,
    "embedding": Kind.EMBEDDING,
}


def kind_of(span: Span) -> Kind | None:
    return KINDS.get(label(span.attributes.get(KIND)))


def read(span: Span, kind: Kind) -> Step:
    if not kind_of(span):
        return Step(span, kind)
    payloads = span.attributes | {OUTPUT: _unwrapped(span.attributes.get(OUTPUT))}
    return replace(
        read_payloads(replace(span, attributes=payloads), kind, [INPUT], [OUTPUT]),
        span=span,
        model=find(span, text, "gen_ai.response.model", "gen_ai.request.model", "langsmith.metadata.ls_model_name"),
        tokens=find(span, usage_in, "langsmith.metadata.usage_metadata"),
    )


def _unwrapped(value: Any) -> Any:
    """An output that is no dict is put in one."""
    match decoded(value):
        case {"output": payload, **others} if not others:
            return payload
    return value
