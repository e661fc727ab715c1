from typing import Any, cast

from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import key_of
from evalsvc.core.api.requests import validated
from evalsvc.core.api.serializers import Message
from evalsvc.core.data import paging
from evalsvc.core.data.selectors import one_or_404
from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.models import User
from evalsvc.core.reviews import selectors, serializers, services
from evalsvc.core.reviews.agreement import agreement
from evalsvc.core.reviews.collection import Collection
from evalsvc.core.reviews.progress import Progress


@extend_schema(tags=["reviews"])
class ReviewViewSet(ViewSet):
    """The routes that jobs and tracks share."""

    def collection(self) -> Collection:
        """The one that the request names."""
        raise NotImplementedError

    @classmethod
    def routes(cls, base: str, name: str) -> list[URLPattern]:
        return [
            path(f"{base}/review-queue", cls.as_view({"get": "queue"}), name=f"{name}-review-queue"),
            path(f"{base}/reviews", cls.as_view({"get": "list", "post": "create"}), name=f"{name}-review-list"),
            path(f"{base}/reviews/<str:review_uid>", cls.as_view({"delete": "destroy"}), name=f"{name}-review-detail"),
            path(f"{base}/agreement", cls.as_view({"get": "agreement"}), name=f"{name}-review-agreement"),
        ]

    @extend_schema(parameters=[serializers.QueueQuery], responses=serializers.ReviewQueue)
    def queue(self, request: Request, **_: Any) -> Response:
        """The next ones to review, in a random order that is fixed."""
        collection, query = self.collection(), validated(serializers.QueueQuery, request.query_params)
        progress = Progress(collection, query["metric"])
        keys = progress.unreviewed(query["limit"])
        items, records = collection.items(keys), collection.records(keys)
        found = [{**vars(records[key]), **items[key].address} for key in keys if key in items and key in records]
        reply = {"items": found, "reviewed": len(progress.reviews), "total": collection.size}
        return Response(serializers.ReviewQueue(reply).data)

    @extend_schema(request=serializers.NewReviews, responses=serializers.Saved)
    def create(self, request: Request, **_: Any) -> Response:
        """Save reviews by the key's owner, all or none. Each replaces their earlier one."""
        collection, reviews = self.collection(), validated(serializers.NewReviews, request.data)["reviews"]
        services.save_addressed(collection, services.Reviewer.of(cast(User, key_of(request).owner)), reviews)
        return Response({"saved": len(reviews)})

    @extend_schema(parameters=[serializers.ReviewQuery], responses=serializers.ReviewPage)
    def list(self, request: Request, **_: Any) -> Response:
        """List the reviews, newest first."""
        collection, query = self.collection(), validated(serializers.ReviewQuery, request.query_params)
        check_known("metric", [metric := query.pop("metric")], collection.catalogue)
        reviews = collection.reviews.filter(metric=metric) if metric else collection.reviews
        page = paging.newest_first(reviews, "created_at", **query)
        reply = {"reviews": selectors.shown(collection, page.items), "next": page.next}
        return Response(serializers.ReviewPage(reply).data)

    @extend_schema(responses=Message)
    def destroy(self, request: Request, review_uid: str, **_: Any) -> Response:
        """Withdraw a review."""
        services.withdraw(one_or_404(self.collection().reviews, uid=review_uid))
        return Response({"message": f"Deleted review {review_uid}"})

    @extend_schema(parameters=[serializers.MetricQuery], responses=serializers.ReviewAgreement)
    def agreement(self, request: Request, **_: Any) -> Response:
        """How well the judge agrees with people, and the share that they would call good."""
        progress = Progress(self.collection(), **validated(serializers.MetricQuery, request.query_params))
        return Response(serializers.ReviewAgreement(agreement(progress)).data)
