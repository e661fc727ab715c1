"""The server's replies about groups: the rows or queries that share the value of one metadata key."""

from typing import TypedDict


class GroupMean(TypedDict):
    mean: float | None
    ci95: list[float] | None
    count: int


class Group(TypedDict):
    # None for those that lack the key.
    value: str | None
    count: int
    metrics: dict[str, GroupMean]


class Groups(TypedDict):
    groups: list[Group]
