"""Conditions that a job must meet. `evalsvc eval --require` and `Evaluation.assert_passes` both go by these."""

import re
from dataclasses import dataclass
from typing import Self

from evalsvc_sdk.replies.jobs import Job

MAX_NULLS = 0.1
MOSTLY = 0.5


@dataclass(frozen=True)
class Requirement:
    metric: str
    operator: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"\s*(\w+)\s*([<>]=)\s*(\d+\.?\d*|\.\d+)\s*", text)
        if not match or float(match[3]) > 1:
            raise ValueError(f"A requirement is METRIC>=X or METRIC<=X with X from 0 to 1, not {text!r}.")
        return cls(match[1], match[2], float(match[3]))

    def __str__(self) -> str:
        return f"{self.metric} {self.operator} {self.bound:g}"

    def failure(self, job: Job, max_nulls: float, *, option: str = "max_nulls", needs: str = "") -> str | None:
        """`option` is what the user knows `max_nulls` as, and `needs` is said of a metric that the job never names."""
        summary = (job["summary"] or {}).get(self.metric)
        if not (summary and job["analysis"]):
            return f"{self.metric} was not computed. {(job['metrics_skipped'] or {}).get(self.metric, needs)}".strip()
        analysis = job["analysis"]["metrics"][self.metric]
        # An empty retrieval is held against the app. A missing input, small talk and a right refusal are not.
        reasons = analysis["nulls"] | {"missing_input": 0, "small_talk": 0}
        reasons["nothing_retrieved"] = analysis.get("nothing_retrieved", 0)
        if job.get("definitions", {}).get(self.metric, {}).get("kind") == "column":
            # Its input is the score itself, so a few filled cells must not speak for a blank column.
            reasons["missing_input"] = analysis["nulls"].get("missing_input", 0)
        reasons["no_claims"] = reasons.get("no_claims", 0) - analysis.get("right_refusals", 0)
        counted = {reason: count for reason, count in reasons.items() if count}
        nulls = sum(counted.values())
        rows, mean = nulls + summary["count"], summary["mean"]
        if mean is None:
            return f"{self.metric} has no score on any row."
        if nulls / rows > max_nulls:
            why = ", ".join(f"{count} {reason}" for reason, count in counted.items())
            return f"{self.metric} is null on {nulls} of {rows} rows ({why}), more than {option} {max_nulls:g}."
        if mean < self.bound if self.operator == ">=" else mean > self.bound:
            return f"{self.metric} is {mean:g}, and must be {self.operator} {self.bound:g}."
        return None


def empty_answers(job: Job, max_nulls: float) -> str | None:
    """A metric's own nulls can miss a broken app: some never read the answer, and others skip rows with no contexts."""
    if not (analysis := job["analysis"]):
        return None
    empty, rows = analysis.get("empty_answers", 0), job["progress"]["rows_total"] - analysis.get("small_talk", 0)
    return f"The answer is empty on {empty} of {rows} rows." if empty > rows * max(MOSTLY, max_nulls) else None
