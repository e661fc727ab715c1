"""Defining a metric, and what a definition may hold."""

import json

import pytest

from tests.metrics.kit import CITES, GROUNDED, RATING, define
from tests.support.factories import RowFactory


def test_a_metric_is_listed_read_changed_and_deleted(api, outsider):
    created = define(api, "cites", CITES)

    assert created | {"created_at": ""} == CITES | {
        "name": "cites",
        "higher_is_better": True,
        "meaning": "",
        "created_at": "",
    }
    assert api.get("/metrics").json() == {"metrics": [created]}
    assert outsider.get("/metrics").json() == {"metrics": []}
    assert api.post("/metrics", {"name": "cites", **RATING}).status_code == 422

    assert api.patch("/metrics/cites", created | {"meaning": "Cites."}).json() == created | {"meaning": "Cites."}
    changed = api.patch("/metrics/cites", RATING).json()
    assert (changed["column"], changed["meaning"], "pattern" in changed) == ("rating", "Cites.", False)
    assert api.get("/metrics/cites").json() == changed

    assert api.delete("/metrics/cites").status_code == 200
    assert api.get("/metrics/cites").status_code == 404
    assert api.upload([RowFactory()], metrics="cites").status_code == 422
    assert define(api, "cites", CITES)["kind"] == "pattern"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (CITES | {"name": "faithfulness"}, "evalsvc's own"),
        (CITES | {"name": "items"}, "evalsvc's own"),
        (CITES | {"name": "answerable"}, "evalsvc's own"),
        (CITES | {"name": "a__b"}, "single underscores"),
        (CITES | {"name": "Cites"}, "small letters"),
        (CITES | {"name": "x" * 33}, "32"),
        (CITES | {"pattern": "(?=a)b"}, "no lookaround"),
        (CITES | {"pattern": "(a"}, "missing )"),
        (CITES | {"pattern": r"\pL{100}"}, "too complex"),
        (CITES | {"pattern": r"\pL{1000}"}, "too complex"),
        (CITES | {"pattern": "((a{100}){100}){100}"}, "not RE2"),
        (CITES | {"question": "Why?"}, "no field 'question'"),
        (CITES | {"higher_is_beter": False}, "no field 'higher_is_beter'"),
        (CITES | {"higher_is_better": "no"}, "boolean"),
        ({"kind": "rubric"}, "needs this"),
        (GROUNDED | {"levels": ["only one"]}, "at least 2"),
        (GROUNDED | {"levels": ["one", 2]}, "string"),
        ({"kind": "python"}, "not a valid choice"),
    ],
)
def test_a_bad_definition_is_refused_with_its_cause(api, fields, cause):
    fields = {"name": "own", **fields}
    inline = api.upload([RowFactory()], define=json.dumps({fields["name"]: fields}))

    for reply in (api.post("/metrics", fields), inline):
        assert reply.status_code == 422
        assert cause in reply.json()["detail"]


def test_a_metric_cannot_be_renamed(api):
    define(api, "cites", CITES)

    assert api.patch("/metrics/cites", {"name": "other"}).status_code == 422
