"""Splits an export by trace, into the chunks of bytes that are stored."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import attrgetter

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from tracking.otlp.errors import RequestError
from tracking.otlp.spans import is_root
from tracking.otlp.wire import MAX_BODY_BYTES

TRACE_ID_BYTES = 16
SPAN_ID_BYTES = 8
# Each trace gets its own copy of the resource, which must not multiply a request without bound.
MAX_SPLIT_BYTES = 4 * MAX_BODY_BYTES

# An event counts as at least this much of its trace's room, since even an empty one takes memory when it is read.
EVENT_BYTES = 32

# Smaller spans hold no vector worth looking for.
VECTOR_BYTES = 2048
VECTOR_NAMES = (".vector", ".embedding", ".embeddings")
# A serialised span with a vector holds one of those names, or the start of a float in an array.
VECTOR_MARKS = (b".vector", b".embedding", b"\x0a\x09\x21")

# The tags of fields 1 and 2. In each message from `TracesData` down to the spans, 2 is the list and 1 what it shares.
FIRST, SECOND = b"\x0a", b"\x12"


@dataclass(frozen=True, eq=False)
class Heading:
    """A resource or a scope, serialised. Two that read alike are still two."""

    data: bytes


@dataclass(slots=True)
class Arrival:
    """A span and where it stood. `size` includes the resource and scope if it is its trace's first span in them."""

    span_id: bytes
    start_ns: int
    is_root: bool
    data: bytes
    resource: Heading
    scope: Heading
    size: int


@dataclass
class Export:
    traces: defaultdict[str, list[Arrival]] = field(default_factory=lambda: defaultdict(list))
    spans_without_ids: int = 0

    @property
    def size(self) -> int:
        return sum(arrival.size for trace in self.traces.values() for arrival in trace)

    def add(self, span: Span, resource: Heading, scope: Heading) -> None:
        trace_id, span_id = span.trace_id, span.span_id
        if not (_is_id(trace_id, TRACE_ID_BYTES) and _is_id(span_id, SPAN_ID_BYTES)):
            self.spans_without_ids += 1
            return
        trace = self.traces[trace_id.hex()]
        data = without_vectors(span)
        size = max(len(data), EVENT_BYTES * len(span.events))
        if not trace or trace[-1].scope is not scope:
            size += len(scope.data) + (0 if trace and trace[-1].resource is resource else len(resource.data))
        trace.append(Arrival(span_id, span.start_time_unix_nano, is_root(span), data, resource, scope, size))


def split(request: ExportTraceServiceRequest) -> Export:
    export = Export()
    for resource_spans in request.resource_spans:
        resource = Heading(resource_spans.resource.SerializeToString())
        for scope_spans in resource_spans.scope_spans:
            scope = Heading(scope_spans.scope.SerializeToString())
            for span in scope_spans.spans:
                export.add(span, resource, scope)
    if export.size > MAX_SPLIT_BYTES:
        raise RequestError(413, "The resource's attributes are too large for this many traces; send smaller batches.")
    return export


def pack(arrivals: Iterable[Arrival]) -> bytes:
    """A `TracesData` message. It is framed here, because protobuf would copy and serialise every span again."""
    return b"".join(
        _field(FIRST, _listing(resource, _scopes(own))) for resource, own in groupby(arrivals, attrgetter("resource"))
    )


def _scopes(arrivals: Iterable[Arrival]) -> list[bytes]:
    return [_listing(scope, [each.data for each in own]) for scope, own in groupby(arrivals, attrgetter("scope"))]


def _listing(heading: Heading, members: list[bytes]) -> bytes:
    return b"".join([_field(FIRST, heading.data), *[_field(SECOND, member) for member in members]])


def _field(tag: bytes, content: bytes) -> bytes:
    start, size = bytearray(tag), len(content)
    while size >= 0x80:
        start.append(size & 0x7F | 0x80)
        size >>= 7
    start.append(size)
    return bytes(start) + content


def _is_id(value: bytes, length: int) -> bool:
    return len(value) == length and any(value)


def without_vectors(span: Span) -> bytes:
    """Remove the span's embeddings, which are bulky and never read, and serialise the rest."""
    data = span.SerializeToString()
    if len(data) < VECTOR_BYTES or not any(mark in data for mark in VECTOR_MARKS):
        return data
    for attributes in chain([span.attributes], (event.attributes for event in span.events)):
        for index in reversed([index for index, attribute in enumerate(attributes) if _is_vector(attribute)]):
            del attributes[index]
    return span.SerializeToString()


def _is_vector(attribute: KeyValue) -> bool:
    value = attribute.value
    floats = value.HasField("array_value") and any(
        item.HasField("double_value") for item in value.array_value.values[:1]
    )
    return (floats or attribute.key.endswith(VECTOR_NAMES)) and attribute.ByteSize() >= VECTOR_BYTES
