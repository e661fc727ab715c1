"""A job is saved in short transactions, and large uploads take turns."""

import sys
import threading
from contextlib import contextmanager

import pandas
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.utils import timezone

from evalsvc.core.files import storage, uploads
from oneshot import saving
from oneshot.deletion import purge_deleted_jobs
from oneshot.models import Job, Row
from oneshot.planning import Upload
from oneshot.services import create_job
from oneshot.work import measure
from tests.support.api import work
from tests.support.factories import RowFactory


@pytest.fixture
def rows():
    """Three batches' worth."""
    return RowFactory.build_batch(3, notes="x" * saving.BATCH_CHARACTERS)


@contextmanager
def before_later_batches(act):
    def intercept(execute, sql, *args):
        if sql.startswith('INSERT INTO "oneshot_row"') and Row.objects.exists():
            act()
        return execute(sql, *args)

    with connection.execute_wrapper(intercept):
        yield


def listed(api):
    return api.get("/oneshot/jobs").json()["jobs"]


def test_a_job_is_neither_listed_nor_scored_nor_purged_until_it_is_whole(api, rows):
    seen = []

    def look():
        work()
        purge_deleted_jobs()
        seen.append((Row.objects.filter(scored=False).count(), listed(api)))

    with before_later_batches(look):
        assert api.upload(rows).status_code == 200
    work()

    assert seen == [(1, []), (2, [])]
    assert [job["status"] for job in listed(api)] == ["completed"]
    assert Row.objects.filter(scored=True).count() == 3


def test_a_save_that_fails_midway_leaves_nothing(api, rows, tmp_path):
    def fail():
        raise OperationalError("the connection was lost")

    with before_later_batches(fail):
        assert api.upload(rows).status_code == 503
    purge_deleted_jobs()

    assert (Job.objects.count(), Row.objects.count(), list(tmp_path.rglob("*.jsonl"))) == (0, 0, [])


def test_what_a_crash_leaves_is_no_backlog_and_takes_no_place_in_the_quota(api, rows, settings):
    settings.MAX_UNFINISHED_JOBS = 1
    with before_later_batches(sys.exit), pytest.raises(SystemExit):
        api.upload(rows)

    assert measure() == (0, None)
    uid = api.submit(rows)
    assert (api.job(uid)["status"], Job.objects.get(uid=uid).error) == ("pending", "")


def test_a_file_that_a_crash_leaves_without_rows_is_removed_too(api, rows, tmp_path, monkeypatch):
    store = storage.store
    monkeypatch.setattr(storage, "store", lambda *args: sys.exit(store(*args)))
    with pytest.raises(SystemExit):
        api.upload(rows)
    assert len(list(tmp_path.rglob("*.jsonl"))) == 1

    later = timezone.now() + saving.TIME_TO_SAVE
    monkeypatch.setattr(timezone, "now", lambda: later)
    purge_deleted_jobs()

    assert (Job.objects.count(), list(tmp_path.rglob("*.jsonl"))) == (0, [])


def test_a_file_that_cannot_be_stored_leaves_no_job_to_purge(api, rows, tmp_path):
    (tmp_path / "files").write_text("not a folder")

    assert (api.upload(rows).status_code, Job.objects.count()) == (503, 0)


def test_room_that_other_uploads_took_meanwhile_is_not_counted_on(api, rows, tmp_path, monkeypatch):
    monkeypatch.setattr("evalsvc.core.files.disk._has_room", lambda size: not any(tmp_path.rglob("*.jsonl")))

    reply = api.upload(rows)

    assert (reply.status_code, "disk" in reply.json()["detail"]) == (503, True)
    assert (Row.objects.count(), list(tmp_path.rglob("*.jsonl"))) == (0, [])


def test_what_a_crash_leaves_is_removed_once_its_time_is_up(api, rows, tmp_path, monkeypatch):
    with before_later_batches(sys.exit), pytest.raises(SystemExit):
        api.upload(rows)
    assert (Row.objects.count(), listed(api)) == (1, [])

    later = timezone.now() + saving.TIME_TO_SAVE
    monkeypatch.setattr(timezone, "now", lambda: later)
    purge_deleted_jobs()

    assert (Job.objects.count(), Row.objects.count(), list(tmp_path.rglob("*.jsonl"))) == (0, 0, [])


def test_a_job_whose_rows_may_have_been_purged_is_never_published(api, rows):
    with before_later_batches(lambda: Job.objects.update(deleted_at=timezone.now())):
        assert api.upload(rows).status_code == 503

    assert listed(api) == []


def test_a_small_file_that_unpacks_to_much_is_read_and_saved_as_a_large_one(api, monkeypatch):
    rows = [{"user_input": "q", "response": "a" * uploads.SMALL_UPLOAD_BYTES}] * 2
    file = SimpleUploadedFile("small.parquet", pandas.DataFrame(rows).to_parquet(compression="zstd"))
    intervals = []
    monkeypatch.setattr(sys, "setswitchinterval", intervals.append)

    create_job(Job.objects.get(uid=api.submit([RowFactory()])).project, Upload(file, format="parquet"))

    assert file.size < uploads.SMALL_UPLOAD_BYTES
    assert intervals.count(uploads.SWITCH_SECONDS) == 2


def test_a_large_upload_waits_for_another_and_a_small_one_does_not(api):
    large, usual, entered = uploads.SMALL_UPLOAD_BYTES + 1, sys.getswitchinterval(), threading.Event()

    def second():
        with uploads.giving_way(large):
            entered.set()

    other = threading.Thread(target=second)
    with uploads.giving_way(large):
        other.start()
        assert api.upload([RowFactory()]).status_code == 200
        assert not entered.is_set()
        assert sys.getswitchinterval() < usual
    other.join()

    assert (entered.is_set(), sys.getswitchinterval()) == (True, usual)
