"""Leases, reuse, and what a worker does when things go wrong."""

import socket
import uuid
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from evalsvc.core.models import StoredCell, Worker
from evalsvc.core.work import presence
from evalsvc.core.work.leases import MAX_ATTEMPTS
from evalsvc.core.work.presence import this_worker
from evalsvc.scoring import config
from evalsvc.scoring.config import Endpoint
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.samples import Sample
from oneshot.models import Job, Slice
from oneshot.rescue import rescue_jobs
from oneshot.slicing import slice_rows
from oneshot.work import backlog, claim_turn
from tests.support.api import work
from tests.support.factories import RowFactory


def expire_leases():
    Slice.objects.exclude(lease_token=None).update(lease_expires_at=timezone.now() - timedelta(seconds=1))


def test_rows_with_one_question_share_a_slice_up_to_its_size():
    samples = [Sample(question, "a") for question in ["a"] * 15 + ["b"] * 25 + ["a", "c"]]

    assert slice_rows(samples) == [[*range(15), 40], [*range(15, 35)], [*range(35, 40), 41]]


def test_a_held_slice_is_left_alone_until_its_lease_runs_out(api):
    uid = api.submit([RowFactory()])
    stalled_turn = claim_turn(api.project.pk)

    work()
    assert api.job(uid)["status"] == "pending"
    expire_leases()
    work()
    job = api.job(uid)

    assert job["status"] == "completed"
    stalled_turn()
    assert api.job(uid) == job


def test_a_worker_leaves_some_of_the_last_slices_to_another(api, monkeypatch):
    def slices_taken(workers):
        for _ in range(workers):
            Worker.objects.create(
                uid=uuid.uuid4(), judges=this_worker.record.judges, private=False, seen_at=timezone.now()
            )
        uid, held = api.submit(RowFactory.build_batch(80)), []
        monkeypatch.setattr(backlog, "turns_in_hand", lambda owner: len(held) + 1)
        held.extend(iter(lambda: claim_turn(api.project.pk), None))
        api.delete(f"/oneshot/jobs/{uid}")
        Worker.objects.all().delete()
        return len(held)

    assert (slices_taken(workers=1), slices_taken(workers=2)) == (4, 2)


def test_a_slice_that_keeps_killing_workers_fails_its_job_and_blocks_nothing(api):
    poisonous = api.submit([RowFactory()])
    for _ in range(MAX_ATTEMPTS):
        assert claim_turn(api.project.pk)
        expire_leases()

    assert api.score([RowFactory()])["status"] == "completed"
    assert "broke off 5 times on rows 0" in api.job(poisonous)["error"]


def test_a_job_deleted_while_claimed_stores_nothing(api):
    uid = api.submit([RowFactory()])
    turn = claim_turn(api.project.pk)
    api.delete(f"/oneshot/jobs/{uid}")

    turn()

    assert not StoredCell.objects.exists()


def test_the_same_file_again_costs_nothing_unless_reuse_is_off(api):
    rows = RowFactory.build_batch(2)

    first, again, afresh = api.score(rows), api.score(rows), api.score(rows, reuse=False)

    assert again["usage"] == dict.fromkeys(first["usage"], 0) | {"cells_reused": 18}
    assert api.result(again["eval_uid"])["rows"] == api.result(first["eval_uid"])["rows"]
    assert afresh["usage"] == first["usage"]


def test_a_changed_answer_reuses_only_the_metrics_that_do_not_read_it(api):
    row = RowFactory()
    api.score([row])

    assert api.score([row | {"response": "Something else."}])["usage"]["cells_reused"] == 3


def test_nothing_is_reused_across_owners_or_judges_or_from_deleted_jobs(api, outsider, settings):
    rows = [RowFactory()]
    first = api.score(rows)

    foreign = outsider.score(rows)
    outsider.delete(f"/oneshot/jobs/{foreign['eval_uid']}")
    after_deletion = outsider.score(rows)
    settings.JUDGE = replace(settings.JUDGE, chat=replace(settings.JUDGE.chat, model="another"))

    assert foreign["usage"] == after_deletion["usage"] == api.score(rows)["usage"] == first["usage"]


def test_failed_cells_are_not_reused(api):
    rows = [RowFactory(retrieved_contexts=["[[judge-fails]]"])]
    api.score(rows, metrics="context_recall")

    assert api.score(rows, metrics="context_recall")["usage"]["cells_reused"] == 0


def test_an_outage_uses_no_attempt_and_fails_the_job_after_30_minutes(api, settings):
    with socket.socket() as nobody_listening:
        nobody_listening.bind(("127.0.0.1", 0))
        down = Endpoint("stub", f"http://127.0.0.1:{nobody_listening.getsockname()[1]}/v1")
        settings.JUDGE = replace(settings.JUDGE, chat=down)

        waiting = api.score([RowFactory()], metrics="faithfulness")
        assert (waiting["status"], Slice.objects.get().attempts) == ("processing", 0)

        Job.objects.update(waiting_since=timezone.now() - timedelta(minutes=31))
        Slice.objects.update(due_at=timezone.now())
        work()

    failed = api.job(waiting["eval_uid"])
    assert (failed["status"], failed["waiting_reason"]) == ("failed", None)
    assert failed["error"] == f"Gave up after waiting for 30 minutes. {waiting['waiting_reason']}"


def test_an_unknown_model_fails_the_job_at_once(api, settings, judge):
    settings.JUDGE = replace(settings.JUDGE, chat=Endpoint("stub", f"{judge.url}/wrong"))

    job = api.score([RowFactory()])

    assert job["status"] == "failed"
    assert "EVALSVC_JUDGE_" in job["error"]


def test_a_job_is_never_scored_by_two_judges(api, settings, monkeypatch):
    uid = api.submit(RowFactory.build_batch(21), metrics="semantic_similarity")
    claim_turn(api.project.pk)()
    settings.JUDGE = replace(settings.JUDGE, embeddings=replace(settings.JUDGE.embeddings, model="another"))
    presence.announce()
    monkeypatch.setattr(this_worker, "awake_since", timezone.now() - timedelta(hours=1))

    work()
    assert api.job(uid)["progress"]["rows_done"] == 20
    rescue_jobs()

    assert "the judge's settings changed" in api.job(uid)["error"]


def upgrade(settings, monkeypatch):
    monkeypatch.setattr(config, "SCORING_VERSION", config.SCORING_VERSION + 1)
    settings.JUDGE = replace(settings.JUDGE)


def test_an_upgrade_starts_a_running_job_again_once_the_old_workers_are_gone(api, settings, monkeypatch):
    uid = api.submit(RowFactory.build_batch(21), metrics="semantic_similarity")
    Worker.objects.create(uid=uuid.uuid4(), judges=this_worker.record.judges, private=False, seen_at=timezone.now())
    claim_turn(api.project.pk)()
    old_turn = claim_turn(api.project.pk)
    upgrade(settings, monkeypatch)

    rescue_jobs()
    assert api.job(uid)["progress"]["rows_done"] == 20
    Worker.objects.all().delete()
    rescue_jobs()
    old_turn()
    work()

    job = api.job(uid)
    assert (job["status"], job["summary"]["semantic_similarity"]["count"]) == ("completed", 21)
    assert "upgraded while this job ran" in job["warnings"][0]
    assert {cell.digest for cell in StoredCell.objects.all()} == {
        settings.JUDGE.cell_digest(row.sample, METRICS["semantic_similarity"]) for row in Job.objects.get().rows.all()
    }


def test_an_upgrade_only_writes_the_result_of_a_job_whose_rows_are_all_scored(api, settings, monkeypatch):
    uid = api.submit([RowFactory()], metrics="faithfulness")
    claim_turn(api.project.pk)()
    spent, judge_id = api.job(uid)["usage"], settings.JUDGE.identity
    upgrade(settings, monkeypatch)

    rescue_jobs()
    work()

    result = api.result(uid)
    assert (result["usage"], result["judge_id"], result["warnings"]) == (spent, judge_id, [])


def test_a_worker_that_slept_does_not_take_its_own_job_for_abandoned(api, monkeypatch):
    uid = api.submit(RowFactory.build_batch(21), metrics="semantic_similarity")
    claim_turn(api.project.pk)()
    monkeypatch.setattr(this_worker, "awake_since", timezone.now() - timedelta(hours=2))
    monkeypatch.setattr(this_worker, "seen_at", timezone.now() - timedelta(hours=1))

    rescue_jobs()
    presence.announce()

    assert api.job(uid)["status"] == "processing"
    assert not this_worker.knows_who_is_gone()


def test_a_private_worker_and_the_shared_ones_leave_each_others_jobs_alone(api, monkeypatch):
    shared = api.submit([RowFactory()])
    monkeypatch.setattr(this_worker, "private", True)
    assert api.score([RowFactory()])["status"] == "completed"
    assert api.job(shared)["status"] == "pending"

    private = api.submit([RowFactory()])
    monkeypatch.setattr(this_worker, "private", False)
    work()

    assert (api.job(shared)["status"], api.job(private)["status"]) == ("completed", "pending")
