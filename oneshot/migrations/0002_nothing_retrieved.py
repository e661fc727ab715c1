from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("oneshot", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="row",
            name="nothing_retrieved",
            field=models.BooleanField(help_text="Null where 0.1.0 stored it, which did not tell.", null=True),
        ),
    ]
