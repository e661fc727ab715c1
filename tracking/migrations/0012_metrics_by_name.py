"""An hour's sums had a row for each of nine metrics, by position. They are now kept by name."""

import struct
from typing import Any

from django.db import migrations, models

# The order of the stored rows, which follow two that are not about metrics.
NAMES = (
    "faithfulness",
    "response_relevancy",
    "context_relevance",
    "noise_sensitivity",
    "answer_correctness",
    "semantic_similarity",
    "factual_correctness",
    "context_precision",
    "context_recall",
)
ROW = struct.Struct("<3d")
HOURS_AT_ONCE = 500


def name_metrics(apps: Any, schema_editor: Any) -> None:
    hours, done = apps.get_model("tracking", "TrackHour").objects, 0
    while batch := list(hours.filter(pk__gt=done).order_by("pk").values_list("pk", "sums")[:HOURS_AT_ONCE]):
        for done, sums in batch:
            kept, by_position = bytes(sums[: 2 * ROW.size]), sums[2 * ROW.size :]
            if by_position:
                rows = zip(NAMES, ROW.iter_unpack(by_position), strict=True)
                hours.filter(pk=done).update(sums=kept, metrics={name: row for name, row in rows if row[0]})


class Migration(migrations.Migration):
    dependencies = [("tracking", "0011_named_judges")]

    operations = [
        migrations.AddField("trackhour", "metrics", models.JSONField(default=dict)),
        migrations.RunPython(name_metrics),
    ]
