"""Compares and ranks scored datasets. `docs/comparing.md` and `docs/ranking.md` give the rules.

Both read `runs`, and match their rows by `pairing`. `two_runs.compare` then takes four steps:

1. `paired_runs` measures the differences, with `row_changes` for single rows.
2. `groups` splits them by a metadata key, if one is named.
3. `significance` tells which are more than noise.
4. `reasons` and `group_reasons` give the outcome, and say why.

Where only the judges differ, `judge_agreement` adds how far they agree. `ranking.rank` builds its table from the
`standings` on each metric.
"""

from evalsvc.scoring.comparison.errors import ComparisonError
from evalsvc.scoring.comparison.groups import keys_to_group_by
from evalsvc.scoring.comparison.ranking import MAX_RUNS, labels_of, rank
from evalsvc.scoring.comparison.runs import Run, RunRow
from evalsvc.scoring.comparison.standings import Standing
from evalsvc.scoring.comparison.two_runs import compare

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
