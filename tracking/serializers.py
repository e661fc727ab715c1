"""The requests and replies of the track routes."""

from typing import Any

from rest_framework import serializers

from evalsvc.core.api import serializers as shared
from evalsvc.core.api.judges import JudgeName
from evalsvc.core.api.requests import Flag, Integer, Number, Text
from evalsvc.core.api.serializers import PlainSerializer
from evalsvc.core.data.paging import MAX_LIMIT
from evalsvc.core.masking import checked_kinds
from evalsvc.core.metrics.serializers import MAX_OWN_METRICS
from evalsvc.scoring.masking import KINDS
from evalsvc.scoring.metrics import METRICS


class NewTrack(PlainSerializer):
    name = Text(max_length=200)
    metrics = serializers.ListField(
        child=shared.MetricName(),
        min_length=1,
        max_length=len(METRICS) + MAX_OWN_METRICS,
        required=False,
        allow_null=True,
        help_text="Null scores all the built-in ones that a query allows.",
    )
    sample_rate = Number(min_value=0, max_value=1, required=False, help_text="The share of queries to score.")
    daily_token_budget = Integer(
        min_value=0,
        max_value=2**53,
        required=False,
        allow_null=True,
        help_text="The judge's prompt and completion tokens in a UTC day.",
    )
    retention_days = Integer(
        min_value=1, max_value=36_500, required=False, allow_null=True, help_text="Null keeps traces for ever."
    )
    contexts_from_prompt = Flag(
        required=False, help_text="Where a query records no documents, take the prompt's text as its contexts."
    )
    judge = JudgeName(required=False, help_text="A name from `GET /judges`. Stored scores stay as they are.")
    mask = serializers.ListField(
        child=serializers.ChoiceField(
            KINDS, error_messages={"invalid_choice": f"Choose what to mask from {', '.join(KINDS)}."}
        ),
        required=False,
        help_text="What to replace with placeholders in spans that arrive from now on. Stored ones stay as they are.",
    )

    def validate_mask(self, kinds: list[str]) -> list[str]:
        return checked_kinds(kinds)


class TrackChange(NewTrack):
    name = Text(max_length=200, required=False)
    active = Flag(required=False, help_text="A disabled track refuses traces and scores none, but can still be read.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise serializers.ValidationError(f"Give at least one of {', '.join(self.fields)}.")
        return attrs


class TrackQuery(shared.PageQuery):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=None, help_text="All if left out.")


class Track(PlainSerializer):
    track_uid = serializers.UUIDField(source="uid")
    name = serializers.CharField()
    active = serializers.BooleanField()
    metrics = serializers.ListField(child=shared.MetricName(), allow_null=True)
    sample_rate = serializers.FloatField()
    daily_token_budget = serializers.IntegerField(allow_null=True)
    retention_days = serializers.IntegerField(allow_null=True)
    contexts_from_prompt = serializers.BooleanField()
    judge = serializers.CharField()
    mask = serializers.ListField(child=serializers.CharField())
    created_at = serializers.DateTimeField()


class TrackPage(shared.Paged):
    tracks = Track(many=True, source="items")


class MissingInputs(serializers.DictField):
    def __init__(self, meaning: str) -> None:
        super().__init__(child=serializers.ListField(child=shared.MetricName()), help_text=meaning)


class FeedbackCounts(PlainSerializer):
    waiting = serializers.IntegerField(help_text="The thumbs whose query has not been found yet.")
    dropped = serializers.IntegerField(help_text="Those that waited too long, or among too many.")


class TrackDetail(Track):
    traces = serializers.DictField(source="health.traces", child=serializers.IntegerField(), help_text="By state.")
    oldest_waiting_at = serializers.DateTimeField(source="health.oldest_waiting_at", allow_null=True)
    waiting_reason = shared.NullIfBlank(source="health.waiting_reason")
    usage_today = shared.Usage(source="health.usage_today")
    feedback = FeedbackCounts()
    missing_inputs = MissingInputs("Each input that no recent query has, with those of `metrics` that need it.")
    metrics_skipped = serializers.DictField(
        child=serializers.CharField(), help_text="Those that no query gets, and why."
    )
