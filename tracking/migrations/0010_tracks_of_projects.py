from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0003_projects"), ("tracking", "0009_fill_facets")]

    operations = [
        migrations.RenameField("track", "owner", "project"),
        migrations.AlterField(
            "track", "project", models.ForeignKey("core.project", models.PROTECT, related_name="tracks")
        ),
    ]
