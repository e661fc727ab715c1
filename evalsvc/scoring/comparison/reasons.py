"""The outcome of a comparison, and its reasons in words: regressions, doubts and warnings."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalsvc.scoring.comparison.paired_runs import PairedRuns
from evalsvc.scoring.comparison.pairing import likely_id_column
from evalsvc.scoring.comparison.significance import MOSTLY, Verdicts
from evalsvc.scoring.statistics.paired import Difference

DEFAULT_TOLERANCE = 0.05
# The share of pairs that the app may lose, net of those that it wins back.
MAX_LOST = 0.1
# The share of rows that may show nothing, by having no partner or no score.
MAX_UNSHOWN = 0.2
FEW_PAIRS = 30


def outcome(regressions: Sequence[str], doubts: Sequence[str]) -> str:
    return "regressed" if regressions else "inconclusive" if doubts else "holds"


def regressions(paired: PairedRuns, verdicts: Verdicts, tolerance: float | None) -> Iterator[str]:
    yield from _breakages(paired)
    if not any(paired.differences.values()):
        yield "No rows pair with a score on both sides, so nothing shows that the candidate is as good."
    if paired.pairing.share < MOSTLY and paired.candidate.rows:
        yield _few_partners(paired)
    yield from clear_falls(paired, verdicts, tolerance)


def clear_falls(paired: PairedRuns, verdicts: Verdicts, tolerance: float | None) -> Iterator[str]:
    for name, difference in paired.differences.items():
        if difference and verdicts.metrics[name] == "worse":
            tolerated = tolerance is not None and paired.largest_fall(name) < tolerance
            if not tolerated:
                yield f"{name} is worse by {abs(difference.delta):.3f}."
    for name, shift in verdicts.null_shifts.items():
        tolerated = tolerance is not None and shift.ci95 is not None and shift.ci95[1] < tolerance
        if shift.delta > 0 and not tolerated:
            yield _nulls(name, shift)


def lost_rows(paired: PairedRuns) -> Iterator[str]:
    faults = Counter(change.fault for change in paired.changes if change.fault)
    mended = sum(change.mended is not None for change in paired.changes)
    if faults.total() - mended > MAX_LOST * len(paired.changes):
        kinds = ", ".join(f"{count} {fault.replace('_', ' ')}" for fault, count in faults.most_common())
        won_back = f", and won back {mended}" if mended else ""
        yield f"The app lost {faults.total()} of {len(paired.changes)} rows ({kinds}){won_back}."


def doubts(paired: PairedRuns, tolerance: float | None) -> Iterator[str]:
    """What keeps the candidate from being shown to be as good, though it is not shown to be worse."""
    if paired.pairing.share < 1 - MAX_UNSHOWN:
        yield _few_partners(paired)
        return
    if paired.left_out:
        yield f"The candidate was not scored on {', '.join(paired.left_out)}. Name the rest with --metrics."
    if paired.redefined:
        names = ", ".join(paired.redefined)
        yield f"The runs define {names} differently. Score both alike, or name the rest with --metrics."
    if paired.chosen is None and (unknown := sorted(paired.baseline.unknown_metrics)):
        yield f"This release does not know {', '.join(unknown)[:200]}. Upgrade it, or name the rest with --metrics."
    for name in paired.metrics:
        yield from possible_fall(paired, name, paired.largest_fall(name), tolerance)


def possible_fall(paired: PairedRuns, name: str, by_question: float, tolerance: float | None) -> Iterator[str]:
    allowed = DEFAULT_TOLERANCE if tolerance is None else tolerance
    unshown = paired.unshown(name)
    # A question that is asked often counts once in the interval, however many rows it ruins.
    by_row = paired.fall(name, paired.delta_by_row(name))
    fall = max(by_question, by_row)
    counted = " with every repeat counted" if by_row > by_question else ""
    worse = f"{name} may be worse by as much as {fall:.3f}{counted}"
    if unshown > MAX_UNSHOWN:
        yield f"{name} is not shown for {unshown:.0%} of the rows, which have no partner or lack a score."
    elif fall > 0 and fall >= allowed:
        yield f"{worse}, and the tolerance is {allowed:g}."
    # Rows that show nothing use up the tolerance, or a few of each kind of damage would add up unseen.
    elif fall > allowed * (1 - unshown / MAX_UNSHOWN):
        yield f"{worse}, and is not shown for {unshown:.0%} of the rows."


def warnings(paired: PairedRuns, verdicts: Verdicts) -> Iterator[str]:
    baseline, candidate, pairing = paired.baseline, paired.candidate, paired.pairing
    if len(pairing.questions) < FEW_PAIRS:
        yield f"Few rows pair ({len(pairing.questions)}), so only a large change can be told from noise."
    what = "question" if pairing.column == "user_input" else pairing.column
    for side, row_ids in pairing.unpaired.items():
        if row_ids:
            yield f"Rows whose {what} is only in the {side} were left out: {len(row_ids)}."
    if not baseline.has_the_judge_of(candidate):
        yield "The two were scored by different judges, so a difference may be the judges' and not the answers'."
    if reused := sum(run.usage.get("cells_reused", 0) for run in (baseline, candidate)):
        yield f"{reused} scores were reused, which hides the judge's noise on unchanged rows. Turn reuse off to see it."
    if paired.chosen is None and (one_sided := sorted(set(baseline.metrics) ^ set(candidate.metrics))):
        yield f"Only one side has {', '.join(one_sided)}."
    if paired.redefined:
        yield f"Left out, since the runs define them differently: {', '.join(paired.redefined)}."
    if excused := sum(any(name not in change.metrics for name in paired.metrics) for change in paired.changes):
        yield f"Rows with a right refusal were left out of the metrics that need an answer: {excused}."
    for name, shift in verdicts.null_shifts.items():
        yield f"{_nulls(name, shift)} Leaving out hard rows can raise a mean."


def _breakages(paired: PairedRuns) -> Iterator[str]:
    """Faults that leave nothing to score, and so move no mean."""
    rows = paired.candidate.rows
    if sum(row.is_empty for row in rows) > MOSTLY * len(rows):
        yield "Most of the candidate's answers are empty."
    for column in paired.lost_columns:
        yield f"No row of the candidate has {column}, which the baseline was scored on."
    for name in paired.chosen or ():
        if name not in paired.metrics + paired.redefined:
            yield f"{name} was asked for, but both runs must have been scored on it."
    yield from lost_rows(paired)


def _few_partners(paired: PairedRuns) -> str:
    return f"Only {paired.pairing.share:.0%} of the rows find a partner. {_pairing_advice(paired)}"


def _pairing_advice(paired: PairedRuns) -> str:
    column = likely_id_column(paired.baseline, paired.candidate)
    if column and column != paired.pairing.column:
        return f"If the questions were reworded, pair them by the column {column[:60]!r}, with --pair-by."
    return "If the questions were reworded, give the rows an id column, and name it with --pair-by."


def _nulls(name: str, shift: Difference) -> str:
    return (
        f"{name} is null for {shift.candidate:.0%} of the candidate's rows and {shift.baseline:.0%} of the baseline's."
    )
