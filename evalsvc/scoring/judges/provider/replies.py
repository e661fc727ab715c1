"""Reads what an LLM wrote, and refuses what would corrupt a score."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from pydantic import BaseModel, ValidationError
from ragas.metrics.collections.answer_correctness.util import ClassificationWithReason

from evalsvc.scoring.judges.base import Reply
from evalsvc.scoring.text import storable

# Ragas types these as any integer, and would add a verdict of 2 to the score.
ALLOWED = {"verdict": (0, 1), "attributed": (0, 1), "noncommittal": (0, 1), "rating": (0, 1, 2)}
# Not strict, because models leave raw line breaks in their strings.
DECODER = json.JSONDecoder(strict=False)
MAX_OBJECTS = 10
THOUGHT_TAGS = "think|thinking|thought|reasoning"
THOUGHT_START = re.compile(rf"\s*(<({THOUGHT_TAGS})>|\[THINK\]|<\|channel\|>analysis)")
THOUGHT_END = re.compile(rf"</({THOUGHT_TAGS})>|\[/THINK\]|<\|channel\|>final")
FENCE = re.compile(r"^```(json)?|```$")


class InvalidReplyError(Exception):
    """The message completes the sentence "The judge's reply ..."."""


class UnreadableReplyError(InvalidReplyError):
    """It does not even have the shape that was asked for."""


def read_reply(text: str, task: BaseModel, reply_type: type[Reply]) -> Reply:
    reply = _first_of_type(_without_thoughts(text), reply_type)
    _check_ranges(reply)
    _check_count(task, reply)
    _check_level(task, reply)
    return reply


def _without_thoughts(text: str) -> str:
    """Some models think aloud first, and may draft a reply there. Some servers leave out the opening tag."""
    if text.lstrip().startswith(("{", "```")):
        return text
    if end := THOUGHT_END.search(text):
        return text[end.end() :]
    return "" if THOUGHT_START.match(text) else text


def _first_of_type(text: str, reply_type: type[Reply]) -> Reply:
    with suppress(ValueError, RecursionError):
        for found in _candidates(text, reply_type):
            with suppress(ValidationError):
                return reply_type.model_validate(_storable(found))
    raise UnreadableReplyError("is not the JSON that was asked for" if text.strip() else "is empty")


def _candidates(text: str, reply_type: type[Reply]) -> Iterator[Any]:
    """Without a schema to hold them to it, models add a wrapper around the object, or leave out the object's own."""
    for found in islice(_objects(text), MAX_OBJECTS):
        yield found
        if isinstance(found, dict) and len(found) == 1:
            yield from found.values()
    whole = DECODER.decode(FENCE.sub("", text.strip()))
    if isinstance(whole, str):
        yield DECODER.decode(whole)
    elif whole and isinstance(whole, list) and len(reply_type.model_fields) == 1:
        yield dict.fromkeys(reply_type.model_fields, whole)


def _objects(text: str) -> Iterator[Any]:
    """Models wrap their JSON in a code fence or in prose, which may have braces too. Those give `None`."""
    end = 0
    while (start := text.find("{", end)) >= 0:
        try:
            found, end = DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            found, end = None, max(error.pos, start + 1)
        yield found


def _storable(value: Any) -> Any:
    match value:
        case str():
            return storable(value)
        case list():
            return [_storable(item) for item in value]
        case dict():
            return {key: _storable(item) for key, item in value.items()}
    return value


def _check_ranges(reply: BaseModel) -> None:
    for name, value in _fields(reply):
        if name in ALLOWED and value not in ALLOWED[name]:
            raise InvalidReplyError(f"has a value for `{name}` that is not one of {ALLOWED[name]}")


def _fields(model: BaseModel) -> Iterator[tuple[str, Any]]:
    for name, value in vars(model).items():
        yield name, value
        if isinstance(value, list):
            yield from (field for item in value if isinstance(item, BaseModel) for field in _fields(item))


def _check_count(task: BaseModel, reply: BaseModel) -> None:
    if (statements := getattr(task, "statements", None)) is not None:
        verdicts = getattr(reply, "statements", ())
        if len(verdicts) != len(statements):
            raise InvalidReplyError(f"has {len(verdicts)} verdicts for {len(statements)} statements")
    # This prompt does not ask for one entry a statement, but Ragas would score an empty reply as perfect.
    if isinstance(reply, ClassificationWithReason) and not (reply.TP or reply.FP):
        raise InvalidReplyError("classifies none of the response's statements")


def _check_level(task: BaseModel, reply: BaseModel) -> None:
    if (highest := getattr(task, "highest_score", None)) and not 1 <= vars(reply)["score"] <= highest:
        raise InvalidReplyError(f"has a `score` that is not from 1 to {highest}")
