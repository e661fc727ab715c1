"""A metric of the user's own, as it is sent and as the server returns it."""

from typing import Literal, TypedDict


class Definition(TypedDict, total=False):
    """Each `kind` has its field: `pattern` (RE2), `column`, or a rubric's `question` and optional `levels`."""

    kind: Literal["pattern", "column", "rubric"]
    pattern: str
    column: str
    question: str
    levels: list[str] | None
    higher_is_better: bool
    meaning: str


class OwnMetric(Definition):
    name: str
    created_at: str
