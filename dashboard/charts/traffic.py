"""Charts of how many queries a track's app takes, and how it copes."""

import math

from dashboard.charts.shapes import Chart, Line, Slot, from_top
from dashboard.templatetags.pages import duration, number
from dashboard.verdict import whole_count
from tracking.models import QueryStatus
from tracking.selectors import ANY_QUERY


def volume_chart(slots: list[Slot]) -> Chart:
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


def errors_chart(slots: list[Slot]) -> Chart:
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


def latency_chart(slots: list[Slot]) -> Chart:
    timed = [(slot, slot.bucket["latency_ms"]) for slot in slots if slot.bucket["latency_ms"]["p50"] is not None]
    top = _round_up(max((latency["p95"] for _, latency in timed), default=0))
    return Chart(
        "Latency",
        "median, and p95 (dashed)",
        duration(top),
        [(slot, f"median {duration(latency['p50'])}, p95 {duration(latency['p95'])}") for slot, latency in timed],
        lines=[
            Line([(slot.middle, from_top(latency[key] / top)) for slot, latency in timed], key)
            for key in ("p95", "p50")
        ],
    )


def _round_up(value: float) -> float:
    magnitude = 10.0 ** math.floor(math.log10(max(value, 1)))
    return magnitude * max(1, math.ceil(value / magnitude))
