"""Workers, their leases, and what they spend."""

from dataclasses import asdict, fields

from django.db import models

from evalsvc.scoring.usage import Usage


class Worker(models.Model):
    """A sign of life from a worker process."""

    uid = models.UUIDField(primary_key=True)
    judges = models.JSONField(default=dict, help_text="The identity and description of each, by name.")
    private = models.BooleanField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.uid)

    @property
    def groups(self) -> set[str]:
        """Workers of one group score alike, so they may share a job."""
        return {self.uid.hex} if self.private else {judge["identity"] for judge in self.judges.values()}


class Leased(models.Model):
    """Work that one worker at a time may hold. See `work/leases.py`."""

    due_at = models.DateTimeField(null=True, help_text="Null when there is nothing to do.")
    lease_token = models.UUIDField(null=True)
    lease_expires_at = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True


class Metered(models.Model):
    """Counts what the judge has cost."""

    judge_calls = models.BigIntegerField(default=0)
    prompt_tokens = models.BigIntegerField(default=0)
    completion_tokens = models.BigIntegerField(default=0)
    embedding_tokens = models.BigIntegerField(default=0)
    cells_reused = models.BigIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def usage(self) -> Usage:
        return Usage(**{field.name: getattr(self, field.name) for field in fields(Usage)})

    @staticmethod
    def increments(usage: Usage) -> dict[str, models.Expression]:
        """Arguments for `QuerySet.update` that add to the counts."""
        return {name: models.F(name) + count for name, count in asdict(usage).items()}


class Tally(Metered):
    """What one worker process has spent. Unlike a job's usage it is never deleted, so the sum only grows."""

    worker = models.UUIDField(primary_key=True)
    failed_cells = models.BigIntegerField(default=0)
    judge_outages = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.worker)
