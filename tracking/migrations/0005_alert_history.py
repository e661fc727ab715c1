import uuid

import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models


def record_open_alerts(apps: Apps, _: object) -> None:
    """So that no end in a history lacks its start."""
    events = apps.get_model("tracking", "AlertEvent").objects
    for rule in apps.get_model("tracking", "AlertRule").objects.all():
        if rule.firing_since:
            name = f"{rule.metric} {rule.kind}".replace("metric_", "").strip()
            events.create(
                rule=rule, rule_name=name, type="alert.firing", message=rule.message, created_at=rule.firing_since
            )


class Migration(migrations.Migration):
    dependencies = [
        ("tracking", "0004_tallies_and_errors"),
    ]

    operations = [
        migrations.AddField(
            model_name="alertrule",
            name="checked_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="alertrule",
            name="send_after",
            field=models.DateTimeField(help_text="The receiver asked for nothing before this.", null=True),
        ),
        migrations.AddField(
            model_name="alertrule",
            name="url_gone_at",
            field=models.DateTimeField(help_text="When the receiver answered 410.", null=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="early_attempts",
            field=models.PositiveIntegerField(default=0, help_text="Made ahead of time, so they use up no retry."),
        ),
        migrations.AlterField(
            model_name="alertrule",
            name="kind",
            field=models.CharField(
                choices=[
                    ("metric_drop", "A metric falls against its recent past"),
                    ("metric_floor", "A metric is clearly under a floor"),
                    ("problems", "More queries have a problem"),
                    ("errors", "Errors rise"),
                    ("silence", "Traffic goes silent"),
                    ("stalled", "Scoring stalls"),
                    ("budget", "The daily budget is reached"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="alertrule",
            name="resolved_at",
            field=models.DateTimeField(help_text="When it last recovered.", null=True),
        ),
        migrations.CreateModel(
            name="AlertEvent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("rule_name", models.TextField(help_text="As it was then.")),
                (
                    "type",
                    models.CharField(
                        choices=[("alert.firing", "Firing"), ("alert.resolved", "Resolved")], max_length=16
                    ),
                ),
                (
                    "recovered",
                    models.BooleanField(help_text="Of an end: false if the rule only stopped watching.", null=True),
                ),
                ("message", models.TextField()),
                ("trace_ids", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "rule",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="tracking.alertrule"
                    ),
                ),
            ],
        ),
        migrations.RunPython(record_open_alerts, migrations.RunPython.noop),
    ]
