"""An index of queries by their metadata and scores, so that a filter need not read a whole track.

It only proposes: every query that it finds is still put to the filter itself. So a digest that collides, or a facet
whose trace waits again, costs a look and no wrong result.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import F, QuerySet

from tracking.models import QUERY_STATES, Facet, Trace

# Up to this many are quicker to sort than to find in order of time.
FEW = 2000


def refresh(traces: QuerySet[Trace]) -> None:
    """Call this in the transaction that stores their queries."""
    Facet.objects.filter(trace__in=traces).delete()
    add(traces)


def add(traces: QuerySet[Any]) -> None:
    """Model instances would cost several times as much, which counts when a migration indexes a million queries."""
    queries = traces.filter(state__in=QUERY_STATES).values_list("pk", "track", "started_at", "metadata", "scores")
    rows = [row for query in queries for row in _rows(*query)]
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO tracking_facet (trace_id, started_at, term, score) VALUES (%s, %s, %s, %s)", rows
        )


def _rows(
    pk: int, track_id: int, started_at: Any, metadata: dict[str, str], scores: dict[str, float]
) -> Iterator[tuple[int, Any, int, float | None]]:
    time = connection.ops.adapt_datetimefield_value(started_at)
    for key, value in metadata.items():
        yield pk, time, _term(track_id, key, value), None
    for metric, score in scores.items():
        yield pk, time, _term(track_id, metric), score


def of_metadata(track_id: int, key: str, value: str) -> QuerySet[Facet]:
    return Facet.objects.filter(term=_term(track_id, key, value))


def of_score(track_id: int, metric: str, below: float | None, above: float | None) -> QuerySet[Facet]:
    scored = Facet.objects.filter(term=_term(track_id, metric))
    limits = {lookup: limit for lookup, limit in (("lt", below), ("gt", above)) if limit is not None}
    if not limits:
        return scored
    by_score = scored.filter(**{f"score__{lookup}": limit for lookup, limit in limits.items()}).order_by("score")
    if not by_score[FEW:].exists():
        return Facet.objects.filter(pk__in=by_score.values("pk"))
    # The sum keeps the database from the index by score, with which it would have to sort them all.
    return scored.alias(value=F("score") + 0).filter(**{f"value__{lookup}": limit for lookup, limit in limits.items()})


def fewest(choices: Sequence[QuerySet[Facet]]) -> QuerySet[Facet]:
    """Counting stops early, since among common ones any will do."""
    return min(choices, key=lambda facets: facets[: 5 * FEW].count()) if len(choices) > 1 else choices[0]


def _term(track_id: int, *parts: str) -> int:
    """Stored, so it must not change. No stored text holds a NUL."""
    text = "\0".join([str(track_id), *parts])
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
