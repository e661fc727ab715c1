"""Metrics of a project's own, and the scores of rows and queries."""

from typing import Any

from django.db import models

from evalsvc.core.models.accounts import Project
from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.diagnosis import diagnose
from evalsvc.scoring.metrics import in_order
from evalsvc.scoring.samples import Sample


class OwnMetric(models.Model):
    """A metric that a project has defined. A job keeps a copy, and a track follows the changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="own_metrics", db_index=False)
    name = models.CharField(max_length=32)
    definition = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)
    redefined_at = models.DateTimeField(null=True, help_text="Scores from before this measured something else.")
    deleted_at = models.DateTimeField(null=True, help_text="It is kept, since tracks may hold its scores.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_metric_per_name")]

    def __str__(self) -> str:
        return self.name


class StoredCell(models.Model):
    """One metric on one row or query."""

    # Cells are deleted with their job or track, before their project is. `cell_by_digest` serves as the index.
    project = models.ForeignKey(Project, models.DO_NOTHING, related_name="+", db_index=False)
    collection = models.UUIDField(help_text="The job or track.")
    item = models.BigIntegerField(help_text="The row or trace.")
    metric = models.CharField(max_length=32)
    digest = models.CharField(max_length=40)
    value = models.FloatField(null=True)
    null_reason = models.CharField(max_length=32, blank=True)
    evidence = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "item", "metric"], name="one_cell_per_metric")]
        indexes = [models.Index(fields=["project", "digest"], name="cell_by_digest")]

    def __str__(self) -> str:
        return f"{self.metric} of {self.collection}/{self.item}"

    @property
    def cell(self) -> Cell:
        return Cell(self.value, NullReason(self.null_reason) if self.null_reason else None, self.evidence)


class ScoredSample(models.Model):
    """A sample with a copy of its cells' values, so that lists can filter and sort without a join."""

    user_input = models.TextField()
    standalone_question = models.TextField(null=True, help_text="What the metrics read, if there is a history.")  # noqa: DJ001
    response = models.TextField(null=True)  # noqa: DJ001 (an empty answer is not a missing one)
    retrieved_contexts = models.JSONField(default=list)
    reference = models.TextField(blank=True)
    nothing_retrieved = models.BooleanField(null=True, help_text="Null where 0.1.0 stored it, which did not tell.")
    metadata = models.JSONField(default=dict)
    scores = models.JSONField(default=dict)
    null_reasons = models.JSONField(default=dict)
    diagnosis = models.CharField(max_length=16, blank=True)

    # Kept with the cells, and attached by the selectors that need it.
    evidence: dict[str, dict[str, Any]]

    class Meta:
        abstract = True

    @property
    def sample(self) -> Sample:
        contexts = tuple(self.retrieved_contexts)
        texts = Sample(self.user_input, self.response, contexts, self.reference or None, bool(self.nothing_retrieved))
        return texts.with_metadata(self.typed_metadata)

    @sample.setter
    def sample(self, sample: Sample) -> None:
        self.user_input = sample.user_input
        self.response = sample.response
        self.retrieved_contexts = list(sample.retrieved_contexts)
        self.reference = sample.reference or ""
        self.nothing_retrieved = sample.nothing_retrieved

    @property
    def typed_metadata(self) -> dict[str, Any]:
        return dict(self.metadata)

    @property
    def metrics(self) -> dict[str, float | None]:
        return {name: self.scores.get(name) for name in in_order([*self.scores, *self.null_reasons])}

    def set_cells(self, cells: dict[str, Cell]) -> None:
        self.scores = {name: cell.value for name, cell in cells.items() if cell.value is not None}
        self.null_reasons = {name: cell.null_reason for name, cell in cells.items() if cell.null_reason}
        self.diagnosis = diagnose(self.sample, cells)
