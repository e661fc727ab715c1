import json
from contextlib import suppress


def typed_param(text: str) -> str | float:
    """A number or a boolean where that loses nothing, so `007` and `1.10` stay text."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), int | float) and json.dumps(value, allow_nan=False) == text:
            return value
    return text


def param_text(value: object) -> str:
    """As a `param.` filter spells it."""
    return value if isinstance(value, str) else json.dumps(value)
