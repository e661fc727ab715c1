from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import MayWrite, project_of
from evalsvc.core.api.requests import Flag, Integer, Text, validated
from evalsvc.core.api.serializers import Message, PlainSerializer
from evalsvc.core.files import disk
from evalsvc.core.reviews.serializers import MAX_COMMENT
from tracking.feedback.services import give_feedback
from tracking.otlp.spans import is_trace_id
from tracking.selectors import track_of


class NewFeedback(PlainSerializer):
    trace_id = Text(min_length=32, max_length=32, help_text="In hexadecimal. The trace need not have arrived.")
    position = Integer(min_value=0, max_value=2**15 - 1, default=0, help_text="Which of the trace's queries.")
    good = Flag()
    comment = Text(max_length=MAX_COMMENT, allow_blank=True, allow_null=True, required=False)

    def validate_trace_id(self, text: str) -> str:
        if not is_trace_id(text):
            raise serializers.ValidationError("Give the 32 hexadecimal digits of a trace's id.")
        return text.lower()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return attrs | {"comment": attrs.get("comment") or ""}


@extend_schema(tags=["tracking"])
class FeedbackViewSet(ViewSet):
    permission_classes = [MayWrite]

    @extend_schema(request=NewFeedback, responses=Message)
    def create(self, request: Request, track_uid: str) -> Response:
        """Take an end user's thumb, with a `full` or `ingest` key. The reply is the same whatever the trace."""
        track, thumb = track_of(project_of(request), track_uid), validated(NewFeedback, request.data)
        disk.require_room(len(thumb["comment"]))
        give_feedback(track, **thumb)
        return Response({"message": "The feedback was received."})
