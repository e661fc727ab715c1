"""Masks a dataset that has been read, and writes the file that is stored in place of the upload."""

import json
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from django.core.files.uploadedfile import SimpleUploadedFile

from oneshot.datasets.problems import DatasetError
from oneshot.datasets.rows import Dataset, DatasetRow

if TYPE_CHECKING:
    from evalsvc.scoring.masking.masker import Masker

PATTERNS_SEE_PLACEHOLDERS = (
    "A pattern is matched against the masked text, so it cannot find a value that was masked. "
    "To count those, match their placeholders, as with `card_[0-9]{12}`."
)
# The end of a quotation that was cut short: its last word, and the groups of digits before that.
CUT_SHORT = re.compile(r"(?:(?=[^\s`]*\d)[^\s`]++ )*+[^\s`…]*+…(?=`|$)")


def masked_dataset(dataset: Dataset, masker: "Masker") -> Dataset:
    rows = [_masked_row(row, masker) for row in dataset.rows]
    return replace(dataset, rows=rows, warnings=[_masked_remark(each, masker) for each in dataset.warnings])


def mask_refusal(error: DatasetError, masker: "Masker") -> None:
    """Its problems quote the file, and clients log them."""
    error.problems = [
        replace(
            problem,
            column=problem.column and _masked_remark(problem.column, masker),
            message=_masked_remark(problem.message, masker),
        )
        for problem in error.problems
    ]


def as_file(dataset: Dataset) -> SimpleUploadedFile:
    """JSONL with our names for the columns, whatever the upload was."""
    lines = (json.dumps(row.as_object(), ensure_ascii=False, separators=(",", ":")) + "\n" for row in dataset.rows)
    return SimpleUploadedFile("dataset.jsonl", b"".join(line.encode() for line in lines))


def _masked_remark(text: str, masker: "Masker") -> str:
    """Half of a value cannot be recognised, so whatever might be one is left out."""
    return CUT_SHORT.sub("…", masker.text(text))


def _masked_row(row: DatasetRow, masker: "Masker") -> DatasetRow:
    metadata = masker.value(row.metadata)
    sample = replace(
        row.sample,
        user_input=masker.text(row.sample.user_input),
        response=masker.value(row.sample.response),
        retrieved_contexts=tuple(map(masker.text, row.sample.retrieved_contexts)),
        reference=masker.value(row.sample.reference),
    )
    return DatasetRow(sample.with_metadata(metadata), metadata)
