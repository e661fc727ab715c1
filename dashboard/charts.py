"""The geometry of the charts, which the templates draw as SVG. Positions are percentages of the plot."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Any

from dashboard.templatetags.pages import duration, number
from dashboard.wording import DIAGNOSES, label
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.metrics import in_order
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from evalsvc.scoring.metrics.metric import Metric
from tracking.models import QueryStatus, Track
from tracking.selectors import ANY_QUERY
from tracking.totals import SMALL_TALK, all_thumbs, outcomes

STEPS = {"hour": timedelta(hours=1), "day": timedelta(days=1)}
NAMES = {"hour": "%d %b, %H:%M", "day": "%d %b %Y"}
# From the bottom, where shares are easiest to compare.
STACKED = sorted(DIAGNOSES, key=lambda name: name == Diagnosis.OK)
# So that a young track's only hour does not fill the whole width.
MIN_SLOTS = 12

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
            _y(high),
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


def trends(buckets: list[Bucket], unit: str, since: datetime, until: datetime, track: Track) -> dict[str, Any]:
    """`since` and `until` bound what was counted, and may cut the first and last bucket short."""
    step, last = STEPS[unit], buckets[-1]["start"]
    first: datetime = min(buckets[0]["start"], last - (MIN_SLOTS - 1) * step)
    width = 100 / ((last - first) / step + 1)

    def slot(bucket: Bucket) -> Slot:
        start = bucket["start"]
        times = start.strftime(NAMES[unit]), _in_link(max(start, since)), _in_link(min(start + step, until))
        return Slot(round((start - first) / step * width, 2), round(width, 2), bucket, *times)

    slots = [slot(bucket) for bucket in buckets]
    scored = [slot for slot in slots if slot.bucket["count"]]
    metrics = in_order(name for bucket in buckets for name in bucket["metrics"] if name != USER_FEEDBACK)
    quality = [_diagnoses(scored), *(_quality(scored, track.catalogue[name]) for name in metrics)] if scored else []
    start, end = max(since, buckets[0]["start"]), min(until, last + step)
    changes = list(track.judge_changes.filter(at__gte=start, at__lt=end).order_by("at"))
    own = (track.own_metrics[name] for name in metrics if name in track.own_metrics)
    marks = [round((change.at - first) / step * width, 2) for change in changes]
    return {
        "bucket": unit,
        "judge_changes": changes,
        "redefined": [metric for metric in own if metric.redefined_at and start <= metric.redefined_at < end],
        "charts": [
            *(replace(chart, marks=marks) for chart in quality),
            *_feedback(slots),
            _volume(slots),
            _errors(slots),
            _latency(slots),
        ],
        "slots": slots,
        "first": first.strftime(NAMES[unit]),
        "last": slots[-1].name,
        "since": slots[0].since,
        "until": slots[-1].until,
    }


def _in_link(time: datetime) -> str:
    return time.astimezone(UTC).replace(tzinfo=None).isoformat()


def _diagnoses(slots: list[Slot]) -> Chart:
    """Shares, not counts, so that a quiet hour in which everything fails stands as tall as a busy one."""
    totals: Counter[str] = Counter()
    readings, boxes = [], []
    for slot in slots:
        found = slot.outcomes
        totals.update(found)
        counts = {name: found[name] for name in STACKED}
        words = [f"{DIAGNOSES[name].name} {n:,}" for name, n in counts.items() if n]
        words += [f"{found[SMALL_TALK]:,} small talk left out"] if found[SMALL_TALK] else []
        readings.append((slot, ", ".join(words)))
        boxes += slot.stack(counts, top=sum(counts.values()))
    count = totals.total() - totals[SMALL_TALK]
    legend = f"{number(count - totals[Diagnosis.OK])} of {number(count)} scored queries are not OK"
    if totals[SMALL_TALK]:
        legend += f", leaving out {number(totals[SMALL_TALK])} of small talk"
    keys = {name: totals[name] for name in STACKED if totals[name]}
    return Chart("Diagnoses", legend, "100%", readings, boxes, keys=keys)


def _quality(slots: list[Slot], about: Metric) -> Chart:
    metric = about.name
    scored = [(slot, slot.bucket["metrics"][metric]) for slot in slots if metric in slot.bucket["metrics"]]
    count = sum(each["count"] for _, each in scored)
    mean = sum(each["mean"] * each["count"] for _, each in scored) / count
    gaps = [(slot, left_out(slot.bucket, metric)) for slot in slots]
    missing = sum(gap for _, gap in gaps)
    return Chart(
        label(metric),
        f"mean {mean:.2f} of {number(count)}" + ("" if about.higher_is_better else ", lower is better"),
        "1",
        [(slot, _mean_in_words(slot.bucket, metric)) for slot in slots],
        [slot.box(0, gap / slot.bucket["count"], "left-out") for slot, gap in gaps if gap]
        + [slot.box(each["ci95"][0], each["ci95"][1], "interval") for slot, each in scored if each["ci95"]],
        [Line([(slot.middle, _y(each["mean"])) for slot, each in scored])],
        warning=f"{number(missing)} left out with no score" if missing else "",
    )


def _feedback(slots: list[Slot]) -> list[Chart]:
    """None without thumbs. Most queries have no thumb, and that is no fault, so nothing is painted as left out."""
    rated = [(slot, thumbs) for slot in slots if (thumbs := all_thumbs(slot.bucket))]
    if not rated:
        return []

    def in_words(mean: float, count: int, queries: int) -> str:
        return f"{mean:.0%} up, with a thumb on {number(count)} of {number(queries)} queries"

    count = sum(each["count"] for _, each in rated)
    mean = sum(each["mean"] * each["count"] for _, each in rated) / count
    chart = Chart(
        label(USER_FEEDBACK),
        in_words(mean, count, sum(whole_count(slot.bucket, "count") for slot in slots)),
        "100%",
        [(slot, in_words(each["mean"], each["count"], whole_count(slot.bucket, "count"))) for slot, each in rated],
        [slot.box(each["ci95"][0], each["ci95"][1], "interval") for slot, each in rated],
        [Line([(slot.middle, _y(each["mean"])) for slot, each in rated])],
        state=ANY_QUERY if any(slot.bucket["unscored"]["count"] for slot in slots) else None,
    )
    return [chart]


def left_out(bucket: Bucket, metric: str) -> int:
    """The scored queries that a metric's mean says nothing of, such as refusals and those with nothing retrieved."""
    return int(bucket["count"] - bucket["metrics"].get(metric, {}).get("count", 0))


def _mean_in_words(bucket: Bucket, metric: str) -> str:
    each, gap = bucket["metrics"].get(metric), left_out(bucket, metric)
    mean = f"mean {each['mean']:.2f} of {number(each['count'])}" if each else "no score"
    return f"{mean}, {number(gap)} left out" if gap else mean


def _volume(slots: list[Slot]) -> Chart:
    stacks = [(slot, {"count": slot.bucket["count"], "unscored": slot.bucket["unscored"]["count"]}) for slot in slots]
    top = _round_up(max(sum(counts.values()) for _, counts in stacks))

    def in_words(count: int, unscored: int) -> str:
        return f"{count:,} scored" + (f", {unscored:,} sampled out or over budget (grey)" if unscored else "")

    scored, unscored = (sum(counts[key] for _, counts in stacks) for key in ("count", "unscored"))
    return Chart(
        "Queries",
        in_words(scored, unscored),
        number(top),
        [(slot, in_words(**counts)) for slot, counts in stacks],
        [box for slot, counts in stacks for box in slot.stack(counts, top)],
        state=ANY_QUERY if unscored else None,
    )


def _errors(slots: list[Slot]) -> Chart:
    """An app fails just as much in the queries that the judge is not paid for."""
    failures = [(slot, whole_count(slot.bucket, "errors")) for slot in slots]
    top = _round_up(max(errors for _, errors in failures))
    queries = sum(whole_count(slot.bucket, "count") for slot in slots)
    return Chart(
        "App errors",
        f"{number(sum(errors for _, errors in failures))} of {number(queries)} queries failed",
        number(top),
        [(slot, f"{errors:,} of {whole_count(slot.bucket, 'count'):,} failed") for slot, errors in failures if errors],
        [slot.box(0, errors / top, "errors") for slot, errors in failures if errors],
        state=ANY_QUERY,
        status=QueryStatus.ERROR,
    )


def whole_count(bucket: Bucket, key: str) -> int:
    """A bucket's `count` or `errors`, with those of its unscored queries."""
    return int(bucket[key] + bucket["unscored"][key])


def _latency(slots: list[Slot]) -> Chart:
    timed = [(slot, slot.bucket["latency_ms"]) for slot in slots if slot.bucket["latency_ms"]["p50"] is not None]
    top = _round_up(max((latency["p95"] for _, latency in timed), default=0))
    return Chart(
        "Latency",
        "median, and p95 (dashed)",
        duration(top),
        [(slot, f"median {duration(latency['p50'])}, p95 {duration(latency['p95'])}") for slot, latency in timed],
        lines=[Line([(slot.middle, _y(latency[key] / top)) for slot, latency in timed], key) for key in ("p95", "p50")],
    )


def _y(share: float) -> float:
    return round(100 - 100 * share, 2)


def _round_up(value: float) -> float:
    magnitude = 10.0 ** math.floor(math.log10(max(value, 1)))
    return magnitude * max(1, math.ceil(value / magnitude))
