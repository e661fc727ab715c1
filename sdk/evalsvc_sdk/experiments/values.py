"""Between the values of Python, NumPy and pandas, and those of JSON."""

import dataclasses
import io
import json
import math
from collections.abc import Iterable, Mapping
from datetime import date, time
from typing import Any

Columns = dict[str, Any]

# The service takes 64 levels, and an object may well hold itself.
MAX_DEPTH = 32
PANDAS_BLANKS = ("NAType", "NaTType")


def plain(value: Any, depth: int = 0) -> Any:
    """What JSON has no spelling for becomes its text. NaN is how pandas spells a blank, and becomes None."""
    if depth > MAX_DEPTH:
        raise ValueError(f"A value is nested more than {MAX_DEPTH} levels deep.")
    if value is None or type(value).__name__ in PANDAS_BLANKS:
        return None
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, str | int):
        return value
    if type(value).__name__ == "datetime64":  # Its `tolist` may give a count of nanoseconds.
        return None if str(value) == "NaT" else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item, depth + 1) for item in value]
    if (fields := fields_of(value)) is not None:
        return {str(name): plain(item, depth + 1) for name, item in fields.items()}
    return plain(value.tolist(), depth + 1) if hasattr(value, "tolist") else str(value)


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """Those of a dict, a dataclass, a named tuple or a pydantic model."""
    if isinstance(value, Mapping):
        return value
    if dataclasses.is_dataclass(type(value)):
        names = [field.name for field in dataclasses.fields(value)]
    else:
        names = getattr(type(value), "_fields", None) or getattr(type(value), "model_fields", None) or []
    return {name: getattr(value, name) for name in names} if names else None


def records_of(value: Any) -> list[Columns] | None:
    """The rows of a DataFrame of pandas or Polars. Going through one would give its columns."""
    if hasattr(value, "to_dicts"):
        return list(value.to_dicts())
    if not (hasattr(value, "columns") and hasattr(value, "to_dict")):
        return None
    if not value.columns.is_unique:
        raise ValueError(f"The DataFrame has two columns named {value.columns[value.columns.duplicated()][0]!r}.")
    # An index with a name is a column that `set_index` moved.
    moved = [name for name in value.index.names if name is not None and name not in value.columns]
    return list((value.reset_index(moved) if moved else value).dropna(how="all").to_dict("records"))


def folded(name: object) -> str:
    """The service matches its own columns in any case and with outer spaces."""
    return str(name).strip().lower()


def as_jsonl(rows: Iterable[Columns]) -> io.BytesIO:
    return io.BytesIO(b"".join(map(json_line, rows)))


def json_line(value: object) -> bytes:
    """Escapes would make most of the world's text two or three times as large, against a limit in bytes."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace") + b"\n"


def data_frame(rows: list[Columns]) -> Any:
    try:
        import pandas
    except ImportError:
        raise ImportError("`to_pandas` needs pandas, which the SDK does not install: pip install pandas") from None
    return pandas.DataFrame(rows)
