from typing import Any

from django.db import migrations, models


def project(**options: Any) -> Any:
    return models.ForeignKey("core.project", models.DO_NOTHING, related_name="+", db_index=False, **options)


class Migration(migrations.Migration):
    dependencies = [("core", "0003_projects")]

    operations = [
        # One change to the database, since SQLite copies the whole table for each.
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterField("storedcell", "owner", project(db_column="project_id"))],
            state_operations=[
                migrations.RemoveIndex("storedcell", "cell_by_digest"),
                migrations.RenameField("storedcell", "owner", "project"),
                migrations.AlterField("storedcell", "project", project()),
                migrations.AddIndex("storedcell", models.Index(fields=["project", "digest"], name="cell_by_digest")),
            ],
        )
    ]
