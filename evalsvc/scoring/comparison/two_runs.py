"""Compares two runs, as the API, the command and the page show it."""

from collections.abc import Collection
from typing import Any

from evalsvc.scoring.comparison import group_reasons, reasons
from evalsvc.scoring.comparison.groups import split
from evalsvc.scoring.comparison.judge_agreement import agreement
from evalsvc.scoring.comparison.paired_runs import PairedRuns
from evalsvc.scoring.comparison.pairing import QUESTION, pair_rows
from evalsvc.scoring.comparison.row_changes import Change
from evalsvc.scoring.comparison.runs import Run
from evalsvc.scoring.comparison.significance import reach_verdicts

MOST_CHANGED = 10


def compare(
    baseline: Run,
    candidate: Run,
    *,
    tolerance: float | None = None,
    metrics: Collection[str] | None = None,
    pair_by: str | None = None,
    by: str | None = None,
) -> dict[str, Any]:
    paired = PairedRuns(baseline, candidate, pair_rows(baseline, candidate, pair_by or QUESTION), metrics)
    grouping = split(paired, by) if by else None
    verdicts, of_groups = reach_verdicts(paired, [group.paired for group in grouping.groups] if grouping else [])
    regressions = list(reasons.regressions(paired, verdicts, tolerance))
    doubts = list(reasons.doubts(paired, tolerance)) if not regressions else []
    warnings = list(reasons.warnings(paired, verdicts))
    by_group: dict[str, Any] = {}
    if grouping:
        groups = group_reasons.reports(grouping.groups, of_groups, tolerance)
        regressions += group_reasons.summed_up(grouping.key, groups, "regressions")
        doubts += group_reasons.summed_up(grouping.key, groups, "doubts")
        warnings += group_reasons.warnings(grouping)
        by_group = {"by": by, "groups": groups}
    return {
        "outcome": reasons.outcome(regressions, doubts),
        "tolerance": reasons.DEFAULT_TOLERANCE if tolerance is None else tolerance,
        "regressions": regressions,
        "doubts": [] if regressions else doubts,
        "warnings": warnings,
        "paired_rows": len(paired.pairing.questions),
        "unpaired_rows": paired.pairing.unpaired,
        "metrics": verdicts.beside(paired.differences),
        "agreement": agreement(paired),
        **_rows(paired.changes),
        **by_group,
    }


def _rows(changes: list[Change]) -> dict[str, list[dict[str, Any]]]:
    losses = sorted((change for change in changes if change.is_loss), key=lambda change: change.worth)
    gains = sorted((change for change in changes if change.worth > 0), key=lambda change: -change.worth)
    moved = [change for change in changes if change.deltas]
    moved.sort(key=lambda change: -sum(map(abs, change.deltas.values())))
    return {
        "lost_scores": [_lost_score(change) for change in changes if change.lost],
        "losses": [change.report() for change in losses],
        "gains": [change.report() for change in gains],
        "most_changed": [change.report() for change in moved[:MOST_CHANGED]],
    }


def _lost_score(change: Change) -> dict[str, Any]:
    ids = {"baseline_row_id": change.baseline.row_id, "candidate_row_id": change.candidate.row_id}
    return ids | {"reason": change.reason, "metrics": change.lost}
