"""Reads the public files of labelled rows that `docs/embedded-judge.md` lists."""

import hashlib
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from evalsvc.scoring.samples import Sample

FOLDS = 5


@dataclass(frozen=True)
class Labelled:
    sample: Sample
    good: bool
    # The spans of the response that people marked as unsupported.
    marked: tuple[str, ...]
    # Rows of a group share a question or a document, so they go into a fold together.
    group: str
    language: str

    @property
    def fold(self) -> int:
        return zlib.crc32(self.group.encode()) % FOLDS


def read_labelled(path: Path) -> list[Labelled]:
    """The rows in a fixed shuffle, so that the first of them are a random sample."""
    rows = map(json.loads, sorted(path.read_bytes().splitlines(), key=lambda line: hashlib.sha256(line).digest()))
    return [
        Labelled(
            Sample(row["user_input"], row["response"], tuple(row.get("retrieved_contexts", ())), row.get("reference")),
            row.get("label") == 1,
            tuple(row.get("unsupported", ())),
            row.get("group", row["user_input"]),
            row.get("language", "en"),
        )
        for row in rows
    ]
