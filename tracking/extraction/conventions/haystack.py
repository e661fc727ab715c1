"""Haystack's own tracer: pipelines, their components, and agents."""

import re
from dataclasses import replace
from typing import Any

from tracking.extraction.conventions.common import read_payloads, usage_in
from tracking.extraction.steps import Kind, Step, find
from tracking.extraction.values import decoded, label, text
from tracking.otlp.spans import Span

KINDS_BY_NAME = {
    **dict.fromkeys(("haystack.pipeline.run", "haystack.async_pipeline.run", "haystack.agent.run"), Kind.CHAIN),
    "haystack.agent.step.llm": Kind.LLM,
    "haystack.agent.step.tool": Kind.TOOL,
}
# By the name of a component's class. What joins or samples documents decides, as a ranker does, which of them go on.
KINDS_BY_CLASS = {
    re.compile(r"retriever|websearch"): Kind.RETRIEVER,
    re.compile(r"ranker|documentjoiner|sampler"): Kind.RERANKER,
    re.compile(r"generator"): Kind.LLM,
    re.compile(r"embedder"): Kind.EMBEDDING,
    re.compile(r"toolinvoker"): Kind.TOOL,
    re.compile(r"evaluator|messagesrouter"): Kind.CHECK,
}
PARTS = ("haystack.component", "haystack.agent", "haystack.agent.step.llm", "haystack.agent.step.tool")
INPUTS = ("haystack.pipeline.input_data", *(f"{part}.input" for part in PARTS))
OUTPUTS = ("haystack.pipeline.output_data", *(f"{part}.output" for part in PARTS))


def kind_of(span: Span) -> Kind | None:
    if component := label(span.attributes.get("haystack.component.type")):
        return next((kind for name, kind in KINDS_BY_CLASS.items() if name.search(component)), Kind.OTHER)
    return KINDS_BY_NAME.get(span.name)


def read(span: Span, kind: Kind) -> Step:
    if not kind_of(span):
        return Step(span, kind)
    step = read_payloads(span, kind, INPUTS, OUTPUTS)
    if kind is not Kind.LLM:
        return step
    return replace(
        step,
        model=find(span, lambda output: text(_details(output).get("model")), *OUTPUTS),
        tokens=find(span, lambda output: usage_in(_details(output).get("usage")), *OUTPUTS),
    )


def _details(output: Any) -> dict[str, Any]:
    """A chat generator keeps them in its reply, and a plain one beside it."""
    match decoded(output):
        case {"meta": [dict(details), *_]} | {"replies": [{"meta": dict(details)} | {"_meta": dict(details)}, *_]}:
            return details
    return {}
