import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tracking", "0007_prompts_and_loss"),
    ]

    operations = [
        migrations.CreateModel(
            name="Facet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "term",
                    models.BigIntegerField(
                        help_text="A digest of the track with the key and value, or with the metric."
                    ),
                ),
                ("started_at", models.DateTimeField()),
                ("score", models.FloatField(null=True)),
                (
                    "trace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tracking.trace"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["term", "started_at", "trace", "score"], name="facets_newest_first"),
                    models.Index(
                        condition=models.Q(("score__isnull", False)), fields=["term", "score"], name="facets_by_score"
                    ),
                ],
            },
        ),
    ]
