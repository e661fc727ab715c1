from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.requests import validated
from evalsvc.core.api.serializers import Message
from evalsvc.core.data import paging
from tracking import deletion, selectors, serializers, services
from tracking.health import health_of
from tracking.inputs import missing_from_track
from tracking.planning import skipped_on


@extend_schema(tags=["tracking"])
class TrackViewSet(ViewSet):
    lookup_field = "track_uid"
    lookup_value_converter = "str"

    @extend_schema(request=serializers.NewTrack, responses=serializers.Track)
    def create(self, request: Request) -> Response:
        """Create a track to send traces to."""
        track = services.create_track(project_of(request), **validated(serializers.NewTrack, request.data))
        return Response(serializers.Track(track).data)

    @extend_schema(parameters=[serializers.TrackQuery], responses=serializers.TrackPage)
    def list(self, request: Request) -> Response:
        """List the project's tracks, active or not, newest first."""
        query = validated(serializers.TrackQuery, request.query_params)
        tracks = selectors.tracks_of(project_of(request))
        page = paging.newest_first(tracks, "created_at", query["limit"] or tracks.count() + 1, query["cursor"])
        return Response(serializers.TrackPage(page).data)

    @extend_schema(responses=serializers.TrackDetail)
    def retrieve(self, request: Request, track_uid: str) -> Response:
        """Show a track, with the number of its traces in each state and why any are waiting."""
        track = selectors.track_of(project_of(request), track_uid)
        gaps = {"missing_inputs": missing_from_track(track), "metrics_skipped": skipped_on(track)}
        feedback = {"waiting": track.waiting_feedback.count(), "dropped": track.feedback_dropped}
        detail = {**vars(track), "health": health_of(track), "feedback": feedback, **gaps}
        return Response(serializers.TrackDetail(detail).data)

    @extend_schema(request=serializers.TrackChange, responses=serializers.Track)
    def partial_update(self, request: Request, track_uid: str) -> Response:
        """Change a track, as to disable or enable it."""
        track = selectors.track_of(project_of(request), track_uid)
        services.update_track(track, **validated(serializers.TrackChange, request.data))
        return Response(serializers.Track(selectors.track_of(project_of(request), track_uid)).data)

    @extend_schema(responses=Message)
    def destroy(self, request: Request, track_uid: str) -> Response:
        """Delete a track and all that it holds."""
        track = selectors.track_of(project_of(request), track_uid)
        deletion.delete_track(track)
        return Response({"message": f"Deleted track {track.uid}"})
