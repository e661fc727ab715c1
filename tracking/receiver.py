"""The OTLP/HTTP endpoint. Its replies follow OTLP, not the rest of the API."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from uuid import UUID

from django.db import Error as DatabaseError
from django.http import Http404, HttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from google.protobuf.message import Message
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.views import APIView

from evalsvc.core.api.auth import MayWrite, key_of
from evalsvc.core.api.errors import Unavailable
from evalsvc.core.api.requests import body_size
from evalsvc.core.data.db import release_connection, stored_form
from evalsvc.core.files import disk
from evalsvc.core.masking import masker_of
from tracking.ingest import ingest
from tracking.masking import mask_export
from tracking.models import Track
from tracking.otlp import wire
from tracking.otlp.chunks import Export, split
from tracking.otlp.errors import RequestError

logger = logging.getLogger(__name__)

TRACK_HEADERS = ("evalsvc-track-uid", "neurolinker-track-uid")
HEAVY_WAIT_SECONDS = 30

_heavy_request = threading.Lock()

EXPORT = {"type": "object", "properties": {"resourceSpans": {"type": "array", "items": {"type": "object"}}}}
PARTIAL_SUCCESS = {
    "type": "object",
    "properties": {"rejectedSpans": {"type": "string", "format": "int64"}, "errorMessage": {"type": "string"}},
}
RECEIPT = {"type": "object", "properties": {"partialSuccess": PARTIAL_SUCCESS}}
STATUS = {"type": "object", "properties": {"message": {"type": "string"}}, "required": ["message"]}
OUTCOMES = {
    200: "The spans are committed, but for any that `partialSuccess` counts.",
    400: "No track is named, or the body cannot be decoded.",
    401: "The key is missing, unknown or revoked.",
    403: "The key's scope is `read`, or its owner is a viewer.",
    404: "The track is unknown, another project's or disabled.",
    413: "The body is over 64 MiB, before or after decompression, or holds too many spans or values.",
    415: "The Content-Encoding is not gzip, zstd, deflate or none.",
    503: "The database does not answer, or too much is waiting. Send the batch again after `Retry-After`.",
}
REPLIES = {
    (status, kind): OpenApiResponse(body, meaning)
    for status, meaning in OUTCOMES.items()
    for kind, body in {wire.PROTOBUF: bytes, wire.JSON: RECEIPT if status == 200 else STATUS}.items()
}


class TraceReceiver(APIView):
    permission_classes = [MayWrite]
    has_own_errors = True  # Keeps the usual error replies out of the OpenAPI document.

    @extend_schema(
        tags=["tracking"],
        operation_id="ingest_traces",
        parameters=[
            OpenApiParameter(name, str, OpenApiParameter.HEADER, description="The track. One of the two is required.")
            for name in TRACK_HEADERS
        ],
        request={wire.PROTOBUF: bytes, wire.JSON: EXPORT},
        responses=REPLIES,
    )
    def post(self, request: Request) -> HttpResponse:
        """Receive an OTLP trace export, with a `full` or `ingest` key. Errors are `google.rpc.Status`."""
        reply = ExportTraceServiceResponse()
        if rejected := _receive(_track(request), request):
            reply.partial_success.rejected_spans = rejected.total()
            reply.partial_success.error_message = " ".join(
                f"{count} spans were rejected: {reason}." for reason, count in rejected.items()
            )
        return self._reply(200, reply)

    def handle_exception(self, exc: Exception) -> HttpResponse:  # type: ignore[override]
        match exc:
            case RequestError():
                return self._refusal(exc.status, str(exc))
            case Http404():
                return self._refusal(404, str(exc) or "There is no such track.")
            case APIException():
                return self._refusal(exc.status_code, str(exc.detail))
            case DatabaseError():
                logger.warning("Spans could not be committed. error=%s", type(exc).__name__)
                return self._refusal(503, disk.blame(exc) or "The spans could not be stored; send them again.")
        raise exc

    def _refusal(self, status: int, message: str) -> HttpResponse:
        response = self._reply(status, Status(message=message))
        if status == 401:
            response["WWW-Authenticate"] = "Bearer"
        if status == 503:
            response["Retry-After"] = Unavailable.wait
        return response

    def _reply(self, status: int, message: Message) -> HttpResponse:
        kind = wire.media_type(self.request.content_type)
        return HttpResponse(wire.encode(message, kind), status=status, content_type=kind)


def _track(request: Request) -> Track:
    uid = next(filter(None, map(request.headers.get, TRACK_HEADERS)), None)
    if uid is None:
        raise RequestError(400, f"Name the track in the header {' or '.join(TRACK_HEADERS)}.")
    # In SQL, because the ORM takes ten times as long to build a query as the database takes to run it.
    owned = (
        "SELECT id, uid, project_id, mask FROM tracking_track WHERE uid = %s AND project_id = %s AND deleted_at IS NULL"
    )
    with suppress(ValueError):
        for track in Track.objects.raw(owned, [stored_form(Track, "uid", UUID(uid)), key_of(request).project_id]):
            return track
    raise Http404


def _receive(track: Track, request: Request) -> Counter[str]:
    size, form = body_size(request), (request.content_type, request.headers.get("Content-Encoding", ""))
    if size > wire.MAX_BODY_BYTES:
        raise RequestError(413, wire.BODY_TOO_LARGE)
    body = None
    if size <= wire.LIGHT_BODY_BYTES:
        # Read as a stream, because `request.body` stops at Django's limit for forms.
        body = request.read()
        if (light := wire.decode_if_light(body, *form)) is not None:
            export = _prepared(track, light)
            # Each trace gets a copy of its resource, so a light body can still be heavy to store.
            with _heavy_turn() if export.size > wire.LIGHT_BODY_BYTES else nullcontext():
                return _store(track, export)
    with _heavy_turn():
        return _store(track, _prepared(track, wire.decode(body or request.read(), *form)))


def _prepared(track: Track, request: ExportTraceServiceRequest) -> Export:
    if track.mask:
        mask_export(request, masker_of(track.project, track.mask))
    return split(request)


def _store(track: Track, export: Export) -> Counter[str]:
    # Not the body's size, which may be a thousandth of this. The database's log holds the spans too.
    disk.require_room(2 * export.size)
    return ingest(track, export)


@contextmanager
def _heavy_turn() -> Iterator[None]:
    """Heavy requests are read one at a time, so that the limits on one also bound the memory of all."""
    release_connection()
    if not _heavy_request.acquire(timeout=HEAVY_WAIT_SECONDS):
        raise Unavailable("The server is busy with other large batches; send this one again.")
    try:
        yield
    finally:
        _heavy_request.release()
