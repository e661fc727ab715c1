import uuid
from dataclasses import asdict, fields
from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone

from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.diagnosis import diagnose
from evalsvc.scoring.metrics import in_order
from evalsvc.scoring.samples import Sample
from evalsvc.scoring.usage import Usage


class User(AbstractUser):
    user_uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)


class Project(models.Model):
    """What a team shares: jobs, tracks, keys and the scores that can be reused."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    name = models.CharField(max_length=200)
    home_of = models.OneToOneField(
        User, models.SET_NULL, null=True, related_name="+", help_text="The owner who uses it when they name no project."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True, help_text="Set while its jobs and tracks are removed.")

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    """Each may do all that the one before it may."""

    VIEWER = "viewer"
    MEMBER = "member"
    OWNER = "owner"


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"

    def is_at_least(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def may_change(self) -> bool:
        return self.is_at_least(Role.MEMBER)

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER


class Invitation(models.Model):
    """A link that lets one person join. Only a digest of its token is kept, and using it deletes it."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=16, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.uid)


class KeyScope(models.TextChoices):
    FULL = "full"
    READ = "read"
    INGEST = "ingest"


class ApiKey(models.Model):
    """Only a digest of the key is kept. The prefix lets people tell their keys apart."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="keys")
    # Null on an ingest key that the project kept when its maker left.
    owner = models.ForeignKey(User, models.CASCADE, null=True, related_name="keys")
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=16, unique=True, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scope = models.CharField(max_length=16, choices=KeyScope, default=KeyScope.FULL)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)
    last_used_at = models.DateTimeField("last used", null=True, editable=False)

    # Its owner's role in the project. Attached by `find_valid_key`.
    role: str | None

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return self.prefix

    @property
    def may_write(self) -> bool:
        return self.scope != KeyScope.READ and self.role != Role.VIEWER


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


class Submission(models.Model):
    """A form that was sent, kept so that a repeat of it changes nothing. See `repeats.py`."""

    digest = models.CharField(max_length=64, primary_key=True)
    place = models.CharField(max_length=64, db_index=True, help_text="A digest of the session and the address.")
    form = models.CharField(max_length=64, db_index=True, help_text="A digest of those and the page's token.")
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)
    location = models.TextField(blank=True, help_text="The page that it led to. Empty until it is answered.")
    sealed_reply = models.BinaryField(null=True)

    def __str__(self) -> str:
        return self.digest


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
