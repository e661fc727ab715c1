"""Charts of how good a track's answers are."""

from collections import Counter

from dashboard.charts.shapes import Chart, Line, Slot, from_top
from dashboard.templatetags.pages import number
from dashboard.verdict import left_out, whole_count
from dashboard.wording import DIAGNOSES, label
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.planner import ABOUT_QUESTIONS
from tracking.selectors import ANY_QUERY
from tracking.totals import SMALL_TALK, all_thumbs

# From the bottom, where shares are easiest to compare.
STACKED = sorted(DIAGNOSES, key=lambda name: name == Diagnosis.OK)


def diagnoses_chart(slots: list[Slot]) -> Chart:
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
    keys = {name: totals[name] for name in STACKED if totals[name]}
    return Chart("Diagnoses", "share of scored queries", "100%", readings, boxes, keys=keys)


def metric_chart(slots: list[Slot], about: Metric) -> Chart:
    metric = about.name
    scored = [(slot, slot.bucket["metrics"][metric]) for slot in slots if metric in slot.bucket["metrics"]]
    count = sum(each["count"] for _, each in scored)
    mean = sum(each["mean"] * each["count"] for _, each in scored) / count
    gaps = [(slot, _gap(slot, metric)) for slot in slots]
    missing = sum(gap for _, gap in gaps)
    return Chart(
        label(metric),
        f"mean {mean:.2f} of {number(count)}" + ("" if about.higher_is_better else ", lower is better"),
        "1",
        [(slot, _mean_in_words(slot, metric)) for slot in slots],
        [slot.box(0, gap / slot.bucket["count"], "left-out") for slot, gap in gaps if gap]
        + [slot.box(each["ci95"][0], each["ci95"][1], "interval") for slot, each in scored if each["ci95"]],
        [Line([(slot.middle, from_top(each["mean"])) for slot, each in scored])],
        warning=f"{number(missing)} left out with no score" if missing else "",
    )


def _gap(slot: Slot, metric: str) -> int:
    """Small talk asks nothing, so its lack of a judged score is nothing to warn of."""
    harmless = slot.outcomes[SMALL_TALK] if metric in ABOUT_QUESTIONS else 0
    return max(left_out(slot.bucket, metric) - harmless, 0)


def _mean_in_words(slot: Slot, metric: str) -> str:
    each, gap = slot.bucket["metrics"].get(metric), _gap(slot, metric)
    mean = f"mean {each['mean']:.2f} of {number(each['count'])}" if each else "no score"
    return f"{mean}, {number(gap)} left out" if gap else mean


def feedback_chart(slots: list[Slot]) -> Chart | None:
    """None without thumbs. Most queries have no thumb, and that is no fault, so nothing is painted as left out."""
    rated = [(slot, thumbs) for slot in slots if (thumbs := all_thumbs(slot.bucket))]
    if not rated:
        return None

    def in_words(mean: float, count: int, queries: int) -> str:
        return f"{mean:.0%} up, with a thumb on {number(count)} of {number(queries)} queries"

    count = sum(each["count"] for _, each in rated)
    mean = sum(each["mean"] * each["count"] for _, each in rated) / count
    return Chart(
        label(USER_FEEDBACK),
        in_words(mean, count, sum(whole_count(slot.bucket, "count") for slot in slots)),
        "100%",
        [(slot, in_words(each["mean"], each["count"], whole_count(slot.bucket, "count"))) for slot, each in rated],
        [slot.box(each["ci95"][0], each["ci95"][1], "interval") for slot, each in rated],
        [Line([(slot.middle, from_top(each["mean"])) for slot, each in rated])],
        state=ANY_QUERY if any(slot.bucket["unscored"]["count"] for slot in slots) else None,
    )
