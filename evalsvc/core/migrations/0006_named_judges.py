from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_users_hold_nothing"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="worker",
            name="group",
        ),
        migrations.AddField(
            model_name="worker",
            name="judges",
            field=models.JSONField(default=dict, help_text="The identity and description of each, by name."),
        ),
    ]
