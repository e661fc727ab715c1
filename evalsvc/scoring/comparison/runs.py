"""As much of a `result.json` as a comparison reads."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, Field, field_validator

from evalsvc.scoring.cells import JUDGE_FAULTS, NullReason
from evalsvc.scoring.columns import answerable_in, is_blank
from evalsvc.scoring.conversation import HISTORY, USER, before_turn, history_in
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.metrics import STANDARD, catalogue, own
from evalsvc.scoring.metrics.metric import Catalogue, Metric
from evalsvc.scoring.reasoning import without_reasoning
from evalsvc.scoring.refusals import is_bare_refusal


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

    @cached_property
    def answerable(self) -> bool | None:
        return answerable_in(self.metadata)

    @cached_property
    def asked_before(self) -> tuple[str, ...]:
        """The user's side of the history. The app's side changes from run to run."""
        texts = {name: text for name, text in self.metadata.items() if name.strip().lower() == HISTORY}
        with suppress(ValueError, RecursionError):
            history = history_in({name: json.loads(text) for name, text in texts.items()})
            earlier = before_turn(history, self.user_input, self.response)
            return tuple(content.strip() for role, content in earlier if role == USER)
        return ()

    @property
    def is_small_talk(self) -> bool:
        return NullReason.SMALL_TALK in self.null_reasons.values()

    @cached_property
    def is_right_refusal(self) -> bool:
        return self.diagnosis == Diagnosis.OK and self.answerable is False and not (self.is_empty or self.is_small_talk)

    @cached_property
    def is_lost(self) -> bool:
        """Whether the app gave no answer, though nothing says that it was right not to."""
        refused = self.diagnosis == Diagnosis.REFUSAL or is_bare_refusal(without_reasoning(self.response or ""))
        return self.is_empty or (refused and not self.is_right_refusal)

    def is_excused_from(self, metric: Metric) -> bool:
        """A right refusal may lack any score, and Ragas's metrics of an answer would give it 0 for not being one."""
        if self.null_reasons.get(metric.name) == NullReason.SMALL_TALK:
            return True
        if not self.is_right_refusal:
            return False
        if metric.name in STANDARD and "response" in metric.inputs:
            return True
        return self.metrics.get(metric.name) is None and self.null_reasons.get(metric.name) not in JUDGE_FAULTS

    def has(self, column: str) -> bool:
        return not is_blank(getattr(self, column) or "")


class Definition(BaseModel):
    kind: str
    pattern: str | None = None
    column: str | None = None
    question: str | None = None
    levels: list[str] | None = None
    higher_is_better: bool = True

    @property
    def is_known(self) -> bool:
        return self.kind in own.FIELDS and bool(getattr(self, own.FIELDS[self.kind][0]))


class Run(BaseModel):
    rows: list[RunRow]
    eval_uid: str | None = None
    name: str = ""
    params: dict[str, Any] = {}
    definitions: dict[str, Definition] = {}
    judge: dict[str, Any] | None = None
    judge_id: str | None = None
    usage: dict[str, int] = {}

    @cached_property
    def catalogue(self) -> Catalogue:
        return catalogue({name: each.model_dump() for name, each in self.definitions.items() if each.is_known})

    @cached_property
    def metrics(self) -> list[str]:
        return [name for name in self.catalogue if any(name in row.metrics for row in self.rows)]

    @cached_property
    def unknown_metrics(self) -> set[str]:
        """A later release wrote these, so nothing here knows whether more is better."""
        return {name for row in self.rows for name in row.metrics}.difference(self.catalogue)

    def measure(self, metric: str) -> object:
        """Equal for two runs only if they mean the same by a metric's name."""
        return self.catalogue[metric].rule, self.catalogue[metric].higher_is_better

    def has(self, column: str) -> bool:
        return any(row.has(column) for row in self.rows)

    def has_the_judge_of(self, other: "Run") -> bool:
        return (self.judge, self.judge_id) == (other.judge, other.judge_id)

    def metadata_values(self) -> defaultdict[str, set[str]]:
        """The distinct values under each key."""
        values = defaultdict(set)
        for row in self.rows:
            for key, value in row.metadata.items():
                values[key].add(value)
        return values


def scores_of(rows: Iterable[RunRow], metric: Metric) -> list[float | None]:
    """Of the rows that the metric applies to."""
    return [row.metrics.get(metric.name) for row in rows if not row.is_excused_from(metric)]


def mean_score(rows: Iterable[RunRow], metric: Metric) -> float | None:
    scores = [score for score in scores_of(rows, metric) if score is not None]
    return math.fsum(scores) / len(scores) if scores else None


def _text(value: Any) -> str:
    """pandas writes a column of integers as floats once one of them is missing."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)
