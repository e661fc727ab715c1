"""Text in a job's own CSV: made safe for spreadsheets, and restored when that file is uploaded again."""

from collections.abc import Sequence
from dataclasses import replace

from evalsvc.scoring.diagnosis import Diagnosis
from oneshot.datasets.formats.records import Record

# A spreadsheet would run a cell that begins with one of these as a formula.
FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
TEXT_COLUMNS = ("user_input", "response", "reference", "diagnosis")
JSON_COLUMNS = ("null_reasons", "retrieved_contexts", "metadata")


def defused(text: str) -> str:
    return f"'{text}" if _could_run(text) else text


def is_export(header: Sequence[str]) -> bool:
    return {"row_id", *TEXT_COLUMNS, *JSON_COLUMNS} <= set(header)


def restored(record: Record) -> Record:
    cells = dict(record.pairs)
    # The export writes `[]` for contexts that were not recorded too, and that is no failure of the retriever.
    unrecorded = cells["retrieved_contexts"] == "[]" and cells["diagnosis"] != Diagnosis.RETRIEVAL_MISS
    pairs = tuple(
        (_original(name), None if cell is None or (unrecorded and name == "retrieved_contexts") else _original(cell))
        for name, cell in record.pairs
    )
    return replace(record, pairs=pairs)


def _original(text: str) -> str:
    return text[1:] if text.startswith("'") and _could_run(text[1:]) else text


def _could_run(text: str) -> bool:
    return text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r"))
