"""As much of a `result.json` as a comparison reads."""

import json
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, Field, field_validator

from evalsvc.scoring.diagnosis import Diagnosis, is_bare_refusal
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.reasoning import without_reasoning
from evalsvc.scoring.samples import is_blank


class RunRow(BaseModel):
    row_id: int
    user_input: str
    # None in a run that scored only its retriever.
    response: str | None
    retrieved_contexts: tuple[str, ...] = ()
    reference: str | None = None
    # Each value as text, so that 7 pairs with "7".
    metadata: dict[str, str] = {}
    metrics: dict[str, Annotated[float, Field(ge=0, le=1)] | None]
    null_reasons: dict[str, str] = {}
    diagnosis: str = Diagnosis.UNKNOWN

    @field_validator("metadata", mode="before")
    @classmethod
    def _as_text(cls, metadata: Any) -> Any:
        if not isinstance(metadata, dict):
            return metadata
        return {name: _text(value) for name, value in metadata.items() if value is not None}

    @property
    def is_empty(self) -> bool:
        return self.response is not None and is_blank(without_reasoning(self.response))

    @property
    def is_refusal(self) -> bool:
        return self.diagnosis == Diagnosis.REFUSAL or is_bare_refusal(without_reasoning(self.response or ""))

    def has(self, column: str) -> bool:
        return not is_blank(getattr(self, column) or "")


class Run(BaseModel):
    rows: list[RunRow]
    judge: dict[str, Any] | None = None
    judge_id: str | None = None
    usage: dict[str, int] = {}

    @cached_property
    def metrics(self) -> list[str]:
        return [name for name in METRICS if any(name in row.metrics for row in self.rows)]

    @cached_property
    def unknown_metrics(self) -> set[str]:
        """A later release wrote these, so nothing here knows whether more is better."""
        return {name for row in self.rows for name in row.metrics}.difference(METRICS)

    def has(self, column: str) -> bool:
        return any(row.has(column) for row in self.rows)


def _text(value: Any) -> str:
    """pandas writes a column of integers as floats once one of them is missing."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)
