"""What a chart is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from tracking.totals import outcomes

Bucket = dict[str, Any]


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    kind: str = ""


@dataclass(frozen=True)
class Line:
    points: list[tuple[float, float]]
    kind: str = ""


@dataclass(frozen=True)
class Slot:
    """The strip of a chart that belongs to one bucket."""

    x: float
    width: float
    bucket: Bucket
    name: str
    since: str
    until: str

    @property
    def outcomes(self) -> dict[str, int]:
        return outcomes(self.bucket)

    @property
    def middle(self) -> float:
        return round(self.x + self.width / 2, 2)

    def box(self, low: float, high: float, kind: str) -> Box:
        """`low` and `high` are shares of the plot's height."""
        return Box(
            round(self.x + self.width * 0.15, 2),
            from_top(high),
            round(self.width * 0.7, 2),
            round(100 * (high - low), 2),
            kind,
        )

    def stack(self, counts: Mapping[str, int], top: float) -> list[Box]:
        """A box of each kind, one upon the other."""
        ends = zip(counts.items(), accumulate(counts.values()), strict=True)
        return [self.box((end - count) / top, end / top, kind) for (kind, count), end in ends if count]


@dataclass(frozen=True)
class Chart:
    title: str
    legend: str
    top: str
    # Each strip with the sentence that gives its values.
    readings: list[tuple[Slot, str]]
    boxes: list[Box] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    warning: str = ""
    # Where the judge changed.
    marks: list[float] = field(default_factory=list)
    # The count of each diagnosis that is drawn.
    keys: dict[str, int] = field(default_factory=dict)
    # The filters that a strip's link adds, so that it lists what the strip counts.
    state: str | None = None
    status: str | None = None


def histogram(counts: Sequence[int]) -> list[Box]:
    width, tallest = 100 / len(counts), max(*counts, 1)
    heights = [max(round(100 * count / tallest), 4) if count else 0 for count in counts]
    return [Box(index * width + 0.5, 100 - height, width - 1, height) for index, height in enumerate(heights)]


def interval_mark(delta: float, interval: Sequence[float], reach: float) -> dict[str, float]:
    """On a scale from `-reach` to `reach`."""
    low, high, middle = (round(50 + 47 * value / reach, 2) for value in (*interval, delta))
    return {"low": low, "high": high, "middle": middle}


def from_top(share: float) -> float:
    return round(100 - 100 * share, 2)
