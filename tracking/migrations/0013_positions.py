from typing import Any

from django.db import migrations, models


class RemoveConstraintWithNextChange(migrations.RemoveConstraint):
    """SQLite copies the whole table for each change, and the next copy will be made without the constraint."""

    def database_forwards(self, app_label: str, schema_editor: Any, *states: Any) -> None:
        if schema_editor.connection.vendor != "sqlite":
            super().database_forwards(app_label, schema_editor, *states)


class Migration(migrations.Migration):
    dependencies = [("tracking", "0012_metrics_by_name")]

    operations = [
        RemoveConstraintWithNextChange("trace", "one_trace_per_id"),
        migrations.AddField(
            "trace",
            "position",
            models.PositiveSmallIntegerField(default=0, help_text="Among the queries of the trace."),
        ),
        migrations.AddConstraint(
            "trace", models.UniqueConstraint("track", "trace_id", "position", name="one_query_per_position")
        ),
        migrations.AddField(
            "alertevent", "positions", models.JSONField(default=list, help_text="Of each example in its trace.")
        ),
    ]
