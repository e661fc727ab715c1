"""Finds the text and the id in whatever an app calls a document or a message."""

from collections.abc import Mapping
from numbers import Integral
from uuid import UUID

# Where the documents and messages of LangChain, Haystack and LlamaIndex keep their text.
TEXT_FIELDS = ("page_content", "content", "text")


def find_text(value: object) -> str | None:
    if isinstance(value, str):
        return value
    return next((text for name in TEXT_FIELDS if isinstance(text := field_of(value, name), str)), None)


def find_id(document: object) -> str | None:
    return as_id(field_of(document, "id"))


def as_id(value: object) -> str | None:
    return str(value) if isinstance(value, str | Integral | UUID) and not isinstance(value, bool) else None


def field_of(value: object, name: str) -> object:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
