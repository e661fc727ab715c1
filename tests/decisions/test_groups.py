"""Jobs and tracks, broken down by their metadata."""

import html
import re
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pytest
from django.test import Client
from scipy.stats import hypergeom

from benchmarks.breakdowns import SCORES, SIZES, any_blamed, worse_group_found
from benchmarks.harness.trials import average
from evalsvc.scoring.statistics.groups import Sums, chance_of_so_low
from evalsvc.scoring.statistics.summary import interval_of
from tests.decisions.kit import grounded, invented
from tests.support.api import strict_json
from tests.support.otlp import rag_trace

DEFINE = '{"risk": {"kind": "column", "column": "cost", "higher_is_better": false}}'


def rows_of(make, count, **metadata):
    return [make() | metadata for _ in range(count)]


def job_path(api, rows, metrics="faithfulness", **fields):
    return f"/oneshot/jobs/{api.score(rows, metrics=metrics, **fields)['eval_uid']}"


def costed(api, rows):
    """A job that needs no judge."""
    return job_path(api, [grounded() | {"cost": 0} | row for row in rows], metrics="risk", define=DEFINE)


def breakdown(api, path, by, **filters):
    reply = api.get(f"{path}/groups", by=by, **filters)
    assert reply.status_code == 200, reply.content
    return strict_json(reply.content)


def counts(reply):
    return {group["value"]: group["count"] for group in reply["groups"]}


def page(api, path):
    visitor = Client()
    visitor.force_login(api.user)
    reply = visitor.get(path.removeprefix("/oneshot"))
    assert reply.status_code == 200
    return reply.text


def links(text, holding):
    return [html.unescape(link) for link in re.findall(r'href="([^"]*)"', text) if holding in link]


def test_the_worst_group_is_first_and_rows_without_the_key_are_counted(api):
    rows = rows_of(grounded, 9, topic="fares") + rows_of(invented, 5, topic="pets") + rows_of(grounded, 2)

    reply = breakdown(api, job_path(api, rows), "topic")

    assert reply["groups"][0] == {
        "value": "pets",
        "count": 5,
        "metrics": {"faithfulness": {"mean": 0, "ci95": [0, 0], "count": 5}},
        "diagnoses": {"hallucination": 5},
        "problems": 1,
        "worse_on": ["faithfulness"],
        "more_problems": True,
    }
    assert counts(reply) == {"pets": 5, "fares": 9, None: 2}
    assert [(group["worse_on"], group["problems"]) for group in reply["groups"][1:]] == [([], 0), ([], 0)]
    assert (reply["overall"]["count"], reply["left_out"]) == (16, {"groups": 0, "count": 0})


def test_a_group_of_empty_answers_does_not_look_fine(api):
    rows = rows_of(grounded, 8, topic="fares") + rows_of(grounded, 5, topic="pets", response="")

    worst = breakdown(api, job_path(api, rows), "topic")["groups"][0]

    assert worst["metrics"] == {"faithfulness": {"mean": None, "ci95": None, "count": 0}}
    assert (worst["value"], worst["problems"], worst["more_problems"]) == ("pets", 1, True)


def test_an_own_metric_keeps_its_direction(api):
    costs = {"dear": [0.9, 0.8, 1, 0.7, 0.95, 0.85], "cheap": [0.1, 0.2, 0, 0.3] * 3}
    path = costed(api, [{"plan": plan, "cost": cost} for plan, each in costs.items() for cost in each])

    dear, cheap = breakdown(api, path, "plan")["groups"]

    assert (dear["value"], dear["worse_on"], cheap["worse_on"]) == ("dear", ["risk"], [])
    assert dear["metrics"]["risk"]["ci95"] == pytest.approx(interval_of(costs["dear"]))
    to_rows = links(page(api, f"{path}/groups?by=plan"), "meta.")[0]
    assert to_rows.endswith("?meta.plan=dear&worst=risk#list")
    assert len(links(page(api, to_rows), "/rows/")) == 6


@pytest.mark.parametrize("key", ["7", " a.b__c ", "100%s \"'; --"])
def test_every_value_works_as_a_filter(api, key):
    values = [7, "7", 0.1, 1e-7, 2**70, True, "true", "", " é ", "a&b=c", ["x", 1], {"k": None}, None]
    path = costed(api, [{key: value} for value in values])
    (stored,) = api.get(f"{path}/rows").json()["rows"][0]["metadata"].keys() - {"cost"}

    found = counts(breakdown(api, path, stored))

    assert (found.pop(None), found["7"], found["true"], sum(found.values())) == (1, 2, 2, len(values) - 1)
    for value, count in found.items():
        assert len(api.get(f"{path}/rows", **{f"meta.{stored}": value}).json()["rows"]) == count


def test_the_largest_groups_are_given_and_the_rest_counted(api, monkeypatch):
    monkeypatch.setattr("evalsvc.core.groups.breakdown.MAX_GROUPS", 3)
    values = [*"aaabbcd", *["x" * 1001] * 4, None]
    path = costed(api, [{"user": value} for value in values])

    reply = breakdown(api, path, "user")

    assert counts(reply) == {"a": 3, "b": 2, None: 1}
    assert (reply["left_out"], reply["overall"]["count"]) == ({"groups": 3, "count": 6}, 12)
    assert "leaves out 3 groups with 6 rows" in page(api, f"{path}/groups?by=user")


def test_a_track_takes_the_filters_of_its_queries(api, track):
    def traces(make, count, release, day):
        start = datetime(2026, 1, day, tzinfo=UTC)
        return [rag_trace({"service.version": release}, make(), start=start) for _ in range(count)]

    api.patch(track.path, {"metrics": ["faithfulness"]})
    track.score(*traces(grounded, 6, "1.3", day=1), *traces(invented, 5, "1.4", day=2))
    by_release = partial(breakdown, api, track.path, "service.version")

    worst = by_release()["groups"][0]
    assert (worst["value"], worst["worse_on"], list(worst["metrics"])) == ("1.4", ["faithfulness"], ["faithfulness"])
    assert counts(by_release(until="2026-01-02T00:00Z")) == {"1.3": 6}
    assert counts(by_release(metric="faithfulness", below=0.5)) == {"1.4": 5}
    assert counts(by_release(**{"meta.service.version": "1.3"})) == {"1.3": 6}
    assert counts(by_release(state="sampled_out")) == {}

    (offered,) = links(page(api, f"{track.path}?diagnosis=hallucination"), "/groups")
    assert links(page(api, offered), "meta.") == [f"{track.path}?diagnosis=hallucination&meta.service.version=1.4#list"]


def test_a_key_is_needed_and_outsiders_see_nothing(api, outsider, track):
    for path in (costed(api, [{}]), track.path):
        assert [api.get(f"{path}/groups", **query).status_code for query in ({}, {"by": "a\0"})] == [422, 422]
        assert outsider.get(f"{path}/groups", by="cost").status_code == 404


def test_the_page_offers_keys_that_make_groups_and_leads_to_their_rows(api):
    rows = [{"id": n, "tags": ["a"], "a&b": "<b>#1</b>" if n else "other", "cost": n / 100} for n in range(20)]
    path = costed(api, rows)

    (offered,) = links(page(api, path), "/groups")
    table = page(api, offered)

    assert "<b>#1" not in table
    assert [len(links(page(api, link), "/rows/")) for link in links(table, "meta.")] == [19, 1]
    assert "No row has this key" in page(api, f"{path}/groups?by=colour")
    assert "Break down" not in page(api, job_path(api, [grounded()]))


@pytest.mark.parametrize(("rows", "zeros", "all_zeros"), [(10, 4, 7), (1, 1, 3), (90, 30, 30), (50, 50, 60)])
def test_scores_of_0_and_1_get_fishers_exact_test(rows, zeros, all_zeros):
    def sums(count, zeros):
        return Sums(count, count - zeros, count - zeros, lowest=0, highest=1)

    chance = chance_of_so_low(sums(rows, zeros), sums(100, all_zeros))

    assert np.log(chance) == pytest.approx(hypergeom.logsf(zeros - 1, 100, all_zeros, rows))


@pytest.mark.parametrize("kind", SCORES)
def test_equal_groups_are_seldom_blamed(kind):
    assert average(partial(any_blamed, draw=SCORES[kind], sizes=SIZES["10 groups of 1 to 512"]), 100) <= 0.06


def test_a_worse_group_is_found():
    assert average(partial(worse_group_found, rows=100, fall=0.15), 40) >= 0.9
