from django.urls import path
from rest_framework.routers import SimpleRouter

from tracking.alerts.api import AlertViewSet
from tracking.api import TrackViewSet
from tracking.erasure.api import ErasureViewSet
from tracking.feedback.api import FeedbackViewSet
from tracking.groups import TrackGroupViewSet
from tracking.queries.api import QueryViewSet
from tracking.receiver import TraceReceiver
from tracking.reviews.api import TrackReviewViewSet
from tracking.sessions.api import SessionViewSet
from tracking.topics import TrackTopicViewSet

router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("tracks", TrackViewSet, basename="track")
router.register("tracks/<str:track_uid>/alerts", AlertViewSet, basename="alert")

urlpatterns = [
    path("ingest/v1/traces", TraceReceiver.as_view(), name="ingest"),
    *router.urls,
    path("tracks/<str:track_uid>/queries", QueryViewSet.as_view({"get": "list"}), name="query-list"),
    path(
        "tracks/<str:track_uid>/queries/<str:trace_id>",
        QueryViewSet.as_view({"get": "retrieve", "delete": "destroy"}),
        name="query-detail",
    ),
    path("tracks/<str:track_uid>/stats", QueryViewSet.as_view({"get": "stats"}), name="stats"),
    path("tracks/<str:track_uid>/export", QueryViewSet.as_view({"get": "export"}), name="export"),
    path("tracks/<str:track_uid>/groups", TrackGroupViewSet.as_view({"get": "groups"}), name="track-group-list"),
    path("tracks/<str:track_uid>/feedback", FeedbackViewSet.as_view({"post": "create"}), name="feedback"),
    path(
        "tracks/<str:track_uid>/sessions/<path:session_id>",
        SessionViewSet.as_view({"get": "retrieve"}),
        name="session-detail",
    ),
    path("tracks/<str:track_uid>/erase", ErasureViewSet.as_view({"post": "erase"}), name="erase"),
    path("tracks/<str:track_uid>/topics", TrackTopicViewSet.as_view({"get": "topics"}), name="track-topic-list"),
    *TrackReviewViewSet.routes("tracks/<str:track_uid>", "track"),
]
