"""One query of a track, and the export of those that the filters choose."""

from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from rest_framework.exceptions import ValidationError

from dashboard.explanation import explain
from dashboard.pages.base import PageRequest, filled_in, page
from dashboard.pages.reviews.item import reviews_of_query
from dashboard.wording import STATES, missing_inputs
from evalsvc.core.api.requests import validated
from tracking import selectors
from tracking.models import QueryStatus
from tracking.queries.export import NOTE_HEADER, export_queries
from tracking.queries.serializers import PositionQuery, read_filters
from tracking.selectors import Filters


def chosen_filters(request: PageRequest) -> Filters:
    given = QueryDict(mutable=True)
    given.update(filled_in(request))
    return read_filters(given)


@page("GET")
def query(request: PageRequest, track_uid: str, trace_id: str) -> HttpResponse:
    track = selectors.track_of(request.project, track_uid)
    trace = selectors.query_of(track, trace_id, **validated(PositionQuery, request.GET))
    context = {
        "track": track,
        "beside": selectors.queries_beside(trace),
        "states": STATES,
        "failed": trace.status == QueryStatus.ERROR,
        "missing": missing_inputs(trace.missing_inputs),
        "reviews": reviews_of_query(request, track, trace),
    }
    return render(request, "dashboard/query.html", context | explain(trace, track.catalogue))


@page("GET")
def export(request: PageRequest, track_uid: str) -> HttpResponseBase:
    file = export_queries(
        selectors.track_of(request.project, track_uid), chosen_filters(request), request.GET.get("cursor")
    )
    if int(file["Content-Length"]):
        return file
    file.file_to_stream.close()  # type: ignore[union-attr]
    raise ValidationError(f"There is nothing to export. {file[NOTE_HEADER]}")
