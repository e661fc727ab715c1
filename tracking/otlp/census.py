"""Counts what a body holds without building it. Two bytes make an empty span, which takes 170 once it is parsed."""

import re
from collections import Counter
from dataclasses import dataclass, field

from google.protobuf.descriptor import Descriptor
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tracking.otlp.errors import RequestError

MAX_SPANS = 100_000
MAX_FIELDS = 4_000_000
MAX_JSON_VALUES = 2_000_000
# Protobuf's own parser stops at this depth, so stored spans can always be read back.
MAX_DEPTH = 100

VARINT, FIXED_64, DELIMITED, FIXED_32 = 0, 1, 2, 5
# The lists that may each have MAX_SPANS members in all, by both of their names in JSON.
LISTS = frozenset({"resource_spans", "resourceSpans", "scope_spans", "scopeSpans", "spans"})
# The items of an array of floats, which is how embeddings come.
FLOATS = re.compile(rb"(?:\x0a\x09\x21.{8})++", re.DOTALL)
FLOAT_BYTES = 11
# All up to the next mark that begins a value. Marks inside strings are only text.
JSON_VALUE = re.compile(r'(?:[^",\[{]++|"(?:[^"\\]++|\\.?)*+"?)*+(?:[,\[{]|\Z)', re.DOTALL)


@dataclass
class Shape:
    """The fields of a message that hold further messages, by tag."""

    is_array: bool
    inner: dict[int, tuple[str, "Shape"]] = field(default_factory=dict)


def _shape(message: Descriptor, known: dict[str, Shape]) -> Shape:
    if message.full_name not in known:
        shape = known[message.full_name] = Shape(is_array=message.name == "ArrayValue")
        for each in message.fields:
            if each.message_type:
                shape.inner[each.number << 3 | DELIMITED] = each.name, _shape(each.message_type, known)
    return known[message.full_name]


_shapes: dict[str, Shape] = {}
EXPORT = _shape(ExportTraceServiceRequest.DESCRIPTOR, _shapes)
# The first byte of a tag has its top bit set if the tag is written at needless length.
MESSAGE_MARKS = bytes({tag & 0x7F | top for shape in _shapes.values() for tag in shape.inner for top in (0, 0x80)})


def is_sparse(body: bytes, *, is_json: bool) -> bool:
    """Whether too few of its bytes could begin a message for a count to be needed. This is far quicker than one."""
    return len(body) - len(body.translate(None, b",[{" if is_json else MESSAGE_MARKS)) <= MAX_SPANS


def check_members(count: int) -> None:
    if count > MAX_SPANS:
        raise RequestError(413, f"A request may hold at most {MAX_SPANS:,} spans or scopes; send smaller batches.")


def check_json(text: str) -> None:
    for count, _ in enumerate(JSON_VALUE.finditer(text)):
        if count > MAX_JSON_VALUES:
            raise RequestError(413, f"A request may hold {MAX_JSON_VALUES:,} JSON values; send smaller batches.")


def check_protobuf(body: bytes) -> None:
    """Stops at the first limit that is passed. A body that is not protobuf raises `ValueError` or `IndexError`."""
    members: Counter[str] = Counter()
    outer: list[tuple[Shape, int]] = []
    shape, at, end, fields = EXPORT, 0, len(body), 0
    while fields <= MAX_FIELDS:
        while at == end and outer:
            shape, end = outer.pop()
        if at == end:
            return
        if at > end or len(outer) > MAX_DEPTH:
            raise ValueError("a field runs past its message, or lies too deep")
        fields += 1
        if shape.is_array and (floats := FLOATS.match(body, at, end)):
            # A float takes less than half the memory of the largest fields.
            fields += (floats.end() - at) // FLOAT_BYTES // 2
            at = floats.end()
            continue
        tag, at, size = _field(body, at)
        if tag not in shape.inner:
            at += size
            continue
        outer.append((shape, end))
        (name, shape), end = shape.inner[tag], at + size
        if name in LISTS:
            members[name] += 1
            check_members(members[name])
    raise RequestError(413, f"A request may hold {MAX_FIELDS:,} protobuf fields; send smaller batches.")


def _field(body: bytes, at: int) -> tuple[int, int, int]:
    """The tag of the field at this place, and the start and size of what is left of it."""
    tag, at = _varint(body, at)
    kind = tag & 7
    if kind == DELIMITED:
        size, at = _varint(body, at)
        return tag, at, size
    if kind == VARINT:
        return tag, _varint(body, at)[1], 0
    return tag, at, 8 if kind == FIXED_64 else 4 if kind == FIXED_32 else 0


def _varint(body: bytes, at: int) -> tuple[int, int]:
    if (value := body[at]) < 0x80:
        return value, at + 1
    value = 0
    for place, byte in enumerate(body[at : at + 10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise ValueError("a number does not end")
