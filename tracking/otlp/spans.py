"""Spans as plain Python values."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1 import trace_pb2

EPOCH = datetime.fromtimestamp(0, UTC)
# Both bits: the sender knows whether the parent is remote, and it is.
REMOTE_PARENT = trace_pb2.SPAN_FLAGS_CONTEXT_HAS_IS_REMOTE_MASK | trace_pb2.SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK

# Values are strings, booleans, integers, floats (perhaps not finite), None, and lists and dicts of these.
Attributes = dict[str, Any]


@dataclass(frozen=True)
class Event:
    name: str
    attributes: Attributes


@dataclass(frozen=True)
class Span:
    """Ids are in lowercase hex, and `parent_id` is empty where there is no parent."""

    span_id: str
    parent_id: str = ""
    is_root: bool = False
    name: str = ""
    start_ns: int = 0
    end_ns: int = 0
    failed: bool = False
    attributes: Attributes = field(default_factory=dict)
    dropped_attributes: int = 0
    events: tuple[Event, ...] = ()
    scope: str = ""
    resource: Attributes = field(default_factory=dict)
    status_message: str = ""


def is_root(span: trace_pb2.Span) -> bool:
    """Whether this is where the trace began, as far as its own process knows."""
    return not any(span.parent_span_id) or span.flags & REMOTE_PARENT == REMOTE_PARENT


def is_trace_id(text: str) -> bool:
    """In either case, though ids are stored in lowercase."""
    return re.fullmatch("[0-9a-fA-F]{32}", text) is not None


def span_time(nanoseconds: int) -> datetime | None:
    return EPOCH + timedelta(microseconds=nanoseconds // 1000) if nanoseconds else None


def read_spans(chunks: Iterable[bytes]) -> list[Span]:
    """Decode a trace's stored chunks, each a `TracesData` message."""
    return [span for chunk in chunks for span in _spans_of(trace_pb2.TracesData.FromString(chunk))]


def _spans_of(data: trace_pb2.TracesData) -> Iterator[Span]:
    for resource_spans in data.resource_spans:
        resource = _attributes(resource_spans.resource.attributes)
        for scope_spans in resource_spans.scope_spans:
            for span in scope_spans.spans:
                yield Span(
                    span_id=span.span_id.hex(),
                    parent_id=span.parent_span_id.hex() if any(span.parent_span_id) else "",
                    is_root=is_root(span),
                    name=span.name,
                    start_ns=span.start_time_unix_nano,
                    end_ns=span.end_time_unix_nano,
                    failed=span.status.code == trace_pb2.Status.STATUS_CODE_ERROR,
                    status_message=span.status.message,
                    attributes=_attributes(span.attributes),
                    dropped_attributes=span.dropped_attributes_count,
                    events=tuple(Event(event.name, _attributes(event.attributes)) for event in span.events),
                    scope=scope_spans.scope.name,
                    resource=resource,
                )


def _attributes(pairs: Iterable[KeyValue]) -> Attributes:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: AnyValue) -> Any:
    match kind := value.WhichOneof("value"):
        case "array_value":
            return [_value(item) for item in value.array_value.values]
        case "kvlist_value":
            return _attributes(value.kvlist_value.values)
        case "bytes_value":
            return value.bytes_value.decode(errors="replace")
        case "string_value" | "bool_value" | "int_value" | "double_value":
            return getattr(value, kind)
    return None
