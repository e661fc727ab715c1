"""What a gate came to. The exit status and every report follow from this, so they cannot disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from evalsvc_sdk import Comparison


class Status(Enum):
    """The worst is first."""

    FAILED = auto()
    # With these two the command exits with 0, though the run is known to be worse, or not known to be good.
    UNGATED = auto()
    NOT_SHOWN = auto()
    PASSED = auto()


@dataclass(frozen=True)
class Verdict:
    subject: str
    status: Status
    headline: str
    reasons: Sequence[str] = ()


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: verdict.status.value)


def of_checks(checks: Mapping[str, str | None]) -> list[Verdict]:
    """`checks` has the failure of each, or None."""
    verdicts = [
        Verdict(name, Status.FAILED, "Gate failed", [failure])
        if failure
        else Verdict(name, Status.PASSED, "Gate passed")
        for name, failure in checks.items()
    ]
    return verdicts or [Verdict("gate", Status.NOT_SHOWN, "Scored, with no gate set")]


def of_comparison(name: str, comparison: Comparison, failing: Sequence[str]) -> Verdict:
    """`failing` has the outcomes that fail the gate, and is empty if there is no gate."""
    outcome, reasons = comparison["outcome"], comparison["regressions"] + comparison["doubts"]
    if outcome == "holds":
        return Verdict(name, Status.PASSED, "Holds", [f"No metric is worse by {comparison['tolerance']:g} or more."])
    if outcome in failing:
        return Verdict(name, Status.FAILED, f"Gate failed: {outcome}", reasons)
    if outcome == "regressed":
        return Verdict(name, Status.UNGATED, "Regressed, with no gate set", reasons)
    return Verdict(name, Status.NOT_SHOWN, "Inconclusive: no regression is shown, and none is ruled out", reasons)
