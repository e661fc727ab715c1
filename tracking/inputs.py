"""Names the inputs that a track's metrics need and its app does not send."""

from collections.abc import Collection, Iterable

from django.db.models import Q

from evalsvc.scoring.metrics import METRICS
from tracking.models import Trace, TraceState, Track

RECENT_QUERIES = 50

# An input that is missing, with the metrics that go unscored for it.
Missing = dict[str, list[str]]

# A retriever that found nothing did report. That is a fault of the app, and not of its tracing.
SENT = {
    "response": Q(response__isnull=False),
    "retrieved_contexts": Q(nothing_retrieved=True) | ~Q(retrieved_contexts=[]),
    "reference": ~Q(reference=""),
}


def missing_from_track(track: Track) -> Missing:
    """What none of the newest queries has. A track that names no metrics has asked only for what its queries allow."""
    if not track.metrics:
        return {}
    newest = track.traces.filter(state=TraceState.SCORED).order_by("-started_at", "-pk")[:RECENT_QUERIES]
    if not (pks := list(newest.values_list("pk", flat=True))):
        return {}
    recent = Trace.objects.filter(pk__in=pks)
    return _needing(track.metrics, [column for column, sent in SENT.items() if not recent.filter(sent).exists()])


def missing_from_query(track: Track, trace: Trace) -> Missing:
    return _needing(track.metrics or METRICS, [column for column in SENT if column not in trace.sample.columns])


def _needing(metrics: Collection[str], absent: Iterable[str]) -> Missing:
    needing = {column: [name for name in metrics if column in METRICS[name].inputs] for column in absent}
    return {column: names for column, names in needing.items() if names}
