"""Keeps a trace's spans in chunks, each span once. Call all of this with the trace locked."""

import sys
from collections import defaultdict
from collections.abc import Mapping

from evalsvc.core.data.bulk import insert_many
from tracking.models import SpanChunk
from tracking.otlp.chunks import SPAN_ID_BYTES, Arrival, pack

# A chunk of fewer spans than this is a scrap, and this many scraps are merged. So no span is moved twice.
SCRAP_SPANS = 32

# The span ids of each of a trace's chunks, after the chunk's own id.
ChunkIds = list[tuple[int, bytes]]


def stored_ids(trace_pks: list[int]) -> Mapping[int, ChunkIds]:
    stored: defaultdict[int, ChunkIds] = defaultdict(list)
    if trace_pks:
        for trace_pk, pk, ids in SpanChunk.objects.filter(trace__in=trace_pks).values_list("trace", "pk", "span_ids"):
            stored[trace_pk].append((pk, bytes(ids)))
    return stored


def unseen(arrivals: list[Arrival], stored: ChunkIds) -> list[Arrival]:
    # As numbers, the stored ids can be searched without a step of Python for each.
    fresh = {int.from_bytes(arrival.span_id, sys.byteorder): arrival for arrival in arrivals}
    for span_id in set(fresh).intersection(memoryview(b"".join(ids for _, ids in stored)).cast("Q")):
        del fresh[span_id]
    return list(fresh.values())


def add(arrivals_by_trace: list[tuple[int, list[Arrival]]]) -> None:
    chunks = [
        {"trace_id": trace_pk, "span_ids": b"".join(each.span_id for each in arrivals), "data": pack(arrivals)}
        for trace_pk, arrivals in arrivals_by_trace
    ]
    insert_many(SpanChunk(), chunks)


def merge_scraps(stored: Mapping[int, ChunkIds]) -> None:
    """Each request reads the ids of all its traces' chunks, so a trace sent span by span must not pile them up."""
    for chunks in stored.values():
        scraps = sorted(pk for pk, ids in chunks if len(ids) < SCRAP_SPANS * SPAN_ID_BYTES)
        if len(scraps) >= SCRAP_SPANS:
            parts = SpanChunk.objects.filter(pk__in=scraps)
            ids, data = zip(*parts.order_by("pk").values_list("span_ids", "data"), strict=True)
            # Protobuf messages that are joined read as one.
            parts.filter(pk=scraps[0]).update(span_ids=b"".join(ids), data=b"".join(data))
            parts.exclude(pk=scraps[0]).delete()
