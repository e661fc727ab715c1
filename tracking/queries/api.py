from typing import Any

from django.http import FileResponse, HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic_core import to_json
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.filters import META_FILTERS
from evalsvc.core.api.requests import validated
from evalsvc.core.api.serializers import PageQuery
from tracking import selectors
from tracking.erasure.api import ErasedTrace
from tracking.erasure.services import erase_trace
from tracking.queries import serializers
from tracking.queries.export import CURSOR_HEADER, JSONL, LEFT_OUT_HEADER, NOTE_HEADER, export_queries
from tracking.stats import buckets

FILTERS: list[Any] = [serializers.FilterQuery, META_FILTERS]
EXPORT_HEADERS = [
    OpenApiParameter(name, kind, OpenApiParameter.HEADER, response=[200], description=description)
    for name, kind, description in (
        (CURSOR_HEADER, str, "Sent if more queries remain."),
        (LEFT_OUT_HEADER, int, "How many matching queries this file passes over."),
        (NOTE_HEADER, str, "Why, or why the file is empty. Its wording may change."),
    )
]


@extend_schema(tags=["tracking"])
class QueryViewSet(ViewSet):
    @extend_schema(parameters=[PageQuery, *FILTERS], responses=serializers.QueryPage)
    def list(self, request: Request, track_uid: str) -> Response:
        """List a track's queries, newest first."""
        track = selectors.track_of(project_of(request), track_uid)
        filters = serializers.read_filters(request.query_params)
        page = selectors.page_of_queries(track, filters, **validated(PageQuery, request.query_params))
        return Response(serializers.QueryPage({"track_uid": track.uid, **vars(page)}).data)

    @extend_schema(parameters=[serializers.PositionQuery], responses=serializers.QueryDetail)
    def retrieve(self, request: Request, track_uid: str, trace_id: str) -> Response:
        """Show one query. For a trace that is not scored, the 404 gives its state."""
        track = selectors.track_of(project_of(request), track_uid)
        query = selectors.query_of(track, trace_id, **validated(serializers.PositionQuery, request.query_params))
        return Response(serializers.QueryDetail(query).data)

    @extend_schema(responses=ErasedTrace)
    def destroy(self, request: Request, track_uid: str, trace_id: str) -> Response:
        """Erase a trace with all of its queries, whatever its state. Its spans are refused from then on."""
        erase_trace(selectors.track_of(project_of(request), track_uid), trace_id)
        return Response({"message": f"Erased trace {trace_id.lower()}", "erased": 1})

    @extend_schema(parameters=[serializers.BucketQuery, *FILTERS], responses=serializers.Stats)
    def stats(self, request: Request, track_uid: str) -> HttpResponse:
        """Volume, errors, diagnoses, latency, tokens and scores by UTC hour or day, oldest first."""
        track = selectors.track_of(project_of(request), track_uid)
        bucket = validated(serializers.BucketQuery, request.query_params)["bucket"]
        found = buckets(track, serializers.read_filters(request.query_params), bucket)
        # Clients divide by `count`, which has never been 0.
        reply = {"track_uid": track.uid, "buckets": [each for each in found if each["count"]]}
        # A month of hours is mostly floats, which the usual renderer takes a quarter of the request to write.
        return HttpResponse(to_json(reply), content_type="application/json")

    @extend_schema(parameters=[serializers.ExportQuery, *FILTERS, *EXPORT_HEADERS], responses={(200, JSONL): bytes})
    def export(self, request: Request, track_uid: str) -> FileResponse:
        """The newest queries that have an answer, as a dataset. If more remain, `Next-Cursor` leads to them."""
        track = selectors.track_of(project_of(request), track_uid)
        cursor = validated(serializers.ExportQuery, request.query_params)["cursor"]
        return export_queries(track, serializers.read_filters(request.query_params), cursor)
