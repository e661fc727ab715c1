"""Finds the documents, and their ids, in whatever a step was given or returned."""

from typing import Any

from tracking.extraction.messages import content_text, messages_in
from tracking.extraction.payloads import named_question, prose
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.steps import Document
from tracking.extraction.values import MAX_DEPTH, decoded, text

# In each list, the likeliest name comes first.
DOCUMENT_LIST_KEYS = """
    documents docs source_documents nodes passages chunks context_windows contexts context results matches hits
    points artifact value result output data kwargs content
""".split()
DOCUMENT_TEXT_KEYS = """
    page_content pageContent content text long_text chunk_text chunk passage snippet body document
    document.content node kwargs text_resource payload _source metadata
""".split()
DOCUMENT_ID_KEYS = "document.id id id_ _id node_id chunk_id doc_id document_id".split()
# Where a document with no id of its own may keep one.
ID_HOLDER_KEYS = "node document kwargs metadata document.metadata meta payload".split()
BATCH_KEYS = ("documents", "docs", "nodes", "texts", "sources")


def is_batch(value: Any) -> bool:
    """Whether an input is documents to be processed."""
    value = decoded(value)
    if not isinstance(value, dict):
        return False
    scopes = [value, *(inner for inner in value.values() if isinstance(inner, dict))]
    return any(isinstance(scope.get(key), list) for scope in scopes for key in BATCH_KEYS) and not named_question(value)


def documents_in(value: Any, depth: int = 0) -> list[Document] | None:
    """The documents of a list, wherever it is wrapped. None if there is no such list, or it holds no text."""
    value = decoded(value)
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, dict):
        lists = (documents_in(value[key], depth + 1) for key in DOCUMENT_LIST_KEYS if key in value)
        documents = next((documents for documents in lists if documents is not None), None)
        ids = _parallel_ids(value)
        if documents and ids and len(ids) == len(documents):
            return [Document(document.text, id_) for document, id_ in zip(documents, ids, strict=True)]
        return documents
    if not isinstance(value, list):
        return None
    items = _items(value)
    documents = [Document(content, document_id(item)) for item in items if (content := document_text(item))]
    return documents if documents or not items else None


def ids_in(value: Any, depth: int = 0) -> list[str] | None:
    """The ids of a list of documents, wherever it is wrapped. None unless each has one."""
    value = decoded(value)
    if isinstance(value, dict) and depth <= MAX_DEPTH:
        lists = (ids_in(value[key], depth + 1) for key in DOCUMENT_LIST_KEYS if key in value)
        return _parallel_ids(value) or next(filter(None, lists), None)
    if not isinstance(value, list):
        return None
    return all_or_none([document_id(item) for item in _items(value) if not isinstance(item, int | float)])


def all_or_none(ids: list[str]) -> list[str] | None:
    return ids if ids and all(ids) else None


def _items(documents: list[Any]) -> list[Any]:
    """Vector stores answer with one list for each search, and some pair each document with its score."""
    return [inner for item in documents for inner in (item if isinstance(item, list) else [item])]


def _parallel_ids(result: dict[str, Any]) -> list[str] | None:
    """Chroma gives the ids in a list beside the texts."""
    ids = result.get("ids")
    return all_or_none(list(map(as_id, _items(ids)))) if isinstance(ids, list) else None


def document_id(item: Any, depth: int = 0) -> str:
    """Empty if it has none. A message has an id too, but is no document."""
    if not isinstance(item, dict) or depth > MAX_DEPTH or "tool_call_id" in item or "role" in item:
        return ""
    own = (as_id(item[key]) for key in DOCUMENT_ID_KEYS if key in item)
    held = (document_id(decoded(item[key]), depth + 1) for key in ID_HOLDER_KEYS if key in item)
    return next(filter(None, own), "") or next(filter(None, held), "")


def as_id(value: Any) -> str:
    """Empty for what is none. Some senders write a missing id as the text "None"."""
    id_ = str(value) if type(value) in (str, int) else ""
    return "" if id_.strip() in ("", "None") or is_placeholder(id_) else id_


def passage_in(value: Any) -> list[Document] | None:
    """A search's result that comes as one text, perhaps in a tool message."""
    value = decoded(value)
    messages = messages_in(value)
    passage = prose(messages[-1].text or messages[-1].results if messages else content_text(value))
    return [Document(passage)] if passage else None


def document_text(item: Any, depth: int = 0) -> str | None:
    if not isinstance(item, dict) or depth > MAX_DEPTH:
        return text(item) if depth else prose(item)
    return next(filter(None, (document_text(item[key], depth + 1) for key in DOCUMENT_TEXT_KEYS if key in item)), None)
