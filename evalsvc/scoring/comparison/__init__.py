"""Compares and ranks scored datasets. `docs/decisions.md` gives the rules."""

from evalsvc.scoring.comparison.errors import ComparisonError
from evalsvc.scoring.comparison.groups import keys_to_group_by
from evalsvc.scoring.comparison.ranking import MAX_RUNS, labels_of, rank
from evalsvc.scoring.comparison.report import compare
from evalsvc.scoring.comparison.runs import Run, RunRow
from evalsvc.scoring.comparison.standings import Standing

__all__ = [
    "MAX_RUNS",
    "ComparisonError",
    "Run",
    "RunRow",
    "Standing",
    "compare",
    "keys_to_group_by",
    "labels_of",
    "rank",
]
