"""Topics, and which questions are in them."""

import uuid

from django.db import models

from evalsvc.core.models.accounts import Project
from evalsvc.core.models.work import Leased


class TopicSet(Leased):
    """The topics of a job or a track, from when somebody first asked for them. See `topics/rounds.py`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    collection = models.UUIDField(unique=True, help_text="The job or track.")
    kind = models.CharField(max_length=8, help_text="A key of the setting TOPIC_SOURCES.")
    multilingual = models.BooleanField(default=False, help_text="Which model made its vectors.")
    round = models.JSONField(null=True, help_text="How far the round in hand has got.")
    placed_until = models.DateTimeField(null=True, help_text="The next round looks only at what was scored since.")
    last_settled = models.BigIntegerField(default=0, help_text="Later placements with no topic still wait for one.")
    problem = models.TextField(blank=True, help_text="Why the last turn could not be done.")

    def __str__(self) -> str:
        return f"topics of {self.collection}"


class Topic(models.Model):
    """Only an id. Its centre, name and examples are read from its questions, so they go when those do."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    topic_set = models.ForeignKey(TopicSet, models.CASCADE, related_name="topics")

    def __str__(self) -> str:
        return str(self.uid)


class Basis(models.TextChoices):
    """How a question found its topic."""

    MEANING = "meaning"
    REPEAT = "repeat"
    WORDS = "words"


class Placement(models.Model):
    """The topic of one row or query."""

    # Placements are deleted first, in batches. The constraint and the indexes below serve both keys.
    topic_set = models.ForeignKey(TopicSet, models.DO_NOTHING, related_name="placements", db_index=False)
    topic = models.ForeignKey(Topic, models.DO_NOTHING, null=True, related_name="placements", db_index=False)
    item = models.BigIntegerField(help_text="The row or trace.")
    version = models.CharField(max_length=40, blank=True, help_text="A query's digest, which late spans may change.")
    question = models.BigIntegerField(help_text="A digest, by which repeats share a topic.")
    basis = models.CharField(max_length=8, choices=Basis)
    vector = models.BinaryField(null=True, help_text="Only where the basis is its meaning.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic_set", "item"], name="one_topic_per_item")]
        indexes = [
            models.Index(fields=["topic", "topic_set", "basis", "id"], name="placements_by_topic"),
            models.Index(fields=["topic_set", "question", "basis"], name="placements_by_question"),
        ]

    def __str__(self) -> str:
        return f"placement of {self.item}"
