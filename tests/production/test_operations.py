"""Limits, metrics, retries, retention and deletion."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from evalsvc.core.models import StoredCell, User
from evalsvc.core.projects.deletion import purge_deleted_projects
from evalsvc.core.work import presence
from evalsvc.core.work.backlog import Backlog, Turn
from oneshot.models import Job
from oneshot.work import claim_turn
from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.otlp import export, rag_trace, span
from tests.support.track import TrackApi
from tracking import deletion
from tracking.models import SpanChunk, Trace


def test_too_many_unfinished_jobs_is_a_429_for_uploads_alone(api, outsider, settings):
    settings.MAX_UNFINISHED_JOBS = 2
    uids = [api.submit([RowFactory()]) for _ in range(2)]

    refused = api.upload([RowFactory()])

    assert (refused.status_code, refused["Retry-After"]) == (429, "30")
    assert api.job(uids[0])["status"] == "pending"
    assert outsider.upload([RowFactory()]).status_code == 200
    work()
    assert api.upload([RowFactory()]).status_code == 200


def test_a_full_track_asks_for_new_traces_again_later_but_lets_old_ones_finish(track, settings):
    settings.MAX_WAITING_TRACES = 2
    root, *children = rag_trace()
    track.send(children, rag_trace())

    refused = track.post(export(rag_trace()))

    assert (refused.status_code, refused["Retry-After"]) == (503, "2")
    track.score([root])
    track.score(rag_trace())
    assert track.counts() == {"scored": 3}


def test_owners_take_turns_however_long_their_backlogs():
    waiting, served = {1: 5, 2: 1, 3: 2}, []

    def claim(owner):
        waiting[owner] -= 1
        return Turn(None, lambda _: served.append(owner), "")

    backlog = Backlog("test", lambda: [owner for owner in waiting if waiting[owner]], claim, measure=None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evalsvc.core.work.backlog.wake", lambda queue: None)
        backlog.drain()

    assert served == [1, 2, 3, 1, 3, 1, 1, 1]


def scrape(client):
    text = client.get("/metrics", headers={"Authorization": "Bearer token"}).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {" ".join([sample.name, *sample.labels.values()]): sample.value for sample in samples}


def test_metrics_are_private(service, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer None"}).status_code == 404
    settings.METRICS_TOKEN = "token"
    assert client.get("/metrics").status_code == 401


def test_metrics_show_the_backlog_and_spending_that_outlives_its_job(track, client, settings, judge):
    settings.METRICS_TOKEN = "token"
    presence.announce()
    uid = track.api.submit([RowFactory(), RowFactory(retrieved_contexts=["[[judge-fails]]"])], metrics="faithfulness")
    track.send(rag_trace())
    Job.objects.update(created_at=timezone.now() - timedelta(hours=1))

    before = scrape(client)
    work()
    track.api.delete(f"/oneshot/jobs/{uid}")
    after = scrape(client)

    assert (before["evalsvc_backlog jobs"], before["evalsvc_backlog traces"], before["evalsvc_workers"]) == (2, 1, 1)
    assert before["evalsvc_backlog_age_seconds jobs"] >= 3600
    assert after["evalsvc_backlog jobs"] == after["evalsvc_backlog_age_seconds traces"] == 0
    assert after["evalsvc_judge_calls_total"] == judge.stats()["chat_calls"]
    assert after["evalsvc_judge_tokens_total prompt"] == judge.stats()["prompt_tokens"]
    assert after["evalsvc_judge_errors_total cell"] == 1


def test_an_operator_cancels_and_retries_a_job_without_paying_twice(api, admin_client):
    uid = api.submit(RowFactory.build_batch(30), metrics="faithfulness", reuse=False)
    claim_turn(api.project.pk)()

    for action, status in (("cancel", "failed"), ("retry", "completed"), ("retry", "completed")):
        admin_client.post("/admin/oneshot/job/", {"action": action, "_selected_action": [Job.objects.get().pk]})
        work()
        assert api.job(uid)["status"] == status

    job = api.job(uid)
    assert (job["summary"]["faithfulness"]["count"], job["usage"]["judge_calls"], job["error"]) == (30, 60, None)


def test_an_operator_retries_a_failed_trace(track, admin_client):
    track.send(rag_trace())
    Trace.objects.update(attempts=5)
    work()
    assert "broke off" in admin_client.get("/admin/tracking/trace/", {"state__exact": "failed"}).text

    admin_client.post("/admin/tracking/trace/", {"action": "retry", "_selected_action": [Trace.objects.get().pk]})
    work()

    assert track.counts() == {"scored": 1}


def test_retention_removes_old_traces_with_their_spans_and_cells(track):
    old, recent = (rag_trace(start=timezone.now() - timedelta(days=days)) for days in (31, 29))
    track.score(old, recent)
    deletion.apply_retention()
    assert track.counts() == {"scored": 2}

    assert track.api.patch(track.path, {"retention_days": 30}).json()["retention_days"] == 30
    deletion.apply_retention()

    assert track.query(old) == {"detail": "Not found."}
    assert (track.counts(), SpanChunk.objects.count(), StoredCell.objects.count()) == ({"scored": 1}, 1, 3)


def test_raw_spans_go_after_seven_days_and_later_ones_are_rejected(track):
    spans = rag_trace()
    track.score(spans)
    query = track.query(spans)
    assert timedelta(days=6.9) < Trace.objects.get().spans_expire_at - timezone.now() <= timedelta(days=7)
    deletion.drop_old_spans()
    assert SpanChunk.objects.exists()

    Trace.objects.update(spans_expire_at=timezone.now())
    deletion.drop_old_spans()

    assert b"over 7 days ago" in track.post(export([span(parent=spans[0])])).content
    assert not SpanChunk.objects.exists()
    assert track.query(spans) == query


def test_deleting_a_user_removes_all_of_theirs_and_nothing_else(api, outsider, admin_client, tmp_path, monkeypatch):
    def census():
        models = [model for app in ("oneshot", "tracking") for model in apps.get_app_config(app).get_models()]
        return [model.objects.count() for model in (StoredCell, *models)], list(tmp_path.rglob("*.json*"))

    outsider.score([RowFactory()])
    before = census()
    api.score([RowFactory()])
    track = TrackApi(api)
    track.send(rag_trace(), rag_trace())
    Trace.objects.update(due_at=timezone.now())
    work()
    monkeypatch.setattr(deletion, "TRACES_DELETED_AT_ONCE", 1)
    monkeypatch.setattr(deletion, "BATCH_TRACES", 1)

    admin_client.post(f"/admin/core/user/{track.api.user.pk}/delete/", {"post": "yes"})
    assert (track.api.get("/tracks").status_code, Trace.objects.count()) == (401, 2)
    deletion.purge_deleted_tracks()
    purge_deleted_projects()

    assert census() == before
    assert not User.objects.filter(pk=track.api.user.pk).exists()
