"""Where two judges differ on the same answers."""

from statistics import fmean
from typing import Any

from evalsvc.scoring.columns import COLUMNS, id_columns
from evalsvc.scoring.comparison.paired_runs import PairedRuns
from evalsvc.scoring.comparison.pairing import value_of
from evalsvc.scoring.comparison.row_changes import Change
from evalsvc.scoring.conversation import HISTORY
from evalsvc.scoring.diagnosis import Diagnosis


def agreement(paired: PairedRuns) -> dict[str, Any] | None:
    """None unless the judges are all that differs between the runs."""
    baseline, candidate, pairs = paired.baseline, paired.candidate, paired.changes
    # A diagnosis rests on the metrics that were asked for.
    if baseline.has_the_judge_of(candidate) or baseline.metrics != candidate.metrics or paired.redefined:
        return None
    if not pairs or paired.pairing.share < 1 or not all(map(_has_the_same_inputs, pairs)):
        return None
    # Two judges that both cannot tell have not agreed on anything.
    diagnosed = [pair for pair in pairs if Diagnosis.UNKNOWN not in (pair.baseline.diagnosis, pair.candidate.diagnosis)]
    differing = [pair for pair in diagnosed if pair.baseline.diagnosis != pair.candidate.diagnosis]
    differing.sort(key=lambda pair: -sum(map(abs, pair.deltas.values())))
    gaps = {name: [abs(pair.deltas.get(name, 0)) for pair in pairs if pair.has_both(name)] for name in paired.metrics}
    return {
        "same_diagnosis": len(diagnosed) - len(differing),
        "undiagnosed": len(pairs) - len(diagnosed),
        "disagreements": list(map(_disagreement, differing)),
        "mean_gaps": {name: round(fmean(each), 6) for name, each in gaps.items() if each},
    }


def _has_the_same_inputs(pair: Change) -> bool:
    same_text = all(getattr(pair.baseline, column) == getattr(pair.candidate, column) for column in COLUMNS)
    same_ids = id_columns(pair.baseline.metadata) == id_columns(pair.candidate.metadata)
    same_history = value_of(pair.baseline, HISTORY) == value_of(pair.candidate, HISTORY)
    return same_text and same_ids and same_history and pair.baseline.answerable == pair.candidate.answerable


def _disagreement(pair: Change) -> dict[str, Any]:
    return {
        "user_input": pair.baseline.user_input,
        "baseline_row_id": pair.baseline.row_id,
        "candidate_row_id": pair.candidate.row_id,
        "baseline": pair.baseline.diagnosis,
        "candidate": pair.candidate.diagnosis,
    }
