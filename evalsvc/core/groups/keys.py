"""Finds the keys that a page offers to break down by."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import QuerySet

from evalsvc.core.data.metadata import MAX_FILTER_CHARS
from evalsvc.scoring.columns import ID_COLUMNS

SAMPLES_READ = 200
MAX_KEYS = 12
# A key that has had so many values, and none twice, names rows and not groups of them.
ALL_DIFFERENT = 20


def keys_on_offer(samples: QuerySet[Any]) -> list[str]:
    """Only the first few samples are read, so the cost is the same however many there are."""
    values: defaultdict[str, Counter[object]] = defaultdict(Counter)
    for metadata in samples.values_list("metadata", flat=True)[:SAMPLES_READ]:
        for key, value in metadata.items():
            if _is_label(key) and _is_label(value) and key not in ID_COLUMNS:
                values[key][value] += 1
    grouping = [key for key, seen in values.items() if len(seen) < max(seen.total(), ALL_DIFFERENT)]
    # A key with one value stays on offer, since older samples may have another, such as an earlier release.
    grouping.sort(key=lambda key: (len(values[key]) == 1, len(values[key]), key))
    return sorted(grouping[:MAX_KEYS])


def _is_label(value: object) -> bool:
    return 0 < len(value) <= MAX_FILTER_CHARS if isinstance(value, str) else isinstance(value, int | float)
