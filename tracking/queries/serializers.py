"""The requests and replies of the read endpoints."""

from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from evalsvc.core.api import serializers as shared
from evalsvc.core.api.filters import TopicId, meta_filters
from evalsvc.core.api.requests import Finite, Text, validated
from evalsvc.core.api.serializers import MetricName, NullIfBlank, PlainSerializer
from tracking.models import QueryStatus, Trace, TraceState
from tracking.selectors import ANY_QUERY, Filters
from tracking.serializers import MissingInputs
from tracking.stats import BUCKETS


class FilterQuery(PlainSerializer):
    """Also `meta.KEY=VALUE`, for any key of a query's `metadata`."""

    state = serializers.ChoiceField(
        [*TraceState.values, ANY_QUERY],
        default=TraceState.SCORED.value,
        help_text="`any_query` is `scored`, `sampled_out` and `over_budget` together.",
    )
    since = serializers.DateTimeField(required=False, help_text="Started at this time or later.")
    until = serializers.DateTimeField(required=False, help_text="Started before this time.")
    status = serializers.ChoiceField(QueryStatus.values, required=False)
    diagnosis = shared.DiagnosisName(required=False)
    q = Text(max_length=1000, required=False, help_text="Text in the question or the answer.")
    topic = TopicId(required=False)
    metric = MetricName(required=False, help_text="The metric that `below` and `above` test.")
    below = Finite(required=False)
    above = Finite(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.keys() & {"below", "above"} and "metric" not in attrs:
            raise serializers.ValidationError("`below` and `above` need a `metric`.")
        return attrs | {"meta": meta_filters(self.initial_data)}


def read_filters(query: QueryDict) -> Filters:
    return Filters(**validated(FilterQuery, query))


class EarlierMessage(PlainSerializer):
    role = serializers.CharField(help_text="`user` or `assistant`.")
    content = serializers.CharField()


class QueryRow(shared.WithStandaloneQuestion):
    trace_id = serializers.CharField()
    position = serializers.IntegerField(help_text="Among the queries of its trace, from 0.")
    state = serializers.ChoiceField(TraceState.values)
    reason = NullIfBlank(help_text="Why the trace is not scored.")
    user_input = serializers.CharField()
    response = serializers.CharField(allow_null=True)
    started_at = serializers.DateTimeField()
    latency_ms = serializers.FloatField(allow_null=True)
    status = shared.ChoiceOrNull(QueryStatus.values, help_text="Like the latency, null until a query has been found.")
    error = serializers.CharField(allow_null=True, help_text="What the app's spans say went wrong, if it failed.")
    metrics = serializers.DictField(child=serializers.FloatField(allow_null=True))
    null_reasons = shared.NullReasons()
    diagnosis = shared.ChoiceOrNull(shared.DIAGNOSES)
    user_comment = serializers.CharField(required=False, help_text="What the end user wrote beside their thumb.")
    history = EarlierMessage(many=True, required=False, help_text="The turns before it, oldest first, if it has any.")

    def to_representation(self, instance: Trace) -> dict[str, Any]:
        shown: dict[str, Any] = super().to_representation(instance)
        if not instance.history:
            del shown["history"]
        return shown


class QueryPage(shared.Paged):
    track_uid = serializers.UUIDField()
    queries = QueryRow(many=True, source="items")


class Tokens(PlainSerializer):
    prompt = serializers.IntegerField(allow_null=True)
    completion = serializers.IntegerField(allow_null=True)
    total = serializers.IntegerField(allow_null=True)


class Source(PlainSerializer):
    span_id = serializers.CharField()
    span = serializers.CharField()
    attribute = serializers.CharField()
    trace_id = serializers.CharField(required=False, help_text="Of the earlier query that a history was copied from.")


class QueryDetail(QueryRow, shared.ScoredSample):  # type: ignore[misc]
    track_uid = serializers.UUIDField(source="track.uid")
    nothing_retrieved = serializers.BooleanField(
        source="sample.nothing_retrieved", help_text="Whether the app searched and found no document."
    )
    retrieved_context_ids = serializers.ListField(
        source="sample.retrieved_context_ids",
        child=serializers.CharField(),
        allow_null=True,
        help_text="The ids of the documents, best first, as the app stated them or its spans record them.",
    )
    telemetry_loss = serializers.CharField(
        allow_null=True, help_text="What a limit or a mask in the app's tracing took from the query, and what to set."
    )
    missing_inputs = MissingInputs("Each input that the query lacks, with the track's metrics that need it.")
    model = NullIfBlank()
    tokens = Tokens(allow_null=True)
    judge = shared.Judge()
    usage = shared.Usage()
    sources = serializers.DictField(child=Source(many=True), help_text="Where in the trace each field was found.")


class PositionQuery(PlainSerializer):
    position = serializers.IntegerField(min_value=0, default=0, help_text="Which of the trace's queries.")


class BucketQuery(PlainSerializer):
    bucket = serializers.ChoiceField(BUCKETS, default="hour")


class Latency(PlainSerializer):
    p50 = serializers.FloatField(allow_null=True)
    p95 = serializers.FloatField(allow_null=True)


class MetricMean(PlainSerializer):
    count = serializers.IntegerField()
    mean = serializers.FloatField()
    ci95 = shared.Interval()


class Unscored(PlainSerializer):
    count = serializers.IntegerField()
    errors = serializers.IntegerField()  # type: ignore[assignment]
    thumbs_up = serializers.IntegerField(required=False, help_text="Left out if there is none.")
    thumbs_down = serializers.IntegerField(required=False, help_text="Left out if there is none.")


class Bucket(PlainSerializer):
    start = serializers.DateTimeField()
    count = serializers.IntegerField()
    errors = serializers.IntegerField()  # type: ignore[assignment]
    diagnoses = serializers.DictField(child=serializers.IntegerField(), help_text="The count of each diagnosis.")
    small_talk = serializers.IntegerField(
        required=False, help_text="How many of the `ok` were only small talk, and so unchecked. Absent if none."
    )
    unscored = Unscored(help_text="Queries sampled out or over budget, which the other figures leave out.")
    latency_ms = Latency()
    tokens = Tokens(help_text="Those of the app's own model.")
    metrics = serializers.DictField(child=MetricMean())


class Stats(PlainSerializer):
    track_uid = serializers.UUIDField()
    buckets = Bucket(many=True)


class ExportQuery(PlainSerializer):
    cursor = serializers.CharField(default=None, help_text="The `Next-Cursor` header of the export before.")
