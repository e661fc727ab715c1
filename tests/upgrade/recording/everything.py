"""Stores every kind of record, through the API where it has a route, and otherwise as the pages and commands do."""

from contextlib import closing
from unittest.mock import patch

from django.utils import timezone

from evalsvc.core import accounts
from evalsvc.core.work import judging
from evalsvc.scoring.judges.provider.retries import RetryPolicy
from tests.upgrade.clock import stop_at
from tests.upgrade.recording import alerts, jobs, people, privacy, tracks, unfinished
from tests.upgrade.recording.kit import Recording, StrictApi
from tests.upgrade.replay import read_back

# Words that are written afresh for each reply. Later releases are free to change them.
WORDING = ("waiting_reason", "not_ready_reason", "warnings", "regressions")
# The same, for keys that hold stored words in other replies. Each is under the id that it stands beside.
WORDING_BESIDE = {"topic_id": "name", "alert_uid": "name", "track_uid": "metrics_skipped"}


def fill(clock):
    """Returns the content of `expected.json`."""
    recording = Recording(StrictApi(accounts.ensure_user("owner")), clock)
    with closing(judging), patch("evalsvc.scoring.engine.DEFAULT_RETRIES", RetryPolicy(waits=(0.01, 0.01))):
        # Any later part would finish what the last one leaves.
        for part in (people, jobs, tracks, privacy, alerts, unfinished):
            part.add_to(recording)
    stop_at(now := timezone.now())
    expected = recording.expected | {"recorded_at": now.isoformat()}
    return expected | without_wording(read_back(expected, recording.paths))


def without_wording(value):
    if isinstance(value, list):
        return list(map(without_wording, value))
    if not isinstance(value, dict):
        return value
    left_out = {*WORDING, *(name for telltale, name in WORDING_BESIDE.items() if telltale in value)}
    return {name: without_wording(each) for name, each in value.items() if name not in left_out}
