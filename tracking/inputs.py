"""Names the inputs that a track's metrics need, and that its app does not send."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.db.models.lookups import IsNull

from evalsvc.core.data.metadata import MetadataText
from evalsvc.scoring.columns import ANSWERABLE, META
from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.planner import plan
from tracking.models import Trace, TraceState, Track

RECENT_QUERIES = 50

# An input that is missing, with the metrics that go unscored for it.
Missing = dict[str, list[str]]

# A retriever that found nothing did report. That is a fault of the app, and not of its tracing.
SENT = {
    "response": Q(response__isnull=False),
    "retrieved_contexts": Q(nothing_retrieved=True) | ~Q(retrieved_contexts=[]),
    "reference": ~Q(reference=""),
    "retrieved_context_ids": Q(metadata__has_key="retrieved_context_ids") | Q(document_ids__isnull=False),
    **{column: Q(metadata__has_key=column) for column in ("reference_context_ids", ANSWERABLE)},
}


def missing_from_track(track: Track) -> Missing:
    """What none of the newest queries has. A track that names no metrics has asked only for what its queries allow."""
    if not track.metrics or not (recent := recent_queries(track)).exists():
        return {}
    return metrics_needing(track, [column for column in _inputs(track) if not _was_sent(recent, column)])


def missing_from_query(track: Track, trace: Trace) -> Missing:
    sample = trace.sample
    return metrics_needing(track, [column for column in _inputs(track) if not sample.has(column)])


def usual_metrics(track: Track) -> tuple[str, ...]:
    """The built-in ones that the newest queries allow, and always those of a question, its contexts and an answer."""
    recent = recent_queries(track)
    sent = [column for column in SENT if _was_sent(recent, column)]
    return plan({"user_input", "response", "retrieved_contexts", *sent}).metrics


def _inputs(track: Track) -> list[str]:
    read = {column for name in track.metrics or () for column in track.catalogue[name].inputs}
    return [*SENT, *sorted(column for column in read if column.startswith(META))]


def _was_sent(queries: QuerySet[Trace], column: str) -> bool:
    sent = SENT[column] if column in SENT else IsNull(MetadataText(column.removeprefix(META)), False)
    return queries.filter(sent).exists()


def recent_queries(track: Track) -> QuerySet[Trace]:
    newest = track.traces.filter(state=TraceState.SCORED).order_by("-started_at", "-pk")[:RECENT_QUERIES]
    return Trace.objects.filter(pk__in=list(newest.values_list("pk", flat=True)))


def metrics_needing(track: Track, absent: Iterable[str]) -> Missing:
    metrics = track.metrics or STANDARD
    needing = {column: [name for name in metrics if column in track.catalogue[name].inputs] for column in absent}
    return {column: names for column, names in needing.items() if names}
