"""Reads the earlier turns that an app hands to a chain, in the shapes that apps and frameworks give them."""

import re
from collections.abc import Iterator
from typing import Any

from tracking.extraction.messages import ASSISTANT, ROLES, USER, SpanMessage, last_question, messages_in
from tracking.extraction.values import MAX_DEPTH, decoded, text

HISTORY_KEY = re.compile(
    r"(?:(?:chat|message|conversation)_?)?history|conversation|(?:previous|prior|past)_?(?:messages|turns)",
    re.IGNORECASE,
)
NOT_THE_CHAT = re.compile(r"example|shot|demo|document|source|config", re.IGNORECASE)
SPEAKER = re.compile(r"^(human|user|ai|assistant): ", re.IGNORECASE | re.MULTILINE)
EXCHANGE_KEYS = (("question", "answer"), ("input", "output"), ("user", "assistant"), ("human", "ai"), ("user", "bot"))


def named_history(payload: Any) -> list[SpanMessage] | None:
    """What a key such as `chat_history` holds. An empty list says that there was no earlier turn."""
    named = (value for key, value in _fields(decoded(payload)) if HISTORY_KEY.fullmatch(key))
    return next((messages for messages in map(transcript, named) if messages is not None), None)


def chat_in(payload: Any) -> list[SpanMessage]:
    """The list of messages that holds the question, wherever it is wrapped."""
    payload = decoded(payload)
    lists = map(messages_in, [payload, *(value for _, value in _fields(payload) if isinstance(value, list))])
    return next(filter(last_question, lists), [])


def transcript(value: Any) -> list[SpanMessage] | None:
    """Messages, pairs of a question and its answer, or lines that start with `Human:` and `AI:`."""
    value = decoded(value)
    if value in ([], ""):
        return []
    if isinstance(value, str):
        _, *pieces = SPEAKER.split(value)
        lines = zip(pieces[::2], pieces[1::2], strict=True)
        return [SpanMessage(ROLES[speaker.lower()], said.strip()) for speaker, said in lines] or None
    exchanges = value if isinstance(value, list) else []
    return messages_in(value) or [message for each in exchanges for message in _exchange(each)] or None


def _exchange(item: Any) -> list[SpanMessage]:
    if isinstance(item, dict):
        item = next(([item[asked], item[said]] for asked, said in EXCHANGE_KEYS if {asked, said} <= item.keys()), None)
    match item:
        case [str(asked), said]:
            return [SpanMessage(USER, asked), SpanMessage(ASSISTANT, text(said))]
    return []


def _fields(value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every key with its value, at any depth. A list's items have no key."""
    if depth > MAX_DEPTH or not isinstance(value, dict | list):
        return
    items = value.items() if isinstance(value, dict) else (("", item) for item in value)
    wanted = [(key, item) for key, item in items if not NOT_THE_CHAT.search(key)]
    yield from wanted
    for _, item in wanted:
        yield from _fields(item, depth + 1)
