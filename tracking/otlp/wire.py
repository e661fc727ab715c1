"""OTLP/HTTP bodies, in protobuf and in JSON."""

import base64
import json
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from evalsvc.scoring.text import storable
from tracking.otlp import census
from tracking.otlp.census import MAX_DEPTH
from tracking.otlp.compression import inflate
from tracking.otlp.errors import RequestError

PROTOBUF = "application/x-protobuf"
JSON = "application/json"

MAX_BODY_BYTES = 64 * 1024 * 1024
BODY_TOO_LARGE = "The body may be at most 64 MiB, also after decompression; send smaller batches."
LIGHT_BODY_BYTES = 4 * 1024 * 1024

ID_FIELDS = frozenset({"traceId", "spanId", "parentSpanId", "trace_id", "span_id", "parent_span_id"})


def media_type(content_type: str) -> str:
    return JSON if content_type.partition(";")[0].strip().lower() == JSON else PROTOBUF


def decode(body: bytes, content_type: str, content_encoding: str) -> ExportTraceServiceRequest:
    body = inflate(body, content_encoding, MAX_BODY_BYTES)
    if len(body) > MAX_BODY_BYTES:
        raise RequestError(413, BODY_TOO_LARGE)
    return _parse(body, media_type(content_type), count_first=True)


def decode_if_light(body: bytes, content_type: str, content_encoding: str) -> ExportTraceServiceRequest | None:
    """Gives None for a body that might take much memory. An exporter's usual batch is light."""
    body, kind = inflate(body, content_encoding, LIGHT_BODY_BYTES), media_type(content_type)
    if len(body) > LIGHT_BODY_BYTES or not census.is_sparse(body, is_json=kind == JSON):
        return None
    return _parse(body, kind, count_first=False)


def encode(message: Message, content_type: str) -> bytes:
    if media_type(content_type) == JSON:
        return json_format.MessageToJson(message, indent=None).encode()
    return message.SerializeToString()


def _parse(body: bytes, kind: str, *, count_first: bool) -> ExportTraceServiceRequest:
    try:
        if kind == JSON:
            return _from_document(_load_json(body, count_first=count_first))
        if count_first:
            census.check_protobuf(body)
        return ExportTraceServiceRequest.FromString(body)
    except RequestError:
        raise
    except Exception as error:  # On a stray value, protobuf's JSON parser can raise almost anything.
        message = f"The body is not an OTLP trace export in {kind}, nested at most {MAX_DEPTH} deep: {error!s:.200}"
        raise RequestError(400, storable(message)) from None


def _load_json(body: bytes, *, count_first: bool) -> object:
    text = body.decode(json.detect_encoding(body), "surrogatepass")
    if count_first:
        census.check_json(text)
    return json.loads(text or "{}", object_hook=partial(_as_protobuf_json, Counter()))


def _from_document(document: object) -> ExportTraceServiceRequest:
    if not isinstance(document, dict):
        raise ValueError("it is not an object")
    return json_format.ParseDict(
        document, ExportTraceServiceRequest(), ignore_unknown_fields=True, max_recursion_depth=MAX_DEPTH
    )


def _as_protobuf_json(members: Counter[str], fields: dict[str, Any]) -> dict[str, Any]:
    """OTLP writes ids in hex where protobuf expects base64, and JavaScript can cut a surrogate pair in two."""
    for name, value in fields.items():
        if isinstance(value, str):
            fields[name] = storable(value)
            if name in ID_FIELDS:
                with suppress(ValueError):
                    fields[name] = base64.b64encode(bytes.fromhex(value)).decode()
        elif name in census.LISTS and isinstance(value, list):
            members[name] += len(value)
            census.check_members(members[name])
    return fields
