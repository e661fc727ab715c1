"""The verdict that leads a job's and a track's page."""

import html
import re
from datetime import timedelta

from tests.dashboard.test_broken_apps import HOUR, crash, listed, words
from tests.dashboard.test_pages import page
from tests.decisions.kit import grounded, invented
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace, trace_id


def verdict(visitor, path):
    return re.search(r'<section class="card verdict".*?</section>', page(visitor, path), re.DOTALL)[0]


def test_a_track_is_green_only_while_nothing_is_left_out(visitor, track):
    track.score(rag_trace(row=grounded(), start=HOUR))
    assert 'badge good">All OK' in verdict(visitor, track.path)

    track.api.patch(track.path, {"sample_rate": 0})
    track.score(rag_trace(start=HOUR))
    track.send(rag_trace(start=HOUR))

    shown = verdict(visitor, track.path)
    assert ("OK where scored" in shown, "badge good" in shown) == (True, False)
    assert "Left out: 1 sampled out or over budget, 1 waiting." in shown


def test_a_track_leads_to_its_commonest_problem_in_the_charted_time(visitor, track):
    old, new = (
        rag_trace(row=RowFactory(response="I don't know."), start=HOUR - timedelta(days=days)) for days in (40, 0)
    )
    track.score(old, new, crash(start=HOUR), crash(start=HOUR), rag_trace(row=grounded(), start=HOUR))

    shown = verdict(visitor, track.path)

    assert "3 of 4 scored queries are not OK, counting 2 unknown. 2 app errors Most often: Refusal" in words(shown)
    assert "Left out: 1 outside this time." in shown
    link = html.unescape(re.search(r'href="([^"#]*)#list">Read', shown)[1])
    assert listed(visitor.get(track.path + link).text) == {trace_id(new)}


def test_a_job_reads_alike(visitor, api):
    job = api.score([grounded(), invented()], metrics=["faithfulness"])

    assert "50% OK 1 of 2 rows are not OK. Most often: Halluc" in words(verdict(visitor, f"/jobs/{job['eval_uid']}"))


def test_a_search_alone_gets_no_verdict_rather_than_a_bad_one(visitor, api):
    row = {"user_input": "Why?", "retrieved_context_ids": ["a"], "reference_context_ids": ["a"]}
    job = api.score([row], metrics="retrieval_recall")

    shown = verdict(visitor, f"/jobs/{job['eval_uid']}")

    assert ("No verdict" in shown, "% OK" in shown, "badge" in shown) == (True, False, False)


def test_home_reassures_about_alerts_only_once_there_is_a_rule(visitor, track):
    assert "No alert is open" not in page(visitor, "/")

    track.api.post(f"{track.path}/alerts", {"kind": "problems"})

    assert "No alert is open" in page(visitor, "/")
