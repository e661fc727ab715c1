import uuid
from functools import cached_property

from django.db import models
from django.utils import timezone

from evalsvc.core.models import Leased, Metered, Project, ScoredSample
from evalsvc.scoring.cells import Cell
from evalsvc.scoring.config import DEFAULT
from evalsvc.scoring.evidence import least_confidence
from evalsvc.scoring.metrics import catalogue, lead_metric
from evalsvc.scoring.metrics.metric import Catalogue
from oneshot.cautions import cautions

QUEUE = "jobs"


class JobStatus(models.TextChoices):
    PENDING = "pending"
    PROCESSING = "processing"
    COMPLETED = "completed"
    FAILED = "failed"


UNFINISHED = (JobStatus.PENDING, JobStatus.PROCESSING)


class Job(Leased, Metered):
    """The slices do the scoring. The job's own lease covers writing the result, which is due after the last slice."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.PROTECT, related_name="jobs")
    name = models.CharField(max_length=200)
    status = models.CharField(max_length=16, choices=JobStatus, default=JobStatus.PENDING, db_index=True)
    reuse = models.BooleanField(default=True)
    params = models.JSONField(default=dict, help_text="The settings of the app that gave the answers.")

    format = models.CharField(max_length=8, default="jsonl")
    column_map = models.JSONField(default=dict, help_text="The file's name for each column of ours that it renames.")
    mask = models.JSONField(default=list, help_text="The kinds of personal data that were replaced at the upload.")
    columns = models.JSONField()
    definitions = models.JSONField(default=dict, help_text="Of the user's own metrics, as they were at the upload.")
    metrics = models.JSONField()
    metrics_skipped = models.JSONField()
    warnings = models.JSONField()
    scored_again_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    first_uid = models.UUIDField(null=True, help_text="Of the job that the file came with, if that was another.")

    judge_name = models.CharField(max_length=40, default=DEFAULT)
    judge = models.JSONField(null=True)
    judge_id = models.CharField(max_length=40, blank=True)
    worker_group = models.CharField(max_length=40, blank=True, help_text="Once set, no other workers take the job.")
    needs_models = models.BooleanField(default=True, db_default=True, help_text="If not, it has a queue of its own.")
    rows_total = models.PositiveIntegerField()
    rows_done = models.PositiveIntegerField(default=0)
    summary = models.JSONField(null=True)
    analysis = models.JSONField(null=True)
    error = models.TextField(blank=True)
    waiting_reason = models.TextField(blank=True)
    waiting_since = models.DateTimeField(null=True)

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True, help_text="Hides the job while its rows and files are removed.")

    class Meta:
        indexes = [models.Index(fields=["project", "created_at", "id"], name="jobs_newest_first")]

    def __str__(self) -> str:
        return str(self.uid)

    @property
    def is_completed(self) -> bool:
        return self.status == JobStatus.COMPLETED

    @property
    def seconds_left(self) -> int | None:
        """At the pace so far. There is none before the first rows are done, or while the job waits."""
        if self.status != JobStatus.PROCESSING or self.waiting_reason or not (self.started_at and self.rows_done):
            return None
        elapsed = max((timezone.now() - self.started_at).total_seconds(), 0)
        return round(elapsed * (self.rows_total - self.rows_done) / self.rows_done)

    @property
    def all_warnings(self) -> list[str]:
        """Those about the file, and then those about its scores."""
        about_scores = cautions(self.summary, self.analysis, self.rows_total) if self.summary and self.analysis else ()
        return [*self.warnings, *about_scores]

    @property
    def reviews_uid(self) -> uuid.UUID:
        return self.first_uid or self.uid

    @cached_property
    def catalogue(self) -> Catalogue:
        return catalogue(self.definitions)

    @property
    def lead_metric(self) -> str:
        """The one to show where there is room for only one."""
        return lead_metric(self.metrics, self.summary)

    @property
    def dataset_path(self) -> str:
        return f"{self._folder}/dataset.{self.format}"

    @property
    def result_path(self) -> str:
        return f"{self._folder}/result.json"

    @property
    def _folder(self) -> str:
        return f"{self.project.uid}/evaluations/{self.uid}"


class Slice(Leased):
    """A few rows of a job that are scored together."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="slices")
    position = models.PositiveIntegerField()
    row_ids = models.JSONField()

    def __str__(self) -> str:
        return f"slice {self.position}"


class Row(ScoredSample):
    job = models.ForeignKey(Job, models.CASCADE, related_name="rows", db_index=False)
    row_id = models.PositiveIntegerField()
    scored = models.BooleanField(default=False)
    least_confidence = models.FloatField(null=True, help_text="Of the claims behind faithfulness. It orders ties.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "row_id"], name="one_row_per_id")]

    def __str__(self) -> str:
        return f"row {self.row_id}"

    def set_cells(self, cells: dict[str, Cell]) -> None:
        super().set_cells(cells)
        self.least_confidence = least_confidence(cells.get("faithfulness", Cell()).evidence)
