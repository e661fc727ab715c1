"""The page that defines a metric and tries it."""

import json
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from evalsvc.core.projects.deletion import delete_project
from oneshot.deletion import purge_deleted_jobs
from oneshot.models import Job
from tests.metrics.kit import CITES, GROUNDED, RATING, define
from tests.support.api import work
from tests.support.factories import RowFactory, jsonl
from tests.support.otlp import rag_trace
from tests.support.team import signed_in


def try_it(visitor, **fields):
    page = visitor.post("/own-metrics", {"name": "own", "try": "", **fields}).text
    return re.search(r'hx-get="(/trials/[^"]+)"', page)[1]


def test_a_trial_shows_a_few_rows_and_leaves_nothing(api, outsider):
    job = api.score([RowFactory(response=f"<b>Days</b> [{n}]") for n in range(8)], metrics="faithfulness")
    visitor = signed_in(api.user)

    trial = try_it(visitor, **CITES, source=f"job {job['eval_uid']}")
    work()

    page = visitor.get(trial).text
    assert re.findall(r"<mark[^>]*>(.*?)</mark>", page) == ["[0]", "[1]", "[2]", "[3]", "[4]"]
    assert "<b>" not in page
    assert signed_in(outsider.user).get(trial).status_code == 404
    assert (len(api.get("/oneshot/jobs").json()["jobs"]), api.get("/metrics").json()["metrics"]) == (1, [])

    Job.objects.exclude(deleted_at=None).update(deleted_at=timezone.now() - timedelta(seconds=1))
    purge_deleted_jobs()
    assert Job.objects.count() == 1


def test_a_rubric_is_tried_on_a_tracks_queries(track):
    track.score(rag_trace())
    visitor = signed_in(track.api.user)

    trial = try_it(visitor, **GROUNDED, source=f"track {track.uid}")
    work()

    assert "is in the contexts." in visitor.get(trial).text


def test_a_column_is_tried_on_rows_with_no_answer_and_the_trial_goes_with_its_project(api):
    job = api.score([{"user_input": "Why?", "rating": 0.25}], define=json.dumps({"own": RATING}), metrics="own")
    visitor = signed_in(api.user)

    trial = try_it(visitor, **RATING, source=f"job {job['eval_uid']}")
    work()
    assert "0.25" in visitor.get(trial).text

    delete_project(Job.objects.first().project)
    assert not Job.objects.exists()


def test_a_trial_that_cannot_run_says_why(api):
    def page(**fields):
        return signed_in(api.user).post("/own-metrics", {"name": "own", "try": "", "source": "typed", **fields}).text

    assert "no answer to try it on" in page(**CITES)
    assert "missing )" in page(kind="pattern", pattern="(", response="Yes.")
    assert "no more than 1000" in page(**GROUNDED, levels="bad\n" + "good" * 300, response="Yes.")
    assert "It needs rating, which no row has." in page(kind="column", column="rating", response="Yes.")


def test_saving_the_form_changes_only_what_was_edited(api):
    created = define(api, "own", GROUNDED | {"levels": ["very\nbad", "good"], "higher_is_better": False})
    visitor = signed_in(api.user)
    shown = visitor.get("/own-metrics/own").context["form"].initial
    levels = shown["levels"].replace("\n", "\r\n") + "\r\n"

    visitor.post("/own-metrics/own", shown | {"levels": levels, "pattern": "left over", "meaning": "New."})

    assert api.get("/metrics/own").json() == created | {"meaning": "New."}


@pytest.mark.parametrize(
    ("ticked", "scored"),
    [(["own"], {"own", "response_relevancy"}), (["own", "faithfulness"], {"own"})],
    ids=["alone", "with a built-in one"],
)
def test_a_tick_on_an_own_metric_adds_it_to_an_upload(api, ticked, scored):
    define(api, "own", CITES)
    define(api, "unticked", CITES)
    file = SimpleUploadedFile("a.jsonl", jsonl([{"user_input": "Why?", "response": "So [1]."}]))

    signed_in(api.user).post("/jobs", {"file": file, "metrics": ticked})

    assert set(Job.objects.get().metrics) == scored


def test_a_first_tick_on_an_own_metric_keeps_a_tracks_built_in_ones(track):
    define(track.api, "own", CITES)
    track.score(rag_trace(row={"user_input": "Why?", "response": "So [1].", "retrieved_contexts": ["So."]}))
    visitor, form = signed_in(track.api.user), {"name": "bot", "sample_rate": 1, "metrics": ["own"]}
    assert "Your own metrics" not in visitor.get(track.path).text

    visitor.post(f"{track.path}/settings", form)
    assert set(track.detail()["metrics"]) == {"faithfulness", "response_relevancy", "context_relevance", "own"}

    visitor.post(f"{track.path}/settings", form)
    assert track.detail()["metrics"] == ["own"]

    track.score(rag_trace())
    assert "Your own metrics do not count here." in visitor.get(track.path).text
