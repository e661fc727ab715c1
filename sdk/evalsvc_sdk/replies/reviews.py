"""What is sent and replied about reviews."""

from typing import Required, TypedDict

from evalsvc_sdk.replies.shared import Judge


class Addressed(TypedDict, total=False):
    """A job's row has a `row_id`. A track's query has a `trace_id` and a `position`, which is 0 if left out."""

    row_id: int
    trace_id: str
    position: int


class NewReview(Addressed, total=False):
    metric: Required[str]
    good: bool
    # In place of `good`, where the person cannot tell.
    skipped: bool
    comment: str | None


class Review(Addressed):
    review_uid: str
    metric: str
    good: bool | None
    skipped: bool
    comment: str
    reviewer: str
    # Late spans changed the query, so this no longer counts.
    text_changed: bool
    created_at: str


class QueueItem(Addressed):
    user_input: str
    response: str | None
    retrieved_contexts: list[str]
    reference: str | None


class ReviewQueue(TypedDict):
    items: list[QueueItem]
    reviewed: int
    total: int


class ImportedRatings(TypedDict):
    saved: int
    # The rows that have no rating.
    blank: int


class GoodRate(TypedDict):
    # The share of all rows or queries that people would call good.
    estimate: float
    ci95: list[float]
    count: int
    judge_weight: float
    # How many reviews it would take to be as sure without the judge.
    worth_reviews: int
    reviews_to_halve: int


class Separation(TypedDict):
    """How well scores tell good from bad. The figures are None until there are some of each."""

    count: int
    auroc: float | None
    auroc_ci95: list[float] | None
    balanced_accuracy: float | None
    balanced_accuracy_ci95: list[float] | None
    threshold: float | None


class JudgeAgreement(Separation):
    judge: Judge
    eval_uid: str | None
    tokens_per_item: float | None


class ReviewerAgreement(TypedDict):
    reviewers: list[str]
    count: int
    same: float
    same_ci95: list[float] | None
    kappa: float | None


class Misjudged(Addressed):
    user_input: str
    score: float
    good: bool


class ReviewAgreement(Separation):
    metric: str
    # None until the unbroken start of the queue holds 20 verdicts.
    good_rate: GoodRate | None
    judge_mean: float | None
    judge_count: int
    total: int
    # A track's traces outside `total`, if any: "unscored" by sampling or budget, "waiting" and "failed".
    left_out: dict[str, int]
    sampled: int
    skipped: int
    unscored: int
    split: int
    outdated: int
    disagreement_threshold: float
    disagreement_count: int
    disagreements: list[Misjudged]
    reviewers: list[ReviewerAgreement]
    judges: list[JudgeAgreement]
    warnings: list[str]
