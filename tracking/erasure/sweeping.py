"""Removes the copies that no transaction reaches. A tombstone shows that this is still to do, so a crash loses none."""

import threading

from django.db.models import Q

from evalsvc.core.data import compaction
from evalsvc.core.data.db import in_batches, writing
from evalsvc.core.models import Submission
from evalsvc.core.signals import queries_erased
from tracking.models import Tombstone, Track

MARKED_AT_ONCE = 500

# Requests that come together then share one rewrite of the database.
_sweeping = threading.Lock()


def sweep_all() -> None:
    for track in Track.objects.filter(pk__in=Tombstone.objects.filter(swept=False).values("track")):
        sweep(track)


def sweep(track: Track) -> None:
    with _sweeping:
        batches = list(in_batches(track.tombstones.filter(swept=False), MARKED_AT_ONCE))
        if not batches:
            return
        queries_erased.send(Track, project=track.project)
        _forget_addresses(track)
        if compaction.wipe_deleted():
            for batch in batches:
                with writing():
                    batch.update(swept=True)


def _forget_addresses(track: Track) -> None:
    """A form's reply is kept with the address that it led to, which may name a trace, a user or a search."""
    page = f"/tracks/{track.uid}"
    telling = Q(location__contains="?") | Q(location__contains="/queries/")
    with writing():
        Submission.objects.filter(telling, location__startswith=page).update(location=page, sealed_reply=None)
