from collections import Counter
from datetime import UTC
from itertools import groupby
from typing import Any

from django.db import migrations, models
from django.db.models.functions import TruncHour

# The sums of an hour with no scored query: eleven rows of three zeros, each a double.
NO_SUMS = bytes(11 * 3 * 8)


def tally_hours(apps: Any, schema_editor: Any) -> None:
    """The database does the counting, so only a few rows for each hour come back, and those as a stream."""
    trace, track_hour = apps.get_model("tracking", "Trace"), apps.get_model("tracking", "TrackHour")
    groups = (
        trace.objects.filter(state__in=["scored", "sampled_out", "over_budget"])
        .annotate(hour=TruncHour("started_at", tzinfo=UTC))
        .values_list("track", "hour", "state", "status", "diagnosis")
        .annotate(models.Count("pk"))
        .order_by("track", "hour")
    )
    for (track_id, hour), rows in groupby(groups.iterator(), key=lambda row: row[:2]):
        tallies: Counter[str] = Counter()
        for *_, state, status, diagnosis, count in rows:
            tallies[diagnosis if state == "scored" else "unscored"] += count
            if state != "scored" and status == "error":
                tallies["unscored_errors"] += count
        if not track_hour.objects.filter(track_id=track_id, hour=hour).update(tallies=tallies):
            track_hour.objects.create(track_id=track_id, hour=hour, sums=NO_SUMS, latencies=b"", tallies=tallies)


class Migration(migrations.Migration):
    dependencies = [
        ("tracking", "0003_track_resumed_at"),
    ]

    operations = [
        migrations.AddField(
            model_name="trace",
            name="error",
            field=models.TextField(help_text="What the app said when it failed.", null=True),
        ),
        migrations.AddField(
            model_name="trackhour",
            name="tallies",
            field=models.JSONField(default=dict),
        ),
        migrations.RunPython(tally_hours, migrations.RunPython.noop),
    ]
