"""The kinds of file that a dataset may come in."""

from pathlib import PurePath

FORMATS = ("jsonl", "json", "csv", "xlsx", "parquet")
EXTENSIONS = {f".{name}": name for name in FORMATS} | {".ndjson": "jsonl", ".tsv": "csv"}
UNKNOWN_ENDING = f"The name must end in one of .{', .'.join(FORMATS)}."


def format_of(file_name: str) -> str | None:
    return EXTENSIONS.get(PurePath(file_name).suffix.lower())
