"""MLflow Tracing, whose every attribute is JSON."""

from dataclasses import replace
from typing import Any

from tracking.extraction.conventions.common import read_payloads, usage_in
from tracking.extraction.steps import Kind, Step, find
from tracking.extraction.values import decoded, label, text
from tracking.otlp.spans import Span

TYPE, INPUTS, OUTPUTS = "mlflow.spanType", "mlflow.spanInputs", "mlflow.spanOutputs"
# Any other type, such as the `UNKNOWN` of a plain `@mlflow.trace`, is a function of the app.
KINDS = {
    **dict.fromkeys(("llm", "chat_model"), Kind.LLM),
    **dict.fromkeys(("guardrail", "evaluator"), Kind.CHECK),
    **dict.fromkeys(("parser", "memory"), Kind.OTHER),
    "retriever": Kind.RETRIEVER,
    "reranker": Kind.RERANKER,
    "tool": Kind.TOOL,
    "embedding": Kind.EMBEDDING,
}


def kind_of(span: Span) -> Kind | None:
    if not any(name in span.attributes for name in (TYPE, INPUTS, OUTPUTS)):
        return None
    return KINDS.get(label(decoded(span.attributes.get(TYPE))), Kind.CHAIN)


def read(span: Span, kind: Kind) -> Step:
    if not kind_of(span):
        return Step(span, kind)
    payloads = {name: span.attributes[name] for name in (INPUTS, OUTPUTS) if _has_value(span.attributes.get(name))}
    step = read_payloads(replace(span, attributes=payloads), kind, [INPUTS], [OUTPUTS])
    # What is left of a tool's or a search's text shows that it was cut.
    cut = kind in (Kind.TOOL, Kind.RETRIEVER) and OUTPUTS not in payloads and span.attributes.get(OUTPUTS) != "null"
    return replace(
        step,
        span=span,
        result=find(span, text, OUTPUTS) if cut else step.result,
        model=find(span, lambda name: text(decoded(name)), "mlflow.llm.model")
        or (find(span, _model_in, OUTPUTS, INPUTS) if kind is Kind.LLM else None),
        tokens=find(span, usage_in, "mlflow.chat.tokenUsage"),
    )


def _has_value(payload: Any) -> bool:
    """A function that returns nothing gives `null`, and a string that was cut short has lost its closing quote."""
    if isinstance(payload, str) and payload.startswith('"'):
        return bool(decoded(payload) != payload)
    return payload not in (None, "null")


def _model_in(payload: Any) -> str | None:
    fields = decoded(payload)
    return text(fields.get("model")) if isinstance(fields, dict) else None
