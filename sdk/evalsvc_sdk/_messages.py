"""Turns whatever an app calls a list of chat messages into plain roles and texts."""

from collections.abc import Iterable

from evalsvc_sdk._documents import field_of, find_text

# More than the server keeps, since tools' messages count here too.
MAX_MESSAGES = 50


def plain_messages(messages: Iterable[object]) -> list[dict[str, str]]:
    return [_plain(message) for message in list(messages)[-MAX_MESSAGES:]]


def _plain(message: object) -> dict[str, str]:
    if isinstance(message, tuple | list):
        role, content = message
    else:
        role = field_of(message, "role") or field_of(message, "type")
        content = find_text(message) or field_of(message, "content")
    # LlamaIndex's and Haystack's roles are enums.
    role = getattr(role, "value", role)
    if not isinstance(role, str):
        raise TypeError(f"Expected a message with a role, not {type(message).__name__}.")
    parts = content if isinstance(content, list) else [content]
    return {"role": role, "content": "\n".join(filter(None, map(find_text, parts)))}
