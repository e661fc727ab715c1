from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("oneshot", "0002_nothing_retrieved"),
    ]

    operations = [
        migrations.AddField(
            model_name="row",
            name="least_confidence",
            field=models.FloatField(help_text="Of the claims behind faithfulness. It orders ties.", null=True),
        ),
    ]
