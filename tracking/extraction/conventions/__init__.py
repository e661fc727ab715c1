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

# GenAI is last: the others borrow its attributes for model and usage, and know better what their own spans are.
CONVENTIONS = (mlflow, langsmith, haystack, openinference, langfuse, vercel, openllmetry, genai)


def read_step(span: Span) -> Step:
    """A span may follow several conventions at once. Each field comes from the first that has it."""
    kind = next(filter(None, (convention.kind_of(span) for convention in CONVENTIONS)), None)
    if kind is None or kind is Kind.OTHER:
        return Step(span)
    stated: dict[str, Any] = {}
    for convention in CONVENTIONS:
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
