from django.urls import path
from rest_framework.routers import SimpleRouter

from oneshot.api import DryRunViewSet, JobViewSet, ResultViewSet
from oneshot.comparisons.api import ComparisonViewSet
from oneshot.groups import JobGroupViewSet
from oneshot.reviews.api import JobReviewViewSet
from oneshot.topics import JobTopicViewSet

router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("oneshot/jobs", JobViewSet, basename="job")
router.register("oneshot/results", ResultViewSet, basename="result")
router.register("oneshot", DryRunViewSet, basename="dry-run")
router.register("oneshot", ComparisonViewSet, basename="comparison")

urlpatterns = [
    *router.urls,
    path("oneshot/jobs/<str:eval_uid>/groups", JobGroupViewSet.as_view({"get": "groups"}), name="job-group-list"),
    path(
        "oneshot/jobs/<str:eval_uid>/ratings", JobReviewViewSet.as_view({"post": "ratings"}), name="job-ratings-import"
    ),
    path("oneshot/jobs/<str:eval_uid>/topics", JobTopicViewSet.as_view({"get": "topics"}), name="job-topic-list"),
    *JobReviewViewSet.routes("oneshot/jobs/<str:eval_uid>", "job"),
]
