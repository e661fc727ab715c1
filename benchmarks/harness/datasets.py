"""The variants of a dataset that the benchmarks score."""

import json
from itertools import cycle, islice
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def as_jsonl(rows: list[Row]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def one_row_a_question(rows: list[Row]) -> list[Row]:
    first: dict[str, Row] = {}
    for row in rows:
        first.setdefault(row["user_input"], row)
    return list(first.values())


def with_a_tenth_changed(rows: list[Row]) -> list[Row]:
    return [
        row | {"response": f"{row['response']} This answer has been revised."} if number % 10 == 9 else row
        for number, row in enumerate(rows)
    ]


def distinct_rows(rows: list[Row], count: int, label: str = "Case") -> list[Row]:
    """Repeats the rows, with a number in every text so that no two rows share a prompt."""
    return [_numbered(row, f"{label} {number}: ") for number, row in enumerate(islice(cycle(rows), count))]


def _numbered(row: Row, prefix: str) -> Row:
    texts = {column: prefix + row[column] for column in ("user_input", "response", "reference") if row.get(column)}
    return row | texts | {"retrieved_contexts": [prefix + context for context in row.get("retrieved_contexts") or []]}
