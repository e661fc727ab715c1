from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.requests import validated
from evalsvc.core.api.serializers import PlainSerializer
from evalsvc.core.reviews.api import ReviewViewSet
from tracking.reviews.collection import TrackQueries
from tracking.selectors import track_of


class TimeRange(PlainSerializer):
    since = serializers.DateTimeField(default=None, help_text="Queries that started at this time or later.")
    until = serializers.DateTimeField(default=None, help_text="And before this. It keeps new ones out of the queue.")


@extend_schema(parameters=[TimeRange])
class TrackReviewViewSet(ReviewViewSet):
    def collection(self) -> TrackQueries:
        track = track_of(project_of(self.request), self.kwargs["track_uid"])
        return TrackQueries(track, **validated(TimeRange, self.request.query_params))
