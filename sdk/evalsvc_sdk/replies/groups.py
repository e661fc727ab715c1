"""The server's replies about groups: the rows or queries that share the value of one metadata key."""

from typing import Literal, NotRequired, TypedDict


class GroupMean(TypedDict):
    mean: float | None
    ci95: list[float] | None
    count: int


class GroupFigures(TypedDict):
    count: int
    metrics: dict[str, GroupMean]
    diagnoses: dict[str, int]
    # The share whose diagnosis is not `ok`.
    problems: float | None
    # Small talk that is `ok`, which the two above leave out.
    small_talk: NotRequired[int]


class Group(GroupFigures):
    # None for those that lack the key.
    value: str | None
    # The metrics on which it is clearly worse than the rest, and whether it clearly has more problems.
    worse_on: list[str]
    more_problems: bool


class Breakdown(TypedDict):
    by: str
    # The largest, worst first.
    groups: list[Group]
    overall: GroupFigures
    left_out: dict[Literal["groups", "count"], int]
