"""The names of a sample's columns, and how those among its metadata are read."""

from collections.abc import Mapping
from typing import Any

REQUIRED_COLUMNS = ("user_input", "response")
OPTIONAL_COLUMNS = ("retrieved_contexts", "reference")
COLUMNS = REQUIRED_COLUMNS + OPTIONAL_COLUMNS
# These are read from a row's metadata, and stay there too.
ID_COLUMNS = ("retrieved_context_ids", "reference_context_ids")
ANSWERABLE = "answerable"
# Before the name of a column of the user's own, as in a filter.
META = "meta."
BOOLEANS = {"true": True, "false": False}


def id_columns(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Their names match as the other columns' do, in any case and with outer spaces."""
    return {column: value for name, value in metadata.items() if (column := name.strip().lower()) in ID_COLUMNS}


def answerable_in(metadata: Mapping[str, Any]) -> bool | None:
    return as_boolean(next((value for name, value in metadata.items() if name.strip().lower() == ANSWERABLE), None))


def as_ids(value: object) -> tuple[str, ...] | None:
    """None for anything but a list of strings and integers."""
    if isinstance(value, list) and all(type(each) in (str, int) for each in value):
        return tuple(map(str, value))
    return None


def as_boolean(value: object) -> bool | None:
    """A trace's metadata and a spreadsheet's cells hold one as text."""
    if isinstance(value, str):
        return BOOLEANS.get(value.strip().lower())
    return value if isinstance(value, bool) else None


def is_blank(value: str | tuple[str, ...]) -> bool:
    texts = (value,) if isinstance(value, str) else value
    return not any(text.strip() for text in texts)
