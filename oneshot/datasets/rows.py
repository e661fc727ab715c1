"""A dataset that has been read."""

from dataclasses import dataclass
from typing import Any

from evalsvc.scoring.samples import Sample

RETRIEVED_IDS = "retrieved_context_ids"


@dataclass(frozen=True)
class DatasetRow:
    sample: Sample
    metadata: dict[str, Any]

    def as_object(self) -> dict[str, Any]:
        """As a line of JSONL would hold it, with our names for the columns."""
        sample = self.sample
        was_retrieved = sample.retrieved_contexts or sample.nothing_retrieved
        ours = {
            "user_input": sample.user_input,
            "response": sample.response,
            "retrieved_contexts": sample.retrieved_contexts if was_retrieved else None,
            "reference": sample.reference,
        }
        return {column: value for column, value in ours.items() if value is not None} | self.metadata


@dataclass(frozen=True)
class Dataset:
    rows: list[DatasetRow]
    columns: list[str]
    warnings: list[str]
