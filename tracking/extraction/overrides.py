"""The `evalsvc.*` attributes, with which an app states a field outright."""

from collections.abc import Callable
from typing import Any

from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.steps import Found, find
from tracking.extraction.tree import Tree
from tracking.extraction.values import decoded, string
from tracking.otlp.spans import Span

CONTEXTS = "evalsvc.retrieved_contexts"


def stated_text(tree: Tree, field: str) -> Found[str] | None:
    """Where several spans state a field, the outermost and earliest wins."""
    stated = (find(step.span, _reader(step.span), f"evalsvc.{field}") for step in tree.steps)
    return next((text for text in stated if text and not is_placeholder(text.value)), None)


def stated_contexts(tree: Tree) -> list[Found[list[str]]]:
    """As with retrievers, the outermost list wins and those of siblings add up."""
    lists = {step.span.span_id: find(step.span, _strings, CONTEXTS) for step in tree.steps}
    stating = tree.outermost(step for step in tree.steps if lists[step.span.span_id])
    return list(filter(None, (lists[step.span.span_id] for step in stating)))


def _reader(span: Span) -> Callable[[Any], str | None]:
    """MLflow writes every value as JSON."""
    return (lambda value: string(decoded(value)) or string(value)) if "mlflow.spanType" in span.attributes else string


def _strings(value: Any) -> list[str] | None:
    items = decoded(value)
    return items if isinstance(items, list) and all(isinstance(item, str) for item in items) else None
