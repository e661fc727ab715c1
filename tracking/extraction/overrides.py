"""The `evalsvc.*` attributes, with which an app states a field outright."""

from collections.abc import Callable
from typing import Any, TypeVar

from tracking.extraction.documents import all_or_none, as_id
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.steps import Document, Found, find
from tracking.extraction.tree import Tree
from tracking.extraction.values import decoded, string
from tracking.otlp.spans import Span

CONTEXTS, IDS = "evalsvc.retrieved_contexts", "evalsvc.retrieved_context_ids"

T = TypeVar("T")


def stated_text(tree: Tree, field: str) -> Found[str] | None:
    """Where several spans state a field, the outermost and earliest wins."""
    stated = (find(step.span, _reader(step.span), f"evalsvc.{field}") for step in tree.steps)
    return next((text for text in stated if text and not is_placeholder(text.value)), None)


def stated_contexts(tree: Tree) -> list[Found[list[str]]]:
    lists = _stated_lists(tree, _documents, CONTEXTS)
    return [Found([document.text for document in each.value], each.span, each.attribute) for each in lists]


def stated_documents(tree: Tree) -> list[Document]:
    """The stated contexts, with the ids that are in them or beside them on the same span."""
    documents = []
    for stated in _stated_lists(tree, _documents, CONTEXTS):
        ids = _ids(stated.span.attributes.get(IDS)) or []
        if len(ids) == len(stated.value):
            documents += [Document(document.text, id_) for document, id_ in zip(stated.value, ids, strict=True)]
        else:
            documents += stated.value
    return documents


def stated_ids(tree: Tree) -> list[str] | None:
    """Where ids come with the contexts, each context must have one."""
    if any(ids := [document.id for document in stated_documents(tree)]):
        return all_or_none(ids)
    lists = _stated_lists(tree, _ids, IDS)
    return [id_ for each in lists for id_ in each.value] if lists else None


def _stated_lists(tree: Tree, read: Callable[[Any], list[T] | None], attribute: str) -> list[Found[list[T]]]:
    """As with retrievers, the outermost list wins and those of siblings add up."""
    lists = {step.span.span_id: find(step.span, read, attribute) for step in tree.steps}
    stating = tree.outermost(step for step in tree.steps if lists[step.span.span_id])
    return list(filter(None, (lists[step.span.span_id] for step in stating)))


def _reader(span: Span) -> Callable[[Any], str | None]:
    """MLflow writes every value as JSON."""
    return (lambda value: string(decoded(value)) or string(value)) if "mlflow.spanType" in span.attributes else string


def _documents(value: Any) -> list[Document] | None:
    items = decoded(value)
    if not isinstance(items, list):
        return None
    documents = list(filter(None, map(_document, items)))
    return documents if len(documents) == len(items) else None


def _document(item: Any) -> Document | None:
    match item:
        case str(text):
            return Document(text)
        case {"text": str(text)}:
            return Document(text, as_id(item.get("id")))
    return None


def _ids(value: Any) -> list[str] | None:
    items = decoded(value)
    if not isinstance(items, list):
        return None
    return all_or_none(list(map(as_id, items))) if items else []
