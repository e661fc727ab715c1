"""OTLP bodies that are small to send and large once parsed: one list, full of empty members."""

from tracking.otlp.wire import JSON, media_type

# The fields that lead to each list, by their name in JSON and their number in protobuf.
SPANS = [("resourceSpans", 1), ("scopeSpans", 2), ("spans", 2)]
VALUES = [*SPANS, ("attributes", 9), ("value", 2), ("arrayValue", 5), ("values", 1)]
FLOODS = {
    "resources": SPANS[:1],
    "scopes": SPANS[:2],
    "spans": SPANS,
    "attributes": [*SPANS, ("attributes", 9)],
    "events": [*SPANS, ("events", 11)],
    "links": [*SPANS, ("links", 13)],
    "values": VALUES,
    "nested values": [*VALUES, ("kvlistValue", 6), ("values", 1)],
}
# A span needs these to be stored.
JSON_IDS = b'"traceId":"%s","spanId":"%s",' % (b"01" * 16, b"01" * 8)
PROTOBUF_IDS = b"\x0a\x10" + b"\x01" * 16 + b"\x12\x08" + b"\x01" * 8


def flood_of(name: str, content_type: str, members: int) -> bytes:
    path = FLOODS[name]
    return _in_json(path, members) if media_type(content_type) == JSON else _in_protobuf(path, members)


def _in_json(path: list[tuple[str, int]], members: int) -> bytes:
    body = (b"{}," * members)[:-1]
    for depth, (name, _) in reversed(list(enumerate(path))):
        value = b"[%s]" % body if name.endswith("s") else body
        body = b'{%s"%s":%s}' % (JSON_IDS if depth == len(SPANS) else b"", name.encode(), value)
    return body


def _in_protobuf(path: list[tuple[str, int]], members: int) -> bytes:
    body = b""
    for depth, (_, number) in reversed(list(enumerate(path))):
        field = bytes([number << 3 | 2]) + _varint(len(body)) + body
        body = (PROTOBUF_IDS if depth == len(SPANS) else b"") + (field if body else field * members)
    return body


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
