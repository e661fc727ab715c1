import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("oneshot", "0004_jobs_of_projects"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="judge_name",
            field=models.CharField(default="default", max_length=40),
        ),
        migrations.AddField(
            model_name="job",
            name="scored_again_from",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="oneshot.job"
            ),
        ),
    ]
