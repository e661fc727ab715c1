from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0003_projects"), ("oneshot", "0003_row_least_confidence")]

    operations = [
        migrations.RemoveIndex("job", "jobs_newest_first"),
        migrations.RenameField("job", "owner", "project"),
        migrations.AlterField("job", "project", models.ForeignKey("core.project", models.PROTECT, related_name="jobs")),
        migrations.AddIndex("job", models.Index(fields=["project", "created_at", "id"], name="jobs_newest_first")),
    ]
