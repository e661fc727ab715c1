"""A comparison as the API, the command and the page show it."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from evalsvc.scoring.comparison import findings
from evalsvc.scoring.comparison.agreement import agreement
from evalsvc.scoring.comparison.changes import Change
from evalsvc.scoring.comparison.evidence import Evidence
from evalsvc.scoring.comparison.pairing import QUESTION, pair_rows
from evalsvc.scoring.comparison.runs import Run

MOST_CHANGED = 10
NO_FIGURES = {"baseline": None, "candidate": None, "delta": None, "ci95": None, "count": 0}


def compare(
    baseline: Run,
    candidate: Run,
    *,
    tolerance: float | None = None,
    metrics: Collection[str] | None = None,
    pair_by: str | None = None,
    by: str | None = None,
) -> dict[str, Any]:
    evidence = Evidence(baseline, candidate, pair_rows(baseline, candidate, pair_by or QUESTION), metrics)
    regressions = list(findings.regressions(evidence, tolerance))
    doubts = [] if regressions else list(findings.doubts(evidence, tolerance))
    return {
        "outcome": "regressed" if regressions else "inconclusive" if doubts else "holds",
        "tolerance": findings.DEFAULT_TOLERANCE if tolerance is None else tolerance,
        "regressions": regressions,
        "doubts": doubts,
        "warnings": list(findings.warnings(evidence)),
        "paired_rows": len(evidence.pairing.questions),
        "unpaired_rows": evidence.pairing.unpaired,
        "metrics": {
            name: (asdict(difference) if difference else NO_FIGURES) | {"verdict": evidence.verdicts[name]}
            for name, difference in evidence.differences.items()
        },
        "agreement": agreement(evidence),
        **_rows(evidence.changes),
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
