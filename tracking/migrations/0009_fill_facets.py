from typing import Any

from django.db import migrations
from django.db.models import Max

from tracking import facets

TRACES_AT_ONCE = 2000


def fill(apps: Any, schema_editor: Any) -> None:
    traces = apps.get_model("tracking", "Trace").objects.order_by("pk")
    done = 0
    while last := traces.filter(pk__gt=done)[:TRACES_AT_ONCE].aggregate(last=Max("pk"))["last"]:
        facets.add(traces.filter(pk__gt=done, pk__lte=last))
        done = last


class Migration(migrations.Migration):
    """Apart from the table's own, since PostgreSQL cannot index a table in the transaction that fills it."""

    dependencies = [("tracking", "0008_facets")]

    operations = [migrations.RunPython(fill)]
