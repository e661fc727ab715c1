"""One module for each way of describing a RAG app in spans. Each turns a span into a `Step`."""

from dataclasses import replace
from typing import Any

from tracking.extraction.conventions import (
    genai,
    haystack,
    langfuse,
    langsmith,
    mlflow,
    openinference,
    openllmetry,
    vercel,
)
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.steps import Kind, Step
from tracking.otlp.spans import Span

# Each with how the names that it reads begin, since most spans can skip most conventions.
# GenAI is last: the others borrow its attributes for model and usage, and know better what their own spans are.
CONVENTIONS = {
    mlflow: {"mlflow"},
    langsmith: {"langsmith"},
    haystack: {"haystack"},
    openinference: {"openinference", "input", "output", "llm", "retrieval", "reranker", "embedding"},
    langfuse: {"langfuse"},
    vercel: {"ai."},
    openllmetry: {"traceloop", "gen_ai", "llm.request.type", "db."},
    genai: {"gen_ai", "llm.usage", "pydantic_ai", "all_messages_events", "final_result", "tool_response"},
}


def read_step(span: Span) -> Step:
    """A span may follow several conventions at once. Each field comes from the first that has it."""
    names = "\n".join(("", *span.attributes, span.name.lower(), *(event.name for event in span.events)))
    conventions = [each for each, prefixes in CONVENTIONS.items() if any(f"\n{start}" in names for start in prefixes)]
    kind = next(filter(None, (convention.kind_of(span) for convention in conventions)), None)
    if kind is None or kind is Kind.OTHER:
        return Step(span)
    stated: dict[str, Any] = {}
    for convention in conventions:
        stated = {name: value for name, value in vars(convention.read(span, kind)).items() if value} | stated
    step = _without_placeholders(Step(**stated))
    if kind is Kind.LLM and step.streamed:
        step = replace(step, answer=step.streamed if step.streamed.value else None)
    # Most conventions have no kind for a reranker, so only its name tells.
    if step.documents and not step.answer and kind in (Kind.CHAIN, Kind.TOOL) and "rerank" in span.name.lower():
        return replace(step, kind=Kind.RERANKER)
    return step


def _without_placeholders(step: Step) -> Step:
    for field in ("question", "answer", "result"):
        if (said := getattr(step, field)) and is_placeholder(said.value):
            step = replace(step, hidden=said.value, **{field: None})  # type: ignore[arg-type]
    if step.documents and (hidden := [each.text for each in step.documents.value if is_placeholder(each.text)]):
        shown = [each for each in step.documents.value if not is_placeholder(each.text)]
        return replace(
            step,
            hidden=hidden[0],
            masks_documents=True,
            documents=replace(step.documents, value=shown) if shown else None,
        )
    return step
