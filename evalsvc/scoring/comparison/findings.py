"""What the evidence amounts to: reasons to fail the candidate, reasons for doubt, and things to bear in mind."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalsvc.scoring.comparison.evidence import Evidence
from evalsvc.scoring.comparison.pairing import likely_id_column
from evalsvc.scoring.comparison.verdicts import MOSTLY, Verdicts
from evalsvc.scoring.statistics.paired import Difference

DEFAULT_TOLERANCE = 0.05
# The share of pairs that the app may lose, net of those that it wins back.
MAX_LOST = 0.1
# The share of rows that may show nothing, by having no partner or no score.
MAX_UNSHOWN = 0.2
FEW_PAIRS = 30


def outcome(regressions: Sequence[str], doubts: Sequence[str]) -> str:
    return "regressed" if regressions else "inconclusive" if doubts else "holds"


def regressions(evidence: Evidence, verdicts: Verdicts, tolerance: float | None) -> Iterator[str]:
    yield from _breakages(evidence)
    if not any(evidence.differences.values()):
        yield "No rows pair with a score on both sides, so nothing shows that the candidate is as good."
    if evidence.pairing.share < MOSTLY and evidence.candidate.rows:
        yield f"Only {evidence.pairing.share:.0%} of the rows find a partner. {_pairing_advice(evidence)}"
    yield from clear_falls(evidence, verdicts, tolerance)


def clear_falls(evidence: Evidence, verdicts: Verdicts, tolerance: float | None) -> Iterator[str]:
    for name, difference in evidence.differences.items():
        if difference and verdicts.metrics[name] == "worse":
            tolerated = tolerance is not None and evidence.largest_fall(name) < tolerance
            if not tolerated:
                yield f"{name} is worse by {abs(difference.delta):.3f}."
    for name, shift in verdicts.null_shifts.items():
        tolerated = tolerance is not None and shift.ci95 is not None and shift.ci95[1] < tolerance
        if shift.delta > 0 and not tolerated:
            yield _nulls(name, shift)


def lost_rows(evidence: Evidence) -> Iterator[str]:
    faults = Counter(change.fault for change in evidence.changes if change.fault)
    mended = sum(change.mended is not None for change in evidence.changes)
    if faults.total() - mended > MAX_LOST * len(evidence.changes):
        kinds = ", ".join(f"{count} {fault.replace('_', ' ')}" for fault, count in faults.most_common())
        won_back = f", and won back {mended}" if mended else ""
        yield f"The app lost {faults.total()} of {len(evidence.changes)} rows ({kinds}){won_back}."


def doubts(evidence: Evidence, tolerance: float | None) -> Iterator[str]:
    """What keeps the candidate from being shown to be as good, though it is not shown to be worse."""
    if evidence.pairing.share < 1 - MAX_UNSHOWN:
        yield f"Only {evidence.pairing.share:.0%} of the rows find a partner. {_pairing_advice(evidence)}"
        return
    if evidence.left_out:
        yield f"The candidate was not scored on {', '.join(evidence.left_out)}. Name the rest with --metrics."
    if evidence.redefined:
        names = ", ".join(evidence.redefined)
        yield f"The runs define {names} differently. Score both alike, or name the rest with --metrics."
    if evidence.chosen is None and (unknown := sorted(evidence.baseline.unknown_metrics)):
        yield f"This release does not know {', '.join(unknown)[:200]}. Upgrade it, or name the rest with --metrics."
    for name in evidence.metrics:
        yield from possible_fall(evidence, name, evidence.largest_fall(name), tolerance)


def possible_fall(evidence: Evidence, name: str, by_question: float, tolerance: float | None) -> Iterator[str]:
    allowed = DEFAULT_TOLERANCE if tolerance is None else tolerance
    unshown = evidence.unshown(name)
    # A question that is asked often counts once in the interval, however many rows it ruins.
    by_row = evidence.fall(name, evidence.delta_by_row(name))
    fall = max(by_question, by_row)
    worse = f"{name} may be worse by as much as {fall:.3f}{' with every repeat counted' * (by_row > by_question)}"
    if unshown > MAX_UNSHOWN:
        yield f"{name} is not shown for {unshown:.0%} of the rows, which have no partner or lack a score."
    elif fall > 0 and fall >= allowed:
        yield f"{worse}, and the tolerance is {allowed:g}."
    # Rows that show nothing use up the tolerance, or a few of each kind of damage would add up unseen.
    elif fall > allowed * (1 - unshown / MAX_UNSHOWN):
        yield f"{worse}, and is not shown for {unshown:.0%} of the rows."


def warnings(evidence: Evidence, verdicts: Verdicts) -> Iterator[str]:
    baseline, candidate, pairing = evidence.baseline, evidence.candidate, evidence.pairing
    if len(pairing.questions) < FEW_PAIRS:
        yield f"Few rows pair ({len(pairing.questions)}), so only a large change can be told from noise."
    what = "question" if pairing.column == "user_input" else pairing.column
    for side, row_ids in pairing.unpaired.items():
        if row_ids:
            yield f"Rows whose {what} is only in the {side} were left out: {len(row_ids)}."
    if (baseline.judge, baseline.judge_id) != (candidate.judge, candidate.judge_id):
        yield "The two were scored by different judges, so a difference may be the judges' and not the answers'."
    if reused := sum(run.usage.get("cells_reused", 0) for run in (baseline, candidate)):
        yield f"{reused} scores were reused, which hides the judge's noise on unchanged rows. Turn reuse off to see it."
    if evidence.chosen is None and (one_sided := sorted(set(baseline.metrics) ^ set(candidate.metrics))):
        yield f"Only one side has {', '.join(one_sided)}."
    if evidence.redefined:
        yield f"Left out, since the runs define them differently: {', '.join(evidence.redefined)}."
    if excused := sum(any(name not in change.metrics for name in evidence.metrics) for change in evidence.changes):
        yield f"Rows with a right refusal were left out of the metrics that need an answer: {excused}."
    for name, shift in verdicts.null_shifts.items():
        yield f"{_nulls(name, shift)} Leaving out hard rows can raise a mean."


def _breakages(evidence: Evidence) -> Iterator[str]:
    """Faults that leave nothing to score, and so move no mean."""
    rows = evidence.candidate.rows
    if sum(row.is_empty for row in rows) > MOSTLY * len(rows):
        yield "Most of the candidate's answers are empty."
    for column in evidence.lost_columns:
        yield f"No row of the candidate has {column}, which the baseline was scored on."
    for name in evidence.chosen or ():
        if name not in evidence.metrics + evidence.redefined:
            yield f"{name} was asked for, but both runs must have been scored on it."
    yield from lost_rows(evidence)


def _pairing_advice(evidence: Evidence) -> str:
    column = likely_id_column(evidence.baseline, evidence.candidate)
    if column and column != evidence.pairing.column:
        return f"If the questions were reworded, pair them by the column {column[:60]!r}, with --pair-by."
    return "If the questions were reworded, give the rows an id column, and name it with --pair-by."


def _nulls(name: str, shift: Difference) -> str:
    return (
        f"{name} is null for {shift.candidate:.0%} of the candidate's rows and {shift.baseline:.0%} of the baseline's."
    )
