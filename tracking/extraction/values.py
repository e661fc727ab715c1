"""Reads attribute values, which may be of any type whatever their convention says."""

import json
from collections import defaultdict
from typing import Any

from tracking.extraction.query import Tokens
from tracking.otlp.spans import Attributes

# No real payload buries a text deeper than this, and the limit keeps the stack safe.
MAX_DEPTH = 8
# Far above any real call, and low enough that a trace's sum fits 63 bits.
MAX_TOKENS = 10**12


def text(value: Any) -> str | None:
    """A string that is not blank."""
    return value if isinstance(value, str) and value.strip() else None


def string(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def label(value: Any) -> str:
    """A role or a kind, for looking up in a table."""
    return value.lower() if isinstance(value, str) else ""


def decoded(value: Any) -> Any:
    """The object, array or string that a JSON text holds. Anything else, such as the answer `42`, is unchanged."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def json_text(value: Any) -> str:
    """A string as it stands, and anything else as JSON. Empty for what has no value."""
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return ""


def listed(attributes: Attributes, prefix: str) -> list[Attributes]:
    """As `indexed`, for a sender that may have left the list, or each of its items, in one piece."""
    whole = decoded(attributes.get(prefix))
    items = indexed(attributes, prefix) or [{"": item} for item in (whole if isinstance(whole, list) else [])]
    return [_flattened(item) for item in items]


def _flattened(fields: dict[str, Any], depth: int = 0) -> Attributes:
    flat: Attributes = {}
    for key, value in fields.items():
        inner = decoded(value) if key in ("", "document", "message") else None
        if isinstance(inner, dict) and depth < MAX_DEPTH:
            flat |= {f"{key}.{name}".lstrip("."): item for name, item in _flattened(inner, depth + 1).items()}
        else:
            flat[key] = value
    return flat


def indexed(attributes: Attributes, prefix: str) -> list[Attributes]:
    """Rebuild the list that was flattened into `prefix.N.key`. Its numbers may have gaps."""
    items: dict[int, Attributes] = defaultdict(dict)
    start = f"{prefix}."
    for name, value in attributes.items():
        if name.startswith(start):
            number, _, key = name.removeprefix(start).partition(".")
            if number.isdecimal() and len(number) < 10:
                items[int(number)][key] = value
    return [items[number] for number in sorted(items)]


def count(value: Any) -> int | None:
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:
        value = int(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return int(value) if is_number and 0 <= value <= MAX_TOKENS else None


def tokens(prompt: int | None, completion: int | None, total: int | None) -> Tokens | None:
    """Few senders report a total, and some report zeros for a stream whose usage they never saw."""
    total = total or (prompt or 0) + (completion or 0)
    return Tokens(prompt=prompt, completion=completion, total=total) if total else None
