import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tracking", "0017_conversations_and_masking"),
    ]

    operations = [
        migrations.AddField(
            model_name="track",
            name="has_erased",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="Until it has, ingest need not look for tombstones.",
            ),
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the trace's id, which an app may have made from anything.", max_length=32
                    ),
                ),
                (
                    "swept",
                    models.BooleanField(
                        default=False, help_text="Whether the last copies, as in the database's log, are gone."
                    ),
                ),
                (
                    "track",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tombstones",
                        to="tracking.track",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("swept", False)), fields=["track"], name="tombstones_unswept")
                ],
                "constraints": [models.UniqueConstraint(fields=("track", "digest"), name="one_tombstone_per_trace")],
            },
        ),
    ]
