"""The server's reply about several runs side by side."""

from typing import Literal, TypedDict

from evalsvc_sdk.replies.shared import Param


class RankedScore(TypedDict):
    mean: float | None
    ci95: list[float] | None
    count: int
    # The questions that another run has a score for, and this one lacks.
    missing: int
    # Against the best run. `incomplete` lost or lacks too many questions to be placed.
    verdict: Literal["best", "no_clear_difference", "worse", "incomplete"]
    delta: float | None
    delta_ci95: list[float] | None


class RankedRun(TypedDict):
    # Where the run stood in the request, from 0.
    position: int
    eval_uid: str | None
    name: str
    # Only those that differ between the runs.
    params: dict[str, Param]
    rows: int
    # Those with an empty answer, or a refusal that was not called for.
    lost_rows: int
    metrics: dict[str, RankedScore]


class RankedMetric(TypedDict):
    higher_is_better: bool
    # The `position` of the best run.
    best: int


class Ranking(TypedDict):
    sorted_by: str | None
    questions: int
    params: list[str]
    metrics: dict[str, RankedMetric]
    # The best is first.
    runs: list[RankedRun]
    warnings: list[str]
