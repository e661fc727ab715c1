"""How good a job or a stretch of a track is, and what that figure leaves out."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.metrics import STANDARD, in_order, lead_metric
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from oneshot.models import Job
from tracking.models import Track
from tracking.totals import SMALL_TALK, outcomes

# A track's totals for some time, as `Totals.report` gives them.
Report = Mapping[str, Any]


@dataclass(frozen=True)
class Verdict:
    # The count of each diagnosis. Small talk is in none, since it shows nothing about the app's answers.
    diagnoses: Counter[str]
    small_talk: int
    # The metric that leads the page, and how many rows or queries have a score for it.
    metric: str
    measured: int
    # Only a track has these: queries that were sampled out or over budget, and those in which the app failed.
    unscored: int = 0
    errors: int = 0

    @property
    def asked(self) -> int:
        return self.diagnoses.total()

    @property
    def scored(self) -> int:
        return self.asked + self.small_talk

    @property
    def ok(self) -> int:
        return self.diagnoses[Diagnosis.OK]

    @property
    def not_ok(self) -> int:
        return self.asked - self.ok

    @property
    def unknown(self) -> int:
        return self.diagnoses[Diagnosis.UNKNOWN]

    @property
    def share_ok(self) -> float | None:
        """None if nothing was diagnosed, as when only a search is scored. That is not the same as 0%."""
        return self.ok / self.asked if self.asked > self.unknown else None

    @property
    def ranked(self) -> list[tuple[str, int]]:
        return self.diagnoses.most_common()

    @property
    def commonest_problem(self) -> tuple[str, int] | None:
        return next((each for each in self.ranked if each[0] not in (Diagnosis.OK, Diagnosis.UNKNOWN)), None)

    @property
    def unmeasured(self) -> int:
        return max(self.asked - self.measured, 0)

    @property
    def is_clean(self) -> bool:
        """Nothing that was checked is wrong. Only with `is_whole` does that earn green."""
        return bool(self.asked) and not (self.not_ok or self.errors)

    @property
    def is_whole(self) -> bool:
        return not (self.unmeasured or self.unscored)


def verdict_on_job(job: Job) -> Verdict | None:
    """None until it has been summed up."""
    if not (job.summary and job.analysis):
        return None
    counts = Counter(outcomes(job.analysis))
    small_talk = counts.pop(SMALL_TALK)
    return Verdict(+counts, small_talk, job.lead_metric, job.summary[job.lead_metric]["count"])


def verdict_on_track(track: Track, reports: Sequence[Report]) -> Verdict:
    counts: Counter[str] = Counter()
    for report in reports:
        counts.update(outcomes(report))
    small_talk = counts.pop(SMALL_TALK, 0)
    metric = lead_of(track, {name for report in reports for name in report["metrics"]})
    return Verdict(
        +counts,
        small_talk,
        metric,
        measured=sum(report["count"] - left_out(report, metric) for report in reports),
        unscored=sum(report["unscored"]["count"] for report in reports),
        errors=sum(whole_count(report, "errors") for report in reports),
    )


def lead_of(track: Track, scored: Collection[str]) -> str:
    """A metric that has scores: an app that sends no contexts never gets a faithfulness."""
    return lead_metric(in_order(set(scored) - {USER_FEEDBACK}) or track.metrics or STANDARD, None)


def left_out(report: Report, metric: str) -> int:
    """The scored queries that a metric's mean says nothing of, such as refusals and those with nothing retrieved."""
    return int(report["count"] - report["metrics"].get(metric, {}).get("count", 0))


def whole_count(report: Report, key: str) -> int:
    """A report's `count` or `errors`, with those of its unscored queries."""
    return int(report[key] + report["unscored"][key])
