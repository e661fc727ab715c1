"""A track's queries as a dataset."""

import tempfile
from collections.abc import Iterator
from itertools import chain
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import FileResponse
from pydantic_core import to_json

from evalsvc.core.data import paging
from evalsvc.core.data.db import in_batches
from evalsvc.core.files.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from evalsvc.core.reviews.selectors import as_columns
from evalsvc.scoring.columns import COLUMNS
from evalsvc.scoring.conversation import HISTORY
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from tracking.feedback.selectors import attach_comments
from tracking.models import Trace, Track
from tracking.selectors import Filters, filtered_traces, matching_ids

CURSOR_HEADER = "Next-Cursor"
LEFT_OUT_HEADER = "Left-Out"
NOTE_HEADER = "Export-Note"
JSONL = "application/x-ndjson"
QUERIES_AT_ONCE = 50


def export_queries(track: Track, filters: Filters, cursor: str | None) -> FileResponse:
    """Written to disk first, because the headers that describe the rows have to go out before them."""
    matching = paging.after_cursor(filtered_traces(track, filters), "started_at", cursor)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    headers, last, too_large = {}, None, 0
    batches = in_batches(matching.exclude(response=None)[: MAX_ROWS + 1], QUERIES_AT_ONCE)
    answered = chain.from_iterable(_with_reviews(track, batch) for batch in batches)
    for count, (trace, reviews) in enumerate(answered):
        line = _line(trace, reviews)
        if last and (count == MAX_ROWS or file.tell() + len(line) > MAX_BYTES):
            headers[CURSOR_HEADER] = paging.cursor_after(last, "started_at")
            break
        file.write(line)
        too_large += not line
        last = trace
    unanswered = _unanswered(matching, down_to=last if CURSOR_HEADER in headers else None)
    headers[LEFT_OUT_HEADER] = str(unanswered + too_large)
    if unanswered or too_large or not file.tell():
        headers[NOTE_HEADER] = _note(unanswered, too_large)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename="queries.jsonl", content_type=JSONL, headers=headers)


def _with_reviews(track: Track, batch: QuerySet[Trace]) -> Iterator[tuple[Trace, dict[str, Any]]]:
    traces = list(batch.defer("sources").order_by("-started_at", "-pk"))
    attach_comments(track, traces)
    reviews = as_columns(track.uid, {trace.pk: trace.sample_digest for trace in traces})
    return ((trace, reviews[trace.pk]) for trace in traces)


def preview(track: Track, filters: Filters) -> dict[str, Any]:
    """What a page says before the download. It reads no further than one file could reach."""
    newest = Trace.objects.filter(pk__in=matching_ids(track, filters)[:MAX_ROWS])
    count, unanswered = newest.aggregate(all=Count("pk"), unanswered=Count("pk", filter=Q(response=None))).values()
    capped = count == MAX_ROWS
    return {"count": count, "unanswered": unanswered, "capped": capped, "possible": unanswered < count or capped}


def _unanswered(matching: QuerySet[Trace], down_to: Trace | None) -> int:
    """Older ones are left for the next file to count."""
    if down_to:
        matching = matching.filter(started_at__gte=down_to.started_at)
        matching = matching.exclude(started_at=down_to.started_at, pk__lt=down_to.pk)
    return matching.filter(response=None).count()


def _note(unanswered: int, too_large: int) -> str:
    reasons = {"with no answer to score": unanswered, "too large for any upload": too_large}
    left_out = " and ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
    return f"Queries left out: {left_out}." if left_out else "No query matches."


def _line(trace: Trace, reviews: dict[str, Any]) -> bytes:
    """Nothing, for a query that no upload could hold even alone."""
    row = _row(trace, reviews)
    line = to_json(row) + b"\n"
    return line if len(line) <= MAX_BYTES and len(row) <= MAX_COLUMNS else b""


def _row(trace: Trace, reviews: dict[str, Any]) -> dict[str, Any]:
    sample = trace.sample
    row = {column: getattr(sample, column) for column in COLUMNS}
    if not (trace.retrieved_contexts or trace.nothing_retrieved):
        # In a dataset, an empty list would say that nothing was retrieved.
        row["retrieved_contexts"] = None
    if trace.history:
        row[HISTORY] = trace.history
    if trace.standalone_question is not None:
        row["standalone_question"] = trace.standalone_question
    row |= {"trace_id": trace.trace_id, "started_at": trace.started_at, **reviews}
    if USER_FEEDBACK in trace.scores:
        row[USER_FEEDBACK] = bool(trace.scores[USER_FEEDBACK])
    if hasattr(trace, "user_comment"):
        row["user_comment"] = trace.user_comment
    if trace.position:
        row["position_in_trace"] = trace.position
    labels = trace.typed_metadata
    if trace.history:
        # There it stands in the place of any label of that name.
        del labels[HISTORY]
        labels = trace.metadata | labels
    for key, value in labels.items():
        column = key
        # An upload matches its own columns whatever their case and outer spaces.
        while column in row or column.strip().lower() in (*COLUMNS, HISTORY):
            column = f"metadata.{column}"
        row[column] = value
    return row
