from datetime import timedelta

import pytest
from django.utils import timezone

from evalsvc.core.data import bulk
from tracking.models import Trace, Track


@pytest.mark.parametrize("count", [0, 1, bulk.ROWS_AT_ONCE + 1])
def test_it_stores_what_django_would(track, count):
    now, track_id = timezone.now(), Track.objects.get().pk
    rows = [
        {
            "trace_id": f"{number:032x}",
            "started_at": now - timedelta(seconds=number),
            "due_at": now if number % 2 else None,
            "has_root": bool(number % 3),
            "metadata": {"it's": f"{number}% \N{SNOWMAN}"},
        }
        for number in range(count)
    ]
    fields = [field.attname for field in Trace._meta.concrete_fields if not field.primary_key]
    stored = Trace.objects.order_by("pk")
    Trace.objects.bulk_create(Trace(track_id=track_id, received_at=now, **row) for row in rows)
    expected = list(stored.values(*fields))
    Trace.objects.all().delete()

    pks = bulk.insert_many(Trace(track_id=track_id, received_at=now), rows)

    assert list(stored.values(*fields)) == expected
    assert pks == list(stored.values_list("pk", flat=True))
