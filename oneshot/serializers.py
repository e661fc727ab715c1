"""The requests and replies of the one-shot API."""

import math
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from evalsvc.core.api import serializers as shared
from evalsvc.core.api.errors import TooLarge
from evalsvc.core.api.filters import TopicId
from evalsvc.core.api.judges import JudgeName
from evalsvc.core.api.requests import Id, JsonObject, Text
from evalsvc.core.api.serializers import MetricName, PlainSerializer
from evalsvc.core.files.limits import MAX_BYTES
from evalsvc.core.masking import checked_kinds
from evalsvc.core.metrics.serializers import checked_definitions
from evalsvc.scoring.config import DEFAULT
from evalsvc.scoring.masking import KINDS
from oneshot.datasets.columns import NAMES
from oneshot.datasets.formats import FORMATS, UNKNOWN_ENDING, format_of
from oneshot.models import Job, JobStatus

AUTO = "auto"
UPLOAD_FORMATS = [*FORMATS, AUTO]
MAX_PARAMS = 50
MAX_PARAM_NAME = 100
MAX_PARAM_TEXT = 1000
FILE_TOO_LARGE = f"The file may be at most 50 MiB ({MAX_BYTES:,} bytes); split it into several jobs."


def metric_names(text: str | None) -> list[str] | None:
    names = dict.fromkeys(name.strip() for name in (text or "").split(","))
    return [MetricName().run_validation(name) for name in names if name] or None


class Upload(PlainSerializer):
    file = serializers.FileField(allow_empty_file=True, help_text="At most 50 MiB and 4,000 rows.")
    format = serializers.ChoiceField(
        UPLOAD_FORMATS, default=None, help_text="`auto` goes by the extension. Left out, the name must end in `.jsonl`."
    )
    columns = JsonObject(default=dict, help_text="A JSON object from our name for a column to the file's.")
    params = JsonObject(default=dict, help_text="A JSON object of strings, numbers and booleans: the app's settings.")
    define = JsonObject(default=dict, help_text="A JSON object from name to definition: metrics for this job alone.")
    name = Text(max_length=200, allow_blank=True, default="", help_text="The file's name if left out.")
    metrics = Text(default=None, help_text="Metric names with commas between. All that the file allows if left out.")
    reuse = serializers.BooleanField(default=True, help_text="Copy cells that were scored before, at no cost.")
    judge = JudgeName(default=DEFAULT, help_text="A name from `GET /judges`.")
    mask = Text(
        allow_blank=True, default="", help_text=f"What to replace with placeholders, with commas: {', '.join(KINDS)}."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for name, values in self.initial_data.lists():
            if name in self.fields and len(values) > 1:
                raise serializers.ValidationError({name: "Send this field only once."})
        return attrs | {"format": _format(attrs["file"].name or "", attrs["format"])}

    def validate_file(self, file: "UploadedFile[bytes]") -> "UploadedFile[bytes]":
        if (file.size or 0) > MAX_BYTES:
            raise TooLarge(FILE_TOO_LARGE)
        return file

    def validate_metrics(self, text: str | None) -> list[str] | None:
        return metric_names(text)

    def validate_mask(self, text: str) -> list[str]:
        return checked_kinds([name for part in text.split(",") if (name := part.strip())])

    def validate_columns(self, columns: dict[str, Any]) -> dict[str, Any]:
        for ours, theirs in columns.items():
            if ours not in NAMES:
                choices = ", ".join(NAMES)
                raise serializers.ValidationError(f"Put our name first: {ours!r:.60} is not one of {choices}.")
            if not isinstance(theirs, str) or not theirs.strip() or len(theirs) > MAX_PARAM_TEXT:
                raise serializers.ValidationError(f"Give the name of the file's column for {ours}, as a string.")
        return columns

    def validate_params(self, params: dict[str, Any]) -> dict[str, Any]:
        if len(params) > MAX_PARAMS:
            raise serializers.ValidationError(f"A job may have {MAX_PARAMS} params.")
        for name, value in params.items():
            if not 0 < len(name) <= MAX_PARAM_NAME:
                raise serializers.ValidationError(f"A param's name has from 1 to {MAX_PARAM_NAME} characters.")
            if not _is_param(value):
                kinds = f"a number, a boolean, or a string of up to {MAX_PARAM_TEXT:,} characters"
                raise serializers.ValidationError(f"{name!r:.60} must be {kinds}.")
        return params

    def validate_define(self, definitions: dict[str, Any]) -> dict[str, Any]:
        return checked_definitions(definitions)


def _format(file_name: str, given: str | None) -> str:
    if given is None and not file_name.lower().endswith(".jsonl"):
        message = "The name must end in .jsonl, and each line must be one JSON object. For other files, send `format`."
        raise serializers.ValidationError({"file": message})
    if given != AUTO:
        return given or "jsonl"
    if found := format_of(file_name):
        return found
    raise serializers.ValidationError({"file": UNKNOWN_ENDING})


def _is_param(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, str | int) and len(str(value)) <= MAX_PARAM_TEXT


class JobChange(PlainSerializer):
    name = Text(max_length=200)


class JobQuery(shared.PageQuery):
    status = serializers.ChoiceField(JobStatus.values, default=None)


class JobCreated(PlainSerializer):
    eval_uid = serializers.UUIDField()
    status = serializers.ChoiceField(JobStatus.values)
    message = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField())


class MetricSummary(PlainSerializer):
    mean = serializers.FloatField(allow_null=True)
    p10 = serializers.FloatField(allow_null=True)
    p50 = serializers.FloatField(allow_null=True)
    p90 = serializers.FloatField(allow_null=True)
    count = serializers.IntegerField()


class MetricAnalysis(PlainSerializer):
    ci95 = shared.Interval()
    histogram = serializers.ListField(child=serializers.IntegerField(), help_text="Scores in each tenth of [0, 1].")
    nulls = serializers.DictField(child=serializers.IntegerField(), help_text="The number of null cells, by reason.")
    nothing_retrieved = serializers.IntegerField(
        required=False,
        help_text="The `missing_input` nulls whose retriever found nothing or gave no ids. Jobs of 0.1.0 lack it.",
    )
    right_refusals = serializers.IntegerField(
        required=False, help_text="The `no_claims` nulls of questions that the app was right to refuse."
    )
    scored_refusals = serializers.IntegerField(required=False, help_text="The right refusals that are in the mean.")
    mean_without_refusals = serializers.FloatField(required=False, help_text="Absent if no other row has a score.")


class Analysis(PlainSerializer):
    metrics = serializers.DictField(child=MetricAnalysis())
    diagnoses = serializers.DictField(child=serializers.IntegerField())
    empty_answers = serializers.IntegerField(required=False, help_text="Jobs of 0.1.0 lack it.")
    small_talk = serializers.IntegerField(
        required=False, help_text="How many of the `ok` were only small talk, and so unchecked. Absent if none."
    )


class Progress(PlainSerializer):
    rows_done = serializers.IntegerField()
    rows_total = serializers.IntegerField()


class JobState(PlainSerializer):
    """The fields that describe the result are null until the job has completed."""

    NULL_UNTIL_COMPLETED = ("rows_evaluated", "columns_detected", "metrics_computed", "metrics_skipped", "result_path")

    eval_uid = serializers.UUIDField(source="uid")
    name = serializers.CharField()
    params = serializers.DictField()
    definitions = serializers.DictField(child=serializers.DictField(), help_text="Of its own metrics, by name.")
    mask = serializers.ListField(child=serializers.CharField(), help_text="The kinds of personal data replaced.")
    status = serializers.ChoiceField(JobStatus.values)
    rows_evaluated = serializers.IntegerField(source="rows_total", allow_null=True)
    columns_detected = serializers.ListField(source="columns", child=serializers.CharField(), allow_null=True)
    metrics_computed = serializers.ListField(source="metrics", child=serializers.CharField(), allow_null=True)
    metrics_skipped = serializers.DictField(child=serializers.CharField(), allow_null=True)
    summary = serializers.DictField(child=MetricSummary(), allow_null=True)
    analysis = Analysis(allow_null=True)
    result_path = serializers.CharField(allow_null=True)
    error = shared.NullIfBlank()
    waiting_reason = shared.NullIfBlank()
    warnings = serializers.ListField(source="all_warnings", child=serializers.CharField())
    judge = shared.Judge(allow_null=True)
    judge_name = serializers.CharField()
    progress = Progress(source="*")
    seconds_left = serializers.IntegerField(allow_null=True, help_text="An estimate, while rows are being scored.")
    usage = shared.Usage()
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    completed_at = serializers.DateTimeField(allow_null=True)

    def to_representation(self, instance: Job) -> dict[str, Any]:
        state = super().to_representation(instance)
        return state if instance.is_completed else state | dict.fromkeys(self.NULL_UNTIL_COMPLETED)


class JobPage(shared.Paged):
    jobs = JobState(many=True, source="items")


class RowQuery(shared.PageQuery):
    worst = MetricName(default=None, help_text="Put the rows that do worst on this metric first.")
    diagnosis = shared.DiagnosisName(default=None)
    topic = TopicId(default=None)


class ScoredRow(shared.ScoredSample):
    row_id = serializers.IntegerField()

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        return {"row_id": fields.pop("row_id"), **fields}


class RowPage(shared.Paged):
    rows = ScoredRow(many=True, source="items")


class ResultsQuery(PlainSerializer):
    eval_uid = Id()


class ResultFiles(PlainSerializer):
    eval_uid = serializers.UUIDField()
    success = serializers.BooleanField()
    expires_at = serializers.DateTimeField(allow_null=True)
    files = serializers.DictField(child=serializers.URLField())
    missing_files = serializers.ListField(child=serializers.CharField())
    error = serializers.CharField(allow_null=True)


class Results(PlainSerializer):
    success = serializers.BooleanField()
    message = serializers.CharField()
    result = ResultFiles()


class FileRows(PlainSerializer):
    rows = serializers.ListField(
        child=serializers.DictField(),
        help_text="Each as a line of JSONL would hold it, with our names for the columns.",
    )
    warnings = serializers.ListField(child=serializers.CharField())


class Estimate(PlainSerializer):
    rows_total = serializers.IntegerField()
    columns_detected = serializers.ListField(child=serializers.CharField())
    metrics_planned = serializers.ListField(child=serializers.CharField())
    metrics_skipped = serializers.DictField(child=serializers.CharField())
    warnings = serializers.ListField(child=serializers.CharField())
    usage = shared.Usage(help_text="Expected at an LLM judge, if no cell is reused.")
