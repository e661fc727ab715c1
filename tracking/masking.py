"""Masks an export in place, before it is split and stored."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from evalsvc.scoring.text import storable
from tracking.extraction.streams import streamed_text
from tracking.extraction.values import decoded
from tracking.otlp.chunks import without_vectors

if TYPE_CHECKING:
    from evalsvc.scoring.masking.masker import Masker

# In the names of events that each hold one piece of an answer.
PIECE = re.compile("token|chunk|delta|stream")


def mask_export(request: ExportTraceServiceRequest, masker: "Masker") -> None:
    # The fields of a later OTLP would be stored unread.
    request.DiscardUnknownFields()
    for resource_spans in request.resource_spans:
        _mask_attributes(resource_spans.resource.attributes, masker)
        for scope_spans in resource_spans.scope_spans:
            scope = scope_spans.scope
            scope.name, scope.version = masker.text(scope.name), masker.text(scope.version, "version")
            _mask_attributes(scope.attributes, masker)
            for span in scope_spans.spans:
                _mask_span(span, masker)


def _mask_span(span: Span, masker: "Masker") -> None:
    without_vectors(span)  # They are long, and would not be stored anyway.
    span.name = masker.text(span.name)
    if span.trace_state:
        span.trace_state = masker.text(span.trace_state)
    if span.status.message:
        span.status.message = masker.text(span.status.message)
    _mask_attributes(span.attributes, masker)
    if span.events:
        _mask_streamed_events(span.events, masker)
    for event in span.events:
        event.name = masker.text(event.name)
        _mask_attributes(event.attributes, masker)
    for link in span.links:
        link.trace_state = masker.text(link.trace_state)
        _mask_attributes(link.attributes, masker)


def _mask_attributes(attributes: Iterable[KeyValue], masker: "Masker") -> None:
    for attribute in attributes:
        key, value = attribute.key, attribute.value
        # Most are strings, and asking a value for its type takes as long as masking a short one.
        if not (text := value.string_value):
            _mask_value(value, key, masker)
        elif (masked := _masked_text(text, key, masker)) != text:
            value.string_value = masked
        if (masked := masker.text(key)) != key:
            attribute.key = masked


def _mask_value(value: AnyValue, key: str, masker: "Masker") -> None:
    match kind := value.WhichOneof("value"):
        case "string_value":
            text = value.string_value
            if (masked := _masked_text(text, key, masker)) != text:
                value.string_value = masked
        case "bytes_value":
            text = value.bytes_value.decode(errors="surrogateescape")
            value.bytes_value = _masked_text(text, key, masker).encode(errors="surrogateescape")
        case "int_value" | "double_value":
            if isinstance(number := masker.number(getattr(value, kind), key), str):
                value.string_value = number
        case "kvlist_value":
            _mask_attributes(value.kvlist_value.values, masker)
        case "array_value":
            _mask_array(value, key, masker)


def _mask_array(array: AnyValue, key: str, masker: "Masker") -> None:
    items = array.array_value.values
    may_be_pieces = _may_be_answer(key) and all(item.HasField("string_value") for item in items)
    frames = [item.string_value for item in items] if may_be_pieces else []
    for item in items:
        _mask_value(item, key, masker)
    if not may_be_pieces:
        return
    if whole := _whole_answer(frames, [item.string_value for item in items], masker):
        array.string_value = whole
    else:
        _mask_pieces(items, masker)


def _masked_text(text: str, key: str, masker: "Masker") -> str:
    masked = masker.text(text, key)
    if not _may_be_answer(key):
        return masked
    if whole := _whole_answer(text, masked, masker):
        return whole
    pieces = decoded(masked) if masked.startswith("[") else None
    if isinstance(pieces, list) and all(isinstance(piece, str) for piece in pieces):
        joined = masker.pieces(pieces)
        return masked if joined == pieces else json.dumps(joined)
    return masked


def _may_be_answer(key: str) -> bool:
    return "output" in key or "response" in key or "completion" in key


def _whole_answer(frames: str | list[str], masked_frames: str | list[str], masker: "Masker") -> str | None:
    """The masked text of a stream, to be stored in place of its frames, if those cut a value in two."""
    if not (answer := streamed_text(frames)) or (whole := masker.text(answer)) == answer:
        return None
    return None if streamed_text(masked_frames) == whole else storable(whole)


def _mask_streamed_events(events: Iterable[Span.Event], masker: "Masker") -> None:
    streams: dict[tuple[str, str], list[AnyValue]] = defaultdict(list)
    for event in events:
        if PIECE.search(event.name):
            for attribute in event.attributes:
                if attribute.value.HasField("string_value"):
                    _mask_value(attribute.value, attribute.key, masker)
                    streams[event.name, attribute.key].append(attribute.value)
    for pieces in streams.values():
        _mask_pieces(pieces, masker)


def _mask_pieces(pieces: Sequence[AnyValue], masker: "Masker") -> None:
    for piece, masked in zip(pieces, masker.pieces([piece.string_value for piece in pieces]), strict=True):
        piece.string_value = masked
