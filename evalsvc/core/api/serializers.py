"""The parts of requests and replies that both modes share."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from evalsvc.core.api.requests import Text
from evalsvc.core.data.paging import DEFAULT_LIMIT, MAX_LIMIT
from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.diagnosis import Diagnosis

DIAGNOSES = [diagnosis.value for diagnosis in Diagnosis]


class PlainSerializer(serializers.Serializer[Any]):
    # Only checks or shows data; the services save it. A docstring here would describe every schema in the document.
    pass


class MetricName(Text):
    """Which names there are depends on the project, so `check_known` tests that."""


class DiagnosisName(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(DIAGNOSES, **options)


class Interval(serializers.ListField):
    def __init__(self) -> None:
        meaning = "The low and high ends of the 95% interval. Null with fewer than two scores."
        super().__init__(child=serializers.FloatField(), min_length=2, max_length=2, allow_null=True, help_text=meaning)


class NullReasons(serializers.DictField):
    def __init__(self) -> None:
        reasons = serializers.ChoiceField([reason.value for reason in NullReason])
        super().__init__(child=reasons, help_text="Why each null in `metrics` is null.")


class NullIfBlank(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: str) -> Any:
        return value or None


class ChoiceOrNull(serializers.ChoiceField):
    def __init__(self, choices: list[str], **options: Any) -> None:
        super().__init__(choices, allow_null=True, **options)

    def to_representation(self, value: str) -> Any:
        return value or None


class PageQuery(PlainSerializer):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)
    cursor = serializers.CharField(default=None, help_text="The `next` of the page before.")


class Paged(PlainSerializer):
    next = serializers.CharField(allow_null=True, help_text="The cursor of the following page, if there is one.")


class Message(PlainSerializer):
    message = serializers.CharField()


class Problem(PlainSerializer):
    """A fault in a request has a `field`. One in a dataset has a `line`, counted from 1, and a `column`."""

    field = serializers.CharField(required=False, allow_null=True)
    line = serializers.IntegerField(required=False, allow_null=True)
    column = serializers.CharField(required=False, allow_null=True)
    message = serializers.CharField()


class Error(PlainSerializer):
    detail = serializers.CharField(help_text="A sentence for people. Its wording may change.")
    errors = Problem(many=True, required=False)  # type: ignore[assignment]


class Judge(PlainSerializer):
    kind = serializers.CharField(help_text="`embedded` or `openai`.")
    model = serializers.CharField()
    embedding_model = serializers.CharField()


class Usage(PlainSerializer):
    judge_calls = serializers.IntegerField()
    prompt_tokens = serializers.IntegerField()
    completion_tokens = serializers.IntegerField()
    embedding_tokens = serializers.IntegerField()
    cells_reused = serializers.IntegerField()


class Claim(PlainSerializer):
    text = serializers.CharField()
    supported = serializers.BooleanField()
    confidence = serializers.FloatField(
        required=False, help_text="From the embedded judge: the chance that a person would call the claim supported."
    )
    reason = serializers.CharField()


class Evidence(PlainSerializer):
    """What the judge found for one metric. Keys other than `claims` may change between releases."""

    claims = Claim(many=True, required=False)


@extend_schema_field(Evidence)
class AnyEvidence(serializers.DictField):
    """Shows every key, though only those of `Evidence` are promised."""


class WithStandaloneQuestion(PlainSerializer):
    standalone_question = serializers.CharField(
        required=False, help_text="What the metrics read in place of `user_input`. Only where there is a history."
    )

    def to_representation(self, instance: Any) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if shown.get("standalone_question") is None:
            shown.pop("standalone_question", None)
        return shown


class ScoredSample(WithStandaloneQuestion):
    user_input = serializers.CharField()
    response = serializers.CharField(allow_null=True)
    retrieved_contexts = serializers.ListField(child=serializers.CharField())
    reference = NullIfBlank()
    metadata = serializers.DictField()
    metrics = serializers.DictField(child=serializers.FloatField(allow_null=True))
    null_reasons = NullReasons()
    diagnosis = DiagnosisName()
    evidence = serializers.DictField(child=AnyEvidence())
