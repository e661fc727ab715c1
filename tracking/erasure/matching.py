"""Finds the traces that have some metadata. A trace that holds no settled query has it only in its spans."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import BinaryField, Func, IntegerField, Q, QuerySet, Value
from django.db.models.lookups import GreaterThan
from google.protobuf.message import DecodeError
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue

from evalsvc.core.data.db import in_batches
from evalsvc.core.masking import holds_any, stored_forms
from tracking import facets
from tracking.extraction.conventions import read_step
from tracking.extraction.metadata import metadata_of
from tracking.extraction.steps import Step
from tracking.extraction.tree import Tree
from tracking.extraction.turns import split_turns
from tracking.models import QUERY_STATES, SpanChunk, Trace, TraceState, Track
from tracking.otlp.spans import Span, read_spans

SEARCHED_AT_ONCE = 1000

Metadata = Mapping[str, str]


@dataclass(frozen=True)
class Subject:
    """Whose data is to go: for each key, every form in which its value may be stored."""

    forms: dict[str, set[str]]

    @classmethod
    def of(cls, track: Track, metadata: Metadata) -> "Subject":
        if not metadata:
            raise ValueError("No metadata at all would match every trace.")
        return cls({key: stored_forms(track.project, key, value) for key, value in metadata.items()})

    def owns(self, metadata: Metadata) -> bool:
        return all(metadata.get(key) in forms for key, forms in self.forms.items())

    def is_not(self, metadata: Metadata) -> bool:
        """A query that does not say whose it is may still be theirs."""
        return any(key in metadata and metadata[key] not in forms for key, forms in self.forms.items())


@dataclass(frozen=True)
class Matches:
    subject: Subject
    trace_ids: set[str]
    # Those whose spans show that no query in them is somebody else's, as one in a batch may be.
    unshared: set[str]


def find_matches(track: Track, metadata: Metadata) -> Matches:
    subject = Subject.of(track, metadata)
    trace_ids, unshared = set(), set()
    for pk, trace_id in _suspects(track, subject):
        spans = stored_spans(pk)
        turns = metadata_by_span(spans)
        # Telling the turns apart takes most of the time, and is needless when the spans agree.
        if not any(map(subject.owns, turns)) or any(map(subject.is_not, turns)):
            turns = _metadata_by_turn(spans)
        if any(map(subject.owns, turns)):
            trace_ids.add(trace_id)
            if not any(map(subject.is_not, turns)):
                unshared.add(trace_id)
    return Matches(subject, trace_ids | set(_stored_matches(track, subject)), unshared)


def _stored_matches(track: Track, subject: Subject) -> Iterator[str]:
    """Spans are kept for only a week. The facets are read last, so a query that is settled meanwhile is not missed."""
    conditions = [holds_any(key, forms) for key, forms in subject.forms.items()]
    unindexed = track.traces.filter(state__in=set(TraceState.values) - set(QUERY_STATES))
    yield from unindexed.filter(*conditions).values_list("trace_id", flat=True)
    key, forms = next(iter(subject.forms.items()))
    for form in forms:
        proposed = Trace.objects.filter(pk__in=facets.of_metadata(track.pk, key, form).values("trace"))
        found = proposed.filter(*conditions).values_list("track", "trace_id")
        yield from (trace_id for track_id, trace_id in found if track_id == track.pk)


def _suspects(track: Track, subject: Subject) -> Iterator[tuple[int, str]]:
    """The traces with one of the values in some attribute. The database looks for the bytes, as decoding is slow.

    Scored ones are searched too: they keep their metadata if a late span comes when the budget is spent.
    """
    encodings = {encoding for form in max(subject.forms.values(), key=_length) for encoding in _encodings(form)}
    holding = Q(*(GreaterThan(BytePosition(encoding), 0) for encoding in encodings), _connector=Q.OR)
    # A trace that has spans is due or has a date for losing them, and it goes from the first to the second.
    for with_spans in (track.traces.filter(due_at__isnull=False), track.traces.filter(spans_expire_at__isnull=False)):
        for batch in in_batches(with_spans, SEARCHED_AT_ONCE):
            chunks: QuerySet[SpanChunk] = SpanChunk.objects.filter(holding, trace__in=batch)
            yield from set(chunks.values_list("trace", "trace__trace_id"))


def _length(forms: set[str]) -> int:
    return min(map(len, forms))


def _encodings(text: str) -> list[bytes]:
    """The bytes of each attribute value that `metadata_of` reads as this text."""
    quoted = [json.dumps(text, ensure_ascii=escaped) for escaped in (True, False)]
    values = [*(AnyValue(string_value=each) for each in (text, *quoted)), AnyValue(bytes_value=text.encode())]
    with suppress(ValueError, RecursionError):
        parsed = json.loads(text)
        if type(parsed) is int:
            values.append(AnyValue(int_value=parsed))
        elif not isinstance(parsed, str):
            # A float, a flag or a list has too many spellings, so this finds every chunk.
            return [KeyValue(value=AnyValue()).SerializeToString()[:1]]
    return [KeyValue(value=value).SerializeToString() for value in values]


class BytePosition(Func):
    """Where the bytes first occur in a chunk, counting from 1, or 0."""

    template = "POSITION(%(expressions)s)"
    arg_joiner = " IN "
    output_field = IntegerField()

    def __init__(self, wanted: bytes) -> None:
        super().__init__(Value(wanted, BinaryField()), "data")

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return Func(*reversed(self.get_source_expressions()), function="INSTR").as_sql(compiler, connection)


def stored_spans(trace_pk: int) -> list[Span]:
    spans: list[Span] = []
    for chunk in SpanChunk.objects.filter(trace=trace_pk).values_list("data", flat=True):
        with suppress(DecodeError):
            spans += read_spans([bytes(chunk)])
    return spans


def metadata_by_span(spans: list[Span]) -> list[Metadata]:
    return [metadata_of([Step(span)]) for span in spans]


def _metadata_by_turn(spans: list[Span]) -> list[Metadata]:
    """As a worker would read it, but also where there is no query."""
    try:
        return [metadata_of([*turn.above, *turn.tree.steps]) for turn in split_turns(Tree(map(read_step, spans)))]
    except Exception:
        # Whatever makes a trace fail must not keep it from being erased.
        return metadata_by_span(spans)
