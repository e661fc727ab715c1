"""What each of our four columns may hold."""

from typing import Any

from evalsvc.scoring.columns import COLUMNS, OPTIONAL_COLUMNS, as_ids
from oneshot.datasets.formats.values import type_name
from oneshot.datasets.problems import Fault

MAX_CONTEXTS = 1000  # In one row. Two metrics call the judge for every context.
CONTEXTS_WANTED = "must be a list of strings"


def checked(name: str, value: Any) -> Any:
    """None for an optional column that is absent. An empty list of contexts stays, since it says something."""
    if name not in COLUMNS or value is None:
        return value
    if name == "retrieved_contexts":
        return None if value == "" else _contexts(value)
    if name == "user_input" and is_conversation(value):
        return value
    if name in OPTIONAL_COLUMNS and value in ("", []):
        return None
    if not isinstance(value, str):
        advice = "put it in quotes" if isinstance(value, int | float) else "give its text as one string"
        raise Fault(f"must be a string, but is {type_name(value)}; {advice}")
    return value


def is_conversation(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _contexts(value: Any) -> list[Any]:
    if not isinstance(value, list):
        advice = 'write ["one", "two"], with no quotes around the list'
        raise Fault(f"{CONTEXTS_WANTED}, but is {type_name(value)}; {advice}")
    if len(value) > MAX_CONTEXTS:
        raise Fault(f"has {len(value)} contexts, over the limit of {MAX_CONTEXTS}; keep those that the model saw")
    for position, context in enumerate(value, start=1):
        if not isinstance(context.get("text") if isinstance(context, dict) else context, str):
            advice = "give each context as its text, or as an object with `id` and `text`"
            raise Fault(f"{CONTEXTS_WANTED}, but item {position} is {type_name(context)}; {advice}")
    return value


def texts_of(contexts: list[Any]) -> tuple[str, ...]:
    return tuple(context["text"] if isinstance(context, dict) else context for context in contexts)


def ids_of(contexts: list[Any]) -> list[Any] | None:
    """None unless every context has one, since a gap would move the ranks of the others."""
    ids = [context.get("id") if isinstance(context, dict) else None for context in contexts]
    return None if as_ids(ids) is None else ids
