"""Lays a track's buckets along one axis of time, for all of its charts."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from dashboard.charts.quality import diagnoses_chart, feedback_chart, metric_chart
from dashboard.charts.shapes import Bucket, Chart, Slot
from dashboard.charts.traffic import errors_chart, latency_chart, volume_chart
from dashboard.verdict import lead_of
from evalsvc.scoring.metrics import in_order
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from tracking.models import Track

STEPS = {"hour": timedelta(hours=1), "day": timedelta(days=1)}
NAMES = {"hour": "%d %b, %H:%M", "day": "%d %b %Y"}
# So that a young track's only hour does not fill the whole width.
MIN_SLOTS = 12
LEADING = 2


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
    metrics = in_order(name for bucket in buckets for name in bucket["metrics"] if name != USER_FEEDBACK)
    start, end = max(since, buckets[0]["start"]), min(until, last + step)
    changes = list(track.judge_changes.filter(at__gte=start, at__lt=end).order_by("at"))
    own = [track.own_metrics[name] for name in metrics if name in track.own_metrics]
    marks = [round((change.at - first) / step * width, 2) for change in changes]
    leading, others = _charts(slots, metrics, track, marks)
    return {
        "bucket": unit,
        "judge_changes": changes,
        "has_own_metrics": bool(own),
        "redefined": [metric for metric in own if metric.redefined_at and start <= metric.redefined_at < end],
        "leading": leading,
        "others": others,
        "slots": slots,
        "first": first.strftime(NAMES[unit]),
        "last": slots[-1].name,
        "since": slots[0].since,
        "until": slots[-1].until,
    }


def _charts(slots: list[Slot], metrics: list[str], track: Track, marks: list[float]) -> tuple[list[Chart], list[Chart]]:
    """The two that are always in view, and the others."""
    charts = []
    if scored := [slot for slot in slots if slot.bucket["count"]]:
        lead = lead_of(track, metrics)
        lead_first = sorted(metrics, key=lambda name: name != lead)
        judged = [diagnoses_chart(scored), *(metric_chart(scored, track.catalogue[name]) for name in lead_first)]
        charts += [replace(chart, marks=marks) for chart in judged]
    if feedback := feedback_chart(slots):
        charts.append(feedback)
    charts += [volume_chart(slots), errors_chart(slots), latency_chart(slots)]
    return charts[:LEADING], charts[LEADING:]


def _in_link(time: datetime) -> str:
    return time.astimezone(UTC).replace(tzinfo=None).isoformat()
