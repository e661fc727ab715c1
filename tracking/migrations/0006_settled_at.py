from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tracking", "0005_alert_history"),
    ]

    operations = [
        migrations.AddField(
            model_name="trace",
            name="settled_at",
            field=models.DateTimeField(help_text="When a worker last finished with it.", null=True),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                condition=models.Q(("settled_at__isnull", False)), fields=["track", "settled_at"], name="traces_settled"
            ),
        ),
    ]
