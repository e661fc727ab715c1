"""Choosing among the operator's judges, and seeing where they differ."""

import uuid
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from evalsvc.core.models import Worker
from evalsvc.core.operations.checkup import CheckFailedError, checks
from evalsvc.core.work import presence
from evalsvc.core.work.presence import this_worker
from evalsvc.environment import OPENAI_URL, Environment, unknown_variables
from evalsvc.scoring.config import Endpoint
from oneshot.rescue import rescue_jobs
from oneshot.work import claim_turn
from tests.decisions.kit import grounded, invented
from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace
from tests.support.provider import says, scripted_provider
from tests.support.team import signed_in
from tracking import work as tracking_work
from tracking.models import JudgeChange


def believe_everything(request):
    answer = request.usual_answer
    for found in answer.get("statements", ()):
        if isinstance(found, dict):
            found["verdict"] = 1
    return says(*[answer] * request.body.get("n", 1))


@pytest.fixture
def lenient(service, settings):
    with scripted_provider() as provider:
        provider.script = believe_everything
        settings.OTHER_JUDGES = settings.OTHER_JUDGES | {
            "lenient": replace(settings.JUDGE, chat=provider.config().chat)
        }
        yield provider


def retire(settings, name):
    settings.OTHER_JUDGES = {other: judge for other, judge in settings.OTHER_JUDGES.items() if other != name}
    presence.announce()


@pytest.mark.parametrize(
    ("given", "url", "key"),
    [
        ({}, "http://usual.test/v1", "usual"),
        ({"BASE_URL": "http://own.test/v1"}, "http://own.test/v1", ""),
        ({"API_KEY": "own"}, OPENAI_URL, "own"),
    ],
)
def test_a_key_goes_only_to_the_address_that_it_came_with(monkeypatch, given, url, key):
    for part, value in {"MODEL": "large", **given}.items():
        monkeypatch.setenv(f"EVALSVC_JUDGES_NEW_MODEL_{part}", value)

    judges = Environment(judge_base_url="http://usual.test/v1", judge_api_key="usual").other_judges()

    assert list(judges) == ["embedded", "new_model"]
    assert judges["new_model"].chat == Endpoint("large", url, key, "EVALSVC_JUDGES_NEW_MODEL")
    assert not any("JUDGES" in warning for warning in unknown_variables())


@pytest.mark.parametrize(
    ("variable", "named"), [("DEFAULT_MODEL", "exists already"), ("NEW_API_KEY", "EVALSVC_JUDGES_NEW_MODEL")]
)
def test_a_judge_needs_a_model_and_a_name_of_its_own(monkeypatch, variable, named):
    monkeypatch.setenv(f"EVALSVC_JUDGES_{variable}", "x")

    with pytest.raises(ImproperlyConfigured, match=named):
        Environment().other_judges()


def test_the_list_has_no_address_and_includes_what_only_a_worker_was_given(api):
    remote = {"remote": {"identity": "1", "kind": "openai", "model": "far"}}
    Worker.objects.create(uid=uuid.uuid4(), judges=remote, private=False, seen_at=timezone.now())

    default, embedded, other = api.get("/judges").json()["judges"]

    assert default == {"name": "default", "kind": "openai", "model": "stub", "default": True}
    assert (embedded["kind"], embedded["default"], other["model"]) == ("embedded", False, "far")
    assert api.score([RowFactory()], judge="remote")["status"] == "pending"


def test_an_unknown_judge_is_refused_with_the_choice(api, track):
    for reply in (
        api.upload([RowFactory()], judge="http://example.test"),
        api.post("/tracks", {"name": "bot", "judge": "other"}),
        api.patch(track.path, {"judge": "other"}),
    ):
        assert (reply.status_code, "choose from default, embedded" in reply.text) == (422, True)


def test_each_job_has_its_own_judges_scores(api, lenient):
    rows = [invented()]
    uids = [api.submit(rows, metrics="faithfulness", **judge) for judge in ({}, {"judge": "lenient"})]
    work()

    found = [
        (job["judge_name"], job["judge"]["model"], job["summary"]["faithfulness"]["mean"]) for job in map(api.job, uids)
    ]

    assert found == [("default", "stub", 0), ("lenient", "chat", 1)]


def test_a_job_that_has_begun_keeps_its_judge_when_that_is_renamed(api, lenient, settings):
    uid = api.submit(RowFactory.build_batch(21), metrics="faithfulness", judge="lenient")
    claim_turn(api.project.pk)()
    settings.OTHER_JUDGES = {"kind": settings.OTHER_JUDGES["lenient"], "lenient": settings.JUDGE}

    work()

    assert api.job(uid)["summary"]["faithfulness"]["mean"] == 1


def test_work_for_a_retired_judge_says_so_and_goes_to_no_other(api, track, lenient, settings, monkeypatch):
    api.patch(track.path, {"judge": "lenient"})
    uid = api.submit([RowFactory()], judge="lenient")
    retire(settings, "lenient")

    track.score(rag_trace())
    assert track.detail()["waiting_reason"] == "No worker has the judge `lenient`."
    assert "No worker has the judge" in signed_in(api.user).get(f"/jobs/{uid}").text
    monkeypatch.setattr(this_worker, "awake_since", timezone.now() - timedelta(hours=1))
    rescue_jobs()
    assert "Score it again with another" in api.job(uid)["error"]

    api.patch(track.path, {"judge": "default"})
    work()
    assert track.counts() == {"scored": 1}


def test_a_named_judges_fault_names_its_own_settings(api, judge, settings):
    wrong = Endpoint("stub", f"{judge.url}/wrong", settings="EVALSVC_JUDGES_NEW")
    settings.OTHER_JUDGES = {"new": replace(settings.JUDGE, chat=wrong)}

    assert "EVALSVC_JUDGES_NEW_" in api.score([RowFactory()], judge="new")["error"]
    with pytest.raises(CheckFailedError, match="EVALSVC_JUDGES_NEW_"):
        checks()["judge new"]()


def test_scoring_again_leads_to_where_the_judges_disagree(api, lenient):
    first = api.score([grounded(), invented(), RowFactory(response="")], metrics="faithfulness")["eval_uid"]
    visitor = signed_in(api.user)

    page = visitor.post(f"/jobs/{first}/score-again", {"judge": "lenient"}).url
    work()

    jobs = {"baseline": first, "candidate": page.split("/")[-1]}
    found = api.get("/oneshot/compare", **jobs).json()["agreement"]
    [differing] = found.pop("disagreements")
    assert found == {"same_diagnosis": 1, "undiagnosed": 1, "mean_gaps": {"faithfulness": 0.5}}
    assert (differing["baseline_row_id"], differing["baseline"], differing["candidate"]) == (1, "hallucination", "ok")
    assert f"baseline={first}" in visitor.get(page).text
    shown = visitor.get("/compare", jobs).text
    assert ("Two judges on the same answers" in shown, "Holds" in shown, "Gains" in shown) == (True, False, False)


@pytest.mark.parametrize(
    ("change", "metrics"),
    [
        ({"response": "Ask again."}, "faithfulness,retrieval_recall"),
        ({"retrieved_context_ids": ["wrong"]}, "faithfulness,retrieval_recall"),
        ({}, "faithfulness"),
    ],
)
def test_there_is_no_agreement_to_show_when_more_than_the_judge_differs(api, lenient, change, metrics):
    row = grounded() | {"retrieved_context_ids": ["right"], "reference_context_ids": ["right"]}
    first = api.score([row], metrics="faithfulness,retrieval_recall")["eval_uid"]
    second = api.score([row | change], metrics=metrics, judge="lenient")["eval_uid"]

    assert api.get("/oneshot/compare", baseline=first, candidate=second).json()["agreement"] is None


def test_a_judge_that_fails_is_not_called_stricter(api, lenient):
    rows = [grounded()]
    first = api.score(rows, metrics="faithfulness,semantic_similarity")["eval_uid"]
    lenient.script = lambda _: says("nonsense")
    second = api.score(rows, metrics="faithfulness,semantic_similarity", judge="lenient")["eval_uid"]

    shown = signed_in(api.user).get("/compare", {"baseline": first, "candidate": second}).text

    assert ("Scored by only one judge" in shown, "is stricter" in shown) == (True, False)


def test_a_workers_judge_can_be_chosen_while_it_restarts(api, settings):
    stopped_at = timezone.now() - timedelta(seconds=2 * settings.LEASE_SECONDS)
    far = {"identity": "1", "kind": "openai", "model": "far"}
    Worker.objects.create(uid=uuid.uuid4(), judges={"far": far}, private=False, seen_at=stopped_at)

    assert api.job(api.submit([RowFactory()], judge="far"))["judge_name"] == "far"


def test_a_track_whose_judge_was_retired_can_still_change_its_settings(api, track, lenient, settings):
    api.patch(track.path, {"judge": "lenient"})
    retire(settings, "lenient")

    signed_in(api.user).post(f"{track.path}/settings", {"name": "bot", "judge": "lenient", "sample_rate": 0.5})

    assert (track.detail()["sample_rate"], track.detail()["judge"]) == (0.5, "lenient")


@pytest.mark.parametrize("by_the_operator", [False, True])
def test_the_charts_mark_where_the_judge_changed(api, track, lenient, settings, by_the_operator):
    api.patch(track.path, {"metrics": ["faithfulness"]})
    visitor, now = signed_in(api.user), timezone.now()
    track.score(rag_trace(start=now - timedelta(hours=5)))
    assert "judge-change" not in visitor.get(track.path).text

    if by_the_operator:
        settings.JUDGE = settings.OTHER_JUDGES["lenient"]
    else:
        api.patch(track.path, {"judge": "lenient"})
    for hours in (3, 1):
        track.score(rag_trace(start=now - timedelta(hours=hours)))

    assert [query["metrics"]["faithfulness"] for query in track.queries()] == [1, 1, 0.5]
    assert visitor.get(track.path).text.count('class="judge-change"') == 2  # Diagnoses, and faithfulness.
    assert "judge-change" not in visitor.get(track.path, {"since": (now - timedelta(hours=2)).isoformat()}).text


def test_neither_a_late_trace_nor_a_batch_under_way_moves_the_mark(api, track, lenient):
    def hours_ago(hours):
        return rag_trace(start=now - timedelta(hours=hours))

    now = timezone.now().replace(microsecond=0)
    track.score(hours_ago(60), hours_ago(5))
    track.send(hours_ago(6))
    under_way = tracking_work.claim_turn(api.project.pk)
    api.patch(track.path, {"judge": "lenient"})

    track.score(hours_ago(50))
    under_way()
    track.score(hours_ago(1))

    assert [change.at for change in JudgeChange.objects.all()] == [now - timedelta(hours=5)]
