"""Remembers which traces were erased, without their ids. Call all of this with the track or the traces locked."""

import hashlib
from collections.abc import Iterable

from evalsvc.core.data.db import in_parts
from tracking.models import Tombstone, Track

LOOKUPS_AT_ONCE = 5000


def add(track: Track, trace_ids: Iterable[str]) -> None:
    Track.objects.filter(pk=track.pk, has_erased=False).update(has_erased=True)
    digests = [_digest(track, trace_id) for trace_id in trace_ids]
    # A trace that users share can be erased twice. A sweep that is under way must not count for the second time.
    track.tombstones.filter(digest__in=digests).delete()
    Tombstone.objects.bulk_create(Tombstone(track=track, digest=digest) for digest in digests)


def erased_among(track: Track, trace_ids: Iterable[str]) -> set[str]:
    erased: set[str] = set()
    for some in in_parts(trace_ids, LOOKUPS_AT_ONCE):
        by_digest = {_digest(track, trace_id): trace_id for trace_id in some}
        found = Tombstone.objects.filter(track=track.pk, digest__in=by_digest).values_list("digest", flat=True)
        erased.update(by_digest[digest] for digest in found)
    return erased


def _digest(track: Track, trace_id: str) -> str:
    """Stored, so it must not change, as it would with `SECRET_KEY` in it."""
    return hashlib.blake2b(trace_id.encode(), key=track.uid.bytes, digest_size=16).hexdigest()
