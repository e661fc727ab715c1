"""Users, projects, and the ways into a project."""

import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models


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
