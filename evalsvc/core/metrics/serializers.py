from typing import Any

from rest_framework import serializers

from evalsvc.core.api.requests import Flag, Text
from evalsvc.core.api.serializers import PlainSerializer
from evalsvc.scoring.columns import ANSWERABLE, COLUMNS, ID_COLUMNS
from evalsvc.scoring.metrics import METRICS, own
from evalsvc.scoring.metrics.own.pattern import PatternError, compiled

MAX_OWN_METRICS = 50
KINDS = list(own.KINDS)
RESERVED = {
    # An export that is uploaded again would have its scores read as one of these.
    *(*COLUMNS, *ID_COLUMNS, ANSWERABLE, "history"),
    # Exports have these columns already.
    *("row_id", "trace_id", "diagnosis", "null_reasons", "metadata", "user_feedback"),
    # In a template, these would hide a dict's methods.
    *("items", "keys", "values"),
}


class NewName(serializers.RegexField):
    default_error_messages = {"invalid": "Use small letters, digits and single underscores, as in cites_source."}

    def __init__(self) -> None:
        super().__init__(r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$", max_length=32)

    def to_internal_value(self, data: object) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        if (name := data.strip()) in METRICS or name in RESERVED:
            raise serializers.ValidationError(f"{name} is a name of evalsvc's own; choose another.")
        return name


class Definition(PlainSerializer):
    kind = serializers.ChoiceField(KINDS)
    pattern = Text(max_length=1000, required=False, trim_whitespace=False, help_text="In RE2's syntax.")
    column = Text(max_length=200, required=False, help_text="It holds a number from 0 to 1, or a boolean.")
    question = Text(max_length=4000, required=False, help_text="What an LLM judge is asked about each answer.")
    levels = serializers.ListField(
        child=Text(max_length=1000),
        min_length=2,
        max_length=10,
        required=False,
        allow_null=True,
        help_text="The answers to choose from. The first scores 0 and the last 1. Yes or no if left out.",
    )
    higher_is_better = Flag(default=True)
    meaning = Text(max_length=300, allow_blank=True, default="")

    def validate_pattern(self, pattern: str) -> str:
        try:
            compiled(pattern)
        except PatternError as error:
            raise serializers.ValidationError(str(error)) from None
        return pattern

    def validate_levels(self, levels: list[str] | None) -> list[str] | None:
        """The prompt and the page give each level one line."""
        return levels and [" ".join(level.split()) for level in levels]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        kind, given = attrs["kind"], {name: value for name, value in attrs.items() if value is not None}
        if (needed := own.FIELDS[kind][0]) not in given:
            raise serializers.ValidationError({needed: f"A {kind} metric needs this."})
        of_some_kind = {name for fields in own.FIELDS.values() for name in fields}
        taken = {*own.FIELDS[kind], *(self.fields.keys() - of_some_kind)}
        # A misspelt `higher_is_better` would turn every verdict round.
        for name, value in self.initial_data.items():
            if name not in taken and name != "created_at" and value is not None:
                raise serializers.ValidationError(f"A {kind} metric has no field {name!r:.60}.")
        return given


class NewMetric(Definition):
    name = NewName()


class OwnMetric(NewMetric):
    created_at = serializers.DateTimeField()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        created_at = self.fields["created_at"].to_representation(instance.created_at)
        return {"name": instance.name, **instance.definition, "created_at": created_at}


class OwnMetrics(PlainSerializer):
    metrics = OwnMetric(many=True)


def checked_definitions(given: dict[str, Any]) -> dict[str, Any]:
    if len(given) > MAX_OWN_METRICS:
        raise serializers.ValidationError(f"At most {MAX_OWN_METRICS} metrics may be defined.")
    definitions = {}
    for name, fields in given.items():
        if not isinstance(fields, dict):
            raise serializers.ValidationError(f"{name!r:.60} must be an object, with a `kind`.")
        if not (metric := NewMetric(data=fields | {"name": name})).is_valid():
            field, errors = next(iter(metric.errors.items()))
            place = "" if field == "non_field_errors" else f", {field}"
            raise serializers.ValidationError(f"{name!r:.60}{place}: {_first_message(errors)}")
        definitions[metric.validated_data.pop("name")] = dict(metric.validated_data)
    return definitions


def _first_message(errors: Any) -> str:
    """Those of a list's items come in a dict, by position."""
    return str(next(iter(errors.values()))[0] if isinstance(errors, dict) else errors[0])
