"""A job's params and name, and the options of the command that give them."""

import json

import pytest

from evalsvc.cli import options
from evalsvc.cli.errors import CommandError
from tests.support.factories import RowFactory


def test_jobs_are_found_by_their_params(api):
    given = [{"branch": "main", "k": 3}, {"branch": "main", "k": 0.5, "rerank": True}, {"branch": "Main", "7": "x"}]
    first = api.score([RowFactory()], params=json.dumps(given[0]), metrics="faithfulness")
    for params in given[1:]:
        api.submit([RowFactory()], params=json.dumps(params))

    def found(**query):
        return [given.index(job["params"]) for job in api.get("/oneshot/jobs", **query).json()["jobs"]]

    assert api.result(first["eval_uid"])["params"] == given[0]
    assert found(**{"param.branch": "main"}) == [1, 0]
    assert found(**{"param.branch": "main"}, status="completed") == [0]
    assert [
        found(**{f"param.{name}": text}) for name, text in (("k", "3"), ("k", "0.5"), ("rerank", "true"), ("7", "x"))
    ] == [[0], [1], [1], [2]]


def test_a_number_is_found_as_it_was_written(api):
    numbers = ["1e-05", "0.30000000000000004", "1e+20", "2.0"]
    for number in numbers:
        api.submit([RowFactory()], params=f'{{"rate": {number}}}')

    for number in numbers:
        [job] = api.get("/oneshot/jobs", **{"param.rate": number}).json()["jobs"]
        assert job["params"] == {"rate": float(number)}


@pytest.mark.parametrize(
    "text", ["k=3", "[1]", '{"k": [1]}', '{"k": null}', '{"k": NaN}', '{"": 1}', r'{"k": "\u0000"}']
)
def test_other_params_are_refused(api, text):
    reply = api.upload([RowFactory()], params=text)

    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, "params")


def test_a_job_is_renamed(api):
    path = f"/oneshot/jobs/{api.submit([RowFactory()])}"

    assert api.patch(path, {"name": "k = 3"}).json()["name"] == "k = 3"
    assert api.patch(path, {"name": " "}).status_code == 422
    assert api.get(path).json()["name"] == "k = 3"


def test_a_param_is_a_number_only_if_it_reads_back_the_same():
    texts = ["k=3", "t=0.5", "on=true", "id=007", "v=1.10", "sha=12e345", "url=a=b", "none="]

    assert list(options.params(texts).values()) == [3, 0.5, True, "007", "1.10", "12e345", "a=b", ""]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[metrics.a]\npattern = "\\d"', "line 2"),
        ("[metric.a]\nkind = 'pattern'", "[metrics.NAME]"),
        ("", "[metrics.NAME]"),
    ],
)
def test_a_bad_file_of_definitions_names_the_cause(tmp_path, text, cause):
    (path := tmp_path / "metrics.toml").write_text(text)

    with pytest.raises(CommandError) as refusal:
        options.definitions(path)
    assert cause in str(refusal.value)
