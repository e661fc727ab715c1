"""Divides a dataset into the slices that workers claim."""

from collections import defaultdict
from collections.abc import Sequence

from evalsvc.scoring.samples import Sample

SLICE_ROWS = 20
# Without a judge, claiming and saving a slice would cost more than scoring so few.
QUICK_SLICE_ROWS = 500
# Jobs that need no model have threads of their own, which no judge can hold up.
QUICK_QUEUE = "quick_jobs"


def slice_quick_rows(count: int) -> list[list[int]]:
    return [list(range(count)[start : start + QUICK_SLICE_ROWS]) for start in range(0, count, QUICK_SLICE_ROWS)]


def slice_rows(samples: Sequence[Sample]) -> list[list[int]]:
    """Keep rows with the same question together where they fit, since they share prompts."""
    by_question = defaultdict(list)
    for row_id, sample in enumerate(samples):
        by_question[sample.user_input].append(row_id)

    slices: list[list[int]] = []
    for row_ids in by_question.values():
        for start in range(0, len(row_ids), SLICE_ROWS):
            group = row_ids[start : start + SLICE_ROWS]
            if slices and len(slices[-1]) + len(group) <= SLICE_ROWS:
                slices[-1] += group
            else:
                slices.append(group)
    return slices
