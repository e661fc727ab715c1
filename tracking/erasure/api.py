from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.requests import validated
from evalsvc.core.api.serializers import PlainSerializer
from evalsvc.core.data.metadata import MAX_FILTER_CHARS
from evalsvc.scoring.text import storable
from tracking.erasure.services import erase_matching
from tracking.selectors import track_of

MAX_KEYS = 10


@extend_schema_field(
    {
        "type": "object",
        "additionalProperties": {
            "oneOf": [{"type": "string", "minLength": 1, "maxLength": MAX_FILTER_CHARS}, {"type": "integer"}]
        },
        "minProperties": 1,
        "maxProperties": MAX_KEYS,
    }
)
class WantedMetadata(serializers.Field[dict[str, str], Any, Any, Any]):
    def to_internal_value(self, data: object) -> dict[str, str]:
        if not isinstance(data, dict) or not 1 <= len(data) <= MAX_KEYS:
            raise serializers.ValidationError(f'Give an object of 1 to {MAX_KEYS} keys, such as {{"user.id": "u7"}}.')
        # Not a float, which may have lost the last digits of an id on its way here.
        wanted = {key: str(value) if type(value) is int else value for key, value in data.items()}
        for text in (*wanted, *wanted.values()):
            if not isinstance(text, str) or not text.strip() or len(text) > MAX_FILTER_CHARS:
                raise serializers.ValidationError(
                    f"Each key and value must be a string of at most {MAX_FILTER_CHARS:,} characters, and not blank. "
                    "A value may also be a whole number."
                )
            if text != storable(text):
                raise serializers.ValidationError("It holds a NUL or half of a surrogate pair.")
        return wanted


class Erasure(PlainSerializer):
    metadata = WantedMetadata(help_text="A trace must have all of it.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # Other routes pass over what they do not know. Here that could be a `since` or a `dry_run`.
        if set(self.initial_data) - set(self.fields):
            raise serializers.ValidationError("Give only `metadata`. Nothing else can narrow an erasure.")
        return attrs


class Erased(PlainSerializer):
    erased = serializers.IntegerField(help_text="The number of traces.")


class ErasedTrace(Erased):
    message = serializers.CharField()


@extend_schema(tags=["tracking"])
class ErasureViewSet(ViewSet):
    @extend_schema(operation_id="tracks_erase", request=Erasure, responses=Erased)
    def erase(self, request: Request, track_uid: str) -> Response:
        """Erase every trace that has this metadata, whatever its state. If the request is cut off, repeat it."""
        track = track_of(project_of(request), track_uid)
        return Response({"erased": erase_matching(track, **validated(Erasure, request.data))})
