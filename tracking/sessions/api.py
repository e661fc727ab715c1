from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.serializers import PlainSerializer
from tracking.queries.serializers import QueryRow
from tracking.selectors import track_of
from tracking.sessions.selectors import MAX_TURNS, session_of


class Session(PlainSerializer):
    track_uid = serializers.UUIDField(source="track.uid")
    session_id = serializers.CharField()
    queries = QueryRow(many=True, help_text=f"The first {MAX_TURNS}, oldest first.")
    left_out = serializers.IntegerField(
        help_text="How many came after those. The list of queries has them all, with `meta.session.id`."
    )


@extend_schema(tags=["tracking"])
class SessionViewSet(ViewSet):
    @extend_schema(responses=Session)
    def retrieve(self, request: Request, track_uid: str, session_id: str) -> Response:
        """Show the queries that have this `session.id`, scored or not, oldest first."""
        return Response(Session(session_of(track_of(project_of(request), track_uid), session_id)).data)
