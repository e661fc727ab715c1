"""A track's queries by a key of their metadata."""

from typing import Any

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.requests import validated
from evalsvc.core.groups.breakdown import break_down
from evalsvc.core.groups.keys import keys_on_offer
from evalsvc.core.groups.serializers import Breakdown, GroupQuery
from evalsvc.scoring.metrics.metric import Metric
from tracking import facets
from tracking.models import Trace, Track
from tracking.queries.api import FILTERS
from tracking.queries.serializers import read_filters
from tracking.selectors import Filters, filtered_traces, matching_ids, track_of


def groups_of(track: Track, filters: Filters, by: str) -> dict[str, Any]:
    queries = Trace.objects.filter(pk__in=matching_ids(track, filters))
    return break_down(queries, by, scored_metrics(track), only=current_scores(track))


def scored_metrics(track: Track) -> dict[str, Metric]:
    """Most metrics have no score in a track, and looking for each in every query would take most of the time."""
    return {name: metric for name, metric in track.catalogue.items() if _has_scores(track, name)}


def current_scores(track: Track) -> dict[str, Q]:
    """Scores by an earlier rule would put the change of rule down to a release."""
    return {name: Q(started_at__gte=own.redefined_at) for name, own in track.own_metrics.items() if own.redefined_at}


def _has_scores(track: Track, metric: str) -> bool:
    return facets.of_score(track.pk, metric, below=None, above=None).exists()


def group_keys(track: Track) -> list[str]:
    """Those of the newest scored queries, which an index finds whatever the track's size."""
    return keys_on_offer(filtered_traces(track, Filters()).order_by("-started_at", "-id"))


@extend_schema(tags=["tracking"])
class TrackGroupViewSet(ViewSet):
    @extend_schema(parameters=[GroupQuery, *FILTERS], responses=Breakdown)
    def groups(self, request: Request, track_uid: str) -> Response:
        """Break the queries that match the filters down by a key of their metadata."""
        track = track_of(project_of(request), track_uid)
        groups = groups_of(track, read_filters(request.query_params), **validated(GroupQuery, request.query_params))
        return Response(Breakdown(groups).data)
