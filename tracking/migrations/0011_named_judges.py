import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tracking", "0010_tracks_of_projects"),
    ]

    operations = [
        migrations.RenameField("track", "paused_until", "judge_retry_at"),
        migrations.AddField(
            model_name="track",
            name="judge",
            field=models.CharField(default="default", help_text="Its name.", max_length=40),
        ),
        migrations.CreateModel(
            name="JudgeChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(help_text="When one of the first queries that it scored had started.")),
                ("judge_id", models.CharField(max_length=40)),
                ("judge", models.JSONField()),
                (
                    "track",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="judge_changes", to="tracking.track"
                    ),
                ),
            ],
        ),
    ]
