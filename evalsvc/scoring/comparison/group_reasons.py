"""Each group's outcome and reasons, and what the groups add to those of the whole."""

from collections.abc import Iterator, Sequence
from typing import Any

from evalsvc.scoring.comparison import reasons
from evalsvc.scoring.comparison.groups import Group, Grouping
from evalsvc.scoring.comparison.paired_runs import PairedRuns
from evalsvc.scoring.comparison.significance import Verdicts

# A group of this many rows is not lost whole by chance. A smaller one only leaves a doubt.
NOT_BY_CHANCE = 3
# With fewer questions, not even a ruin of them all stands out among several groups.
FEW_IN_A_GROUP = 10
MOST_NAMED = 5
WORST_FIRST = ("regressed", "inconclusive", "holds")


def reports(groups: Sequence[Group], verdicts: Sequence[Verdicts], tolerance: float | None) -> list[dict[str, Any]]:
    """The worst group is first."""
    damaged_first = sorted(zip(groups, verdicts, strict=True), key=lambda tested: -_damage(tested[0].paired))
    found = [_report(group, its_verdicts, tolerance) for group, its_verdicts in damaged_first]
    return sorted(found, key=lambda report: WORST_FIRST.index(report["outcome"]))


def summed_up(key: str, groups: Sequence[dict[str, Any]], kind: str) -> Iterator[str]:
    """The groups' `regressions` or `doubts`, as a line for each of the worst."""
    concerned = [group for group in groups if group[kind]]
    for group in concerned[:MOST_NAMED]:
        first, *others = group[kind]
        where = f"{key[:60]} is missing" if group["value"] is None else f"{key[:60]} is {group['value'][:60]!r}"
        yield f"Where {where}: {first}" + (f" ({len(others)} more in this group.)" if others else "")
    if unnamed := concerned[MOST_NAMED:]:
        yield f"Further groups with {kind}: {len(unnamed)}."


def warnings(grouping: Grouping) -> Iterator[str]:
    key = grouping.key[:60]
    if small := sum(0 < len(group.paired.pairing.questions) < FEW_IN_A_GROUP for group in grouping.groups):
        yield f"Groups of under {FEW_IN_A_GROUP} questions, where a fall can seldom be told from noise: {small}."
    if grouping.moved:
        yield f"Rows whose {key} differs between the runs were grouped by the baseline's: {grouping.moved}."
    if new := grouping.only_in_candidate:
        named = ", ".join(repr(value[:60]) for value in new[:MOST_NAMED]) + (", ..." if new[MOST_NAMED:] else "")
        yield f"Groups that only the candidate has were not tested: {named}."


def _report(group: Group, verdicts: Verdicts, tolerance: float | None) -> dict[str, Any]:
    regressions = list(_regressions(group, verdicts, tolerance))
    doubts = [] if regressions else list(_doubts(group.paired, tolerance))
    return {
        "value": group.value or None,
        "outcome": reasons.outcome(regressions, doubts),
        "count": group.rows,
        "paired_rows": len(group.paired.pairing.questions),
        "metrics": verdicts.beside(group.paired.differences),
        "regressions": regressions,
        "doubts": doubts,
    }


def _regressions(group: Group, verdicts: Verdicts, tolerance: float | None) -> Iterator[str]:
    changes = group.paired.changes
    if not changes and group.rows >= NOT_BY_CHANCE:
        yield f"The candidate has none of its {group.rows} rows."
    faults = sum(change.fault is not None for change in changes)
    lost_whole = faults >= NOT_BY_CHANCE and all(change.fault or change.candidate.is_lost for change in changes)
    if lost_whole or verdicts.faults_differ:
        yield from reasons.lost_rows(group.paired)
    yield from reasons.clear_falls(group.paired, verdicts, tolerance)


def _doubts(paired: PairedRuns, tolerance: float | None) -> Iterator[str]:
    if paired.pairing.share < 1 - reasons.MAX_UNSHOWN:
        yield f"The candidate lacks {1 - paired.pairing.share:.0%} of its rows."
        return
    yield from reasons.lost_rows(paired)
    excused = all(each.candidate.is_right_refusal or each.candidate.is_small_talk for each in paired.changes)
    if not any(paired.differences.values()) and not excused:
        yield "None of its rows has a score on both sides."
        return
    for name in paired.metrics:
        # A few gains give a wide interval, but a group in which nothing fell is no worse than an unchanged one.
        fell = any(paired.fall(name, after - before) > 0 for before, after in filter(None, paired.scores[name]))
        yield from reasons.possible_fall(paired, name, paired.largest_fall(name) if fell else 0, tolerance)


def _damage(paired: PairedRuns) -> float:
    """The largest fall of a mean, or the share of rows that were lost or are missing if that is larger."""
    falls = [paired.fall(name, each.delta) for name, each in paired.differences.items() if each]
    faults = sum(change.fault is not None for change in paired.changes)
    gone = 1 - paired.pairing.share * (1 - faults / max(len(paired.changes), 1))
    return max([*falls, gone] if gone else falls, default=0)
