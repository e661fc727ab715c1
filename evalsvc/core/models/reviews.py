"""People's verdicts on rows and queries."""

import uuid

from django.db import models
from django.utils import timezone

from evalsvc.core.models.accounts import Project


class Review(models.Model):
    """A person's verdict on one metric of one row or query."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    collection = models.UUIDField(help_text="The track, or the first of the jobs that score the same file.")
    item = models.BigIntegerField(help_text="The row or trace.")
    metric = models.CharField(max_length=32)
    reviewer = models.CharField(max_length=255, help_text="A user's uid, or the column that it was read from.")
    reviewer_name = models.CharField(max_length=255, help_text="As it was then, so that it outlasts the account.")
    good = models.BooleanField(null=True, help_text="Null if the person skipped it.")
    comment = models.TextField(blank=True)
    digest = models.CharField(max_length=40, blank=True, help_text="Of the text that the person saw.")
    since = models.DateTimeField(null=True, help_text="The time range whose queue it came from.")
    until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "item", "metric", "reviewer"], name="one_review_per_person")
        ]

    def __str__(self) -> str:
        return f"{self.metric} of {self.collection}/{self.item}"


class ReviewHold(models.Model):
    """The item that a person has open, which others who work through the same queue pass over for a while."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    collection = models.UUIDField()
    metric = models.CharField(max_length=32)
    reviewer = models.CharField(max_length=255)
    item = models.BigIntegerField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.collection}/{self.item}"
