from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.requests import Text, validated
from evalsvc.core.api.serializers import MetricName, PlainSerializer
from evalsvc.core.reviews.api import ReviewViewSet
from oneshot.reviews.collection import JobRows
from oneshot.reviews.ratings import import_ratings
from oneshot.selectors import job_of


class RatingsColumn(PlainSerializer):
    metric = MetricName()
    column = Text(
        max_length=200,
        trim_whitespace=False,
        help_text="It holds true or false, 1 or 0, good or bad, yes or no, or pass or fail.",
    )


class ImportedRatings(PlainSerializer):
    saved = serializers.IntegerField()
    blank = serializers.IntegerField(help_text="The rows that have no rating.")


class JobReviewViewSet(ReviewViewSet):
    def collection(self) -> JobRows:
        return JobRows(job_of(project_of(self.request), self.kwargs["eval_uid"]))

    @extend_schema(tags=["reviews"], request=RatingsColumn, responses=ImportedRatings)
    def ratings(self, request: Request, eval_uid: str) -> Response:
        """Take a column of the job's file as reviews."""
        imported = import_ratings(self.collection().job, **validated(RatingsColumn, request.data))
        return Response(ImportedRatings(imported).data)
