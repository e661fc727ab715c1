"""The result of `evaluate`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalsvc_sdk.experiments import report
from evalsvc_sdk.experiments.answers import ERROR
from evalsvc_sdk.experiments.functions import SCORE_PREFIX
from evalsvc_sdk.experiments.service import Service
from evalsvc_sdk.experiments.tables import Section, as_html, as_text, safe_line
from evalsvc_sdk.experiments.values import Columns, data_frame, json_line
from evalsvc_sdk.gates import MAX_NULLS, Requirement, empty_answers
from evalsvc_sdk.replies.comparisons import Comparison
from evalsvc_sdk.replies.jobs import Job, MetricSummary, Result, Row


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """One run of an app, scored. Print it, or end a notebook's cell with it, to see its report."""

    job: Job
    # The content of its result.json.
    result: Result
    # What the app raised, by `row_id`.
    errors: dict[int, BaseException]
    warnings: list[str]
    # None without a baseline.
    comparison: Comparison | None
    service: Service

    @property
    def eval_uid(self) -> str:
        return self.job["eval_uid"]

    @property
    def summary(self) -> dict[str, MetricSummary]:
        return self.result["summary"]

    @property
    def rows(self) -> list[Row]:
        return self.result["rows"]

    def assert_passes(self, *requirements: str, max_nulls: float = MAX_NULLS) -> None:
        """Raise `AssertionError`, with the report, unless each requirement is met and any baseline is shown to hold.

        A requirement bounds a mean, as in "faithfulness>=0.8". `max_nulls` is the share of its rows that may lack a
        score, and the share of all rows on which the app may fail.
        """
        __tracebackhide__ = True
        if not 0 <= max_nulls <= 1:
            raise ValueError("`max_nulls` is a share from 0 to 1, such as 0.2.")
        if not (requirements or self.comparison):
            raise ValueError('There is nothing to assert. Pass a requirement, such as "faithfulness>=0.8".')
        parsed = [Requirement.parse(text) for text in requirements]
        unmet = {each: failure for each in parsed if (failure := each.failure(self.job, max_nulls))}
        if failures := [*unmet.values(), *self._other_failures(max_nulls)]:
            focus = list(dict.fromkeys(requirement.metric for requirement in unmet))
            raise AssertionError("\n".join([*map(safe_line, failures), "", as_text(self._sections(focus))]))

    def to_pandas(self) -> Any:
        """One row for each question, with a column for each metric. A null is NaN, and `null_reasons` says why."""
        frame = data_frame([_flat(row) for row in self.rows]).set_index("row_id")
        return frame.astype(dict.fromkeys(self.summary, float))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `result.json`, which serves as a `baseline` and which `evalsvc compare` reads."""
        Path(path).write_bytes(json_line(self.result))

    def __repr__(self) -> str:
        return as_text(self._sections())

    def _repr_html_(self) -> str:
        return as_html(self._sections())

    def _sections(self, focus: Sequence[str] = ()) -> Iterator[Section]:
        return report.sections(self.result, self.warnings, self.comparison, focus)

    def _other_failures(self, max_nulls: float) -> Iterator[str]:
        if len(self.errors) / len(self.rows) > max_nulls:
            yield f"The app failed on {len(self.errors)} of {len(self.rows)} rows, more than max_nulls {max_nulls:g}."
        elif empty := empty_answers(self.job, max_nulls):
            yield empty
        if self.comparison and self.comparison["outcome"] != "holds":
            reasons = " ".join(self.comparison["regressions"] + self.comparison["doubts"])
            yield f"Against the baseline: {self.comparison['outcome']}. {reasons}"


def _flat(row: Row) -> Columns:
    given: Columns = dict(row)
    texts = {name: given[name] for name in ("row_id", "user_input", "response", "retrieved_contexts", "reference")}
    ours = texts | row["metrics"] | {"diagnosis": row["diagnosis"], "null_reasons": row["null_reasons"]}
    scores = {SCORE_PREFIX + name for name in row["metrics"]}
    theirs = {name: value for name, value in ({ERROR: None} | row["metadata"]).items() if name not in scores}
    return ours | {f"meta.{name}" if name in ours else name: value for name, value in theirs.items()}
