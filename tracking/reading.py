"""Reads a trace's spans into the values that its records will hold. Nothing is stored here."""

import logging
from dataclasses import dataclass, field
from typing import Any

from evalsvc.scoring.config import sample_digest
from tracking.extraction.extract import extract
from tracking.extraction.query import NotAQueryError, Query
from tracking.models import QueryStatus, SpanChunk, Trace, TraceState, Track
from tracking.otlp.spans import read_spans, span_time

logger = logging.getLogger(__name__)

QUERY_FIELDS = (
    *("user_input", "response", "retrieved_contexts", "nothing_retrieved", "reference", "sample_digest"),
    *("metadata", "sources", "started_at", "latency_ms", "status", "error", "telemetry_loss", "model", "tokens"),
    *("document_ids", "history"),
)


@dataclass(frozen=True)
class Reading:
    """What is at one position of a trace: a query that waits for its scores, or the reason for none."""

    state: TraceState
    reason: str = ""
    # The values of `QUERY_FIELDS`, if there is a query.
    query: dict[str, Any] = field(default_factory=dict)


def read_trace(track: Track, trace: Trace) -> list[Reading]:
    """At least one."""
    chunks = list(SpanChunk.objects.filter(trace=trace).values_list("data", flat=True))
    try:
        found = extract(read_spans(map(bytes, chunks)), track.contexts_from_prompt)
    except Exception as error:
        logger.exception("The spans could not be read. trace=%s", trace.trace_id)
        return [Reading(TraceState.FAILED, f"The spans could not be read ({type(error).__name__}).")]
    return [_reading(each, trace) for each in found]


def _reading(found: Query | NotAQueryError, trace: Trace) -> Reading:
    if isinstance(found, NotAQueryError):
        return Reading(TraceState.NOT_A_QUERY, str(found))
    record = Trace(
        metadata=found.metadata,
        sources=found.sources,
        started_at=span_time(found.start_ns) or trace.started_at,
        latency_ms=found.latency_ms,
        status=QueryStatus.ERROR if found.failed else QueryStatus.OK,
        error=found.error,
        telemetry_loss=found.loss,
        model=found.model or "",
        tokens=found.tokens,
        document_ids=found.document_ids,
        history=found.history,
    )
    record.sample = found.sample
    # Read back, since the ids and the history are not in the sample yet. One that is borrowed later is no part of it.
    record.sample_digest = sample_digest(record.sample)
    return Reading(TraceState.WAITING, query={name: getattr(record, name) for name in QUERY_FIELDS})
