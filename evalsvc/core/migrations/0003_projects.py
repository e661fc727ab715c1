"""Gives each user a project with the user's own primary key and uid, so that foreign keys and file paths stand."""

import uuid
from typing import Any

from django.core.management.color import no_style
from django.db import migrations, models


def create_own_projects(apps: Any, schema_editor: Any) -> None:
    user_model, project_model = apps.get_model("core.User"), apps.get_model("core.Project")
    for user in user_model.objects.all():
        project = project_model.objects.create(
            pk=user.pk, uid=user.user_uid, name=user.username, deleted_at=user.deleted_at
        )
        if not user.deleted_at:
            project_model.objects.filter(pk=project.pk).update(home_of=user, created_at=user.date_joined)
            project.memberships.create(user=user, role="owner")
    apps.get_model("core.ApiKey").objects.update(project=models.F("owner"))
    connection = schema_editor.connection
    for statement in connection.ops.sequence_reset_sql(no_style(), [project_model]):
        schema_editor.execute(statement)
    if connection.vendor == "postgresql":
        connection.check_constraints()  # It alters no table that has checks pending.


def primary_key() -> Any:
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


ROLES = [("viewer", "Viewer"), ("member", "Member"), ("owner", "Owner")]


class Migration(migrations.Migration):
    dependencies = [("core", "0002_last_use_and_submissions")]

    operations = [
        migrations.CreateModel(
            "Project",
            [
                ("id", primary_key()),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "home_of",
                    models.OneToOneField(
                        "core.user",
                        models.SET_NULL,
                        null=True,
                        related_name="+",
                        help_text="The owner who uses it when they name no project.",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("deleted_at", models.DateTimeField(null=True, help_text="Set while its jobs and tracks are removed.")),
            ],
        ),
        migrations.CreateModel(
            "Membership",
            [
                ("id", primary_key()),
                (
                    "project",
                    models.ForeignKey("core.project", models.CASCADE, related_name="memberships", db_index=False),
                ),
                ("user", models.ForeignKey("core.user", models.CASCADE, related_name="memberships")),
                ("role", models.CharField(choices=ROLES, max_length=16)),
            ],
            {"constraints": [models.UniqueConstraint(fields=("project", "user"), name="one_role_per_project")]},
        ),
        migrations.CreateModel(
            "Invitation",
            [
                ("id", primary_key()),
                ("uid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("project", models.ForeignKey("core.project", models.CASCADE, related_name="invitations")),
                ("invited_by", models.ForeignKey("core.user", models.CASCADE, related_name="+")),
                ("role", models.CharField(choices=ROLES, max_length=16)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            "apikey", "project", models.ForeignKey("core.project", models.CASCADE, null=True, related_name="keys")
        ),
        migrations.RunPython(create_own_projects),
        migrations.AlterField(
            "apikey", "project", models.ForeignKey("core.project", models.CASCADE, related_name="keys")
        ),
        migrations.AlterField(
            "apikey", "owner", models.ForeignKey("core.user", models.CASCADE, null=True, related_name="keys")
        ),
        migrations.AlterField(
            "apikey",
            "scope",
            models.CharField(
                choices=[("full", "Full"), ("read", "Read"), ("ingest", "Ingest")], default="full", max_length=16
            ),
        ),
    ]
