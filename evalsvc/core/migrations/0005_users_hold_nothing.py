"""A user who was being deleted can go at once, since it is now their project that waits for its rows to be removed."""

from typing import Any

from django.db import migrations


def finish_deletions(apps: Any, schema_editor: Any) -> None:
    apps.get_model("core.User").objects.exclude(deleted_at=None).delete()
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # It alters no table that has checks pending.


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("core", "0004_cells_of_projects"),
        ("oneshot", "0004_jobs_of_projects"),
        ("tracking", "0010_tracks_of_projects"),
    ]

    operations = [migrations.RunPython(finish_deletions), migrations.RemoveField("user", "deleted_at")]
