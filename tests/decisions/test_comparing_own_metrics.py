"""Comparisons and rankings know what a user's metric means, and that a refusal can be right."""

import pytest

from evalsvc.scoring.comparison import Run, compare, rank
from tests.decisions.test_outcomes import emptied, good, refused, run

LEAKS = {"kind": "pattern", "pattern": "@", "higher_is_better": False}


def with_own(definition, value):
    rows = [good(n) | {"row_id": n, "metrics": {"faithfulness": 1, "own": value}} for n in range(20)]
    return Run(rows=rows, definitions={"own": definition})


def unanswerable(row, score=0):
    scores = row["metrics"] | {"refusal_accuracy": score}
    return row | {"metadata": {"Answerable": False}, "metrics": scores, "diagnosis": "hallucination"}


def rightly_refused(row):
    row = unanswerable(refused(row), score=1)
    scores = row["metrics"] | {"response_relevancy": 0, "context_recall": None}
    return row | {"response": "I don't know.", "retrieved_contexts": [], "metrics": scores, "diagnosis": "ok"}


def test_a_metric_of_ones_own_has_its_own_direction():
    tight, leaky = with_own(LEAKS, 0), with_own(LEAKS | {"meaning": "In other words."}, 1)

    assert compare(tight, leaky)["regressions"] == ["own is worse by 1.000."]
    assert compare(leaky, tight)["metrics"]["own"]["verdict"] == "better"
    assert rank([leaky, tight])["metrics"]["own"] == {"higher_is_better": False, "best": 1}


def test_a_column_that_the_candidate_left_empty_is_a_loss():
    column = {"kind": "column", "column": "mine"}

    found = compare(with_own(column, 1), with_own(column, None))

    assert (found["outcome"], found["lost_scores"][0]["reason"]) == ("regressed", "missing_input")


@pytest.mark.parametrize("change", [{"pattern": "never"}, {"higher_is_better": True}])
def test_a_metric_that_was_defined_anew_is_not_compared(change):
    runs = [with_own(LEAKS, 0), with_own(LEAKS | change, 0)]

    found, ranking = compare(*runs), rank(runs)

    assert (found["outcome"], list(found["metrics"])) == ("inconclusive", ["faithfulness"])
    assert "The runs define own differently" in found["doubts"][0]
    assert compare(*runs, metrics=["own", "faithfulness"])["outcome"] == "inconclusive"
    assert compare(*runs, metrics=["faithfulness"])["outcome"] == "holds"
    assert "own is left out, since the runs define it differently." in ranking["warnings"]


def test_a_kind_of_a_later_release_is_a_doubt():
    later = with_own({"kind": "script"}, 1)

    assert "This release does not know own" in compare(later, later)["doubts"][0]


def test_learning_to_refuse_is_a_gain_and_forgetting_it_is_a_regression():
    answerable = [good(number) for number in range(20)]
    invents, refuses, is_silent = (
        run(answerable + [make(good(number)) for number in range(20, 40)])
        for make in (unanswerable, rightly_refused, lambda row: emptied(unanswerable(row)))
    )

    learnt = compare(invents, refuses)

    assert (learnt["outcome"], learnt["losses"], learnt["lost_scores"], len(learnt["gains"])) == ("holds", [], [], 20)
    assert learnt["metrics"]["refusal_accuracy"]["verdict"] == "better"
    assert compare(invents, refuses, by="answerable")["outcome"] == "holds"
    forgot = compare(refuses, invents, metrics=["faithfulness"])
    assert forgot["regressions"] == ["The app lost 20 of 40 rows (20 missed refusal)."]
    assert compare(refuses, is_silent, metrics=["faithfulness"])["losses"][0]["reason"] == "empty_answer"
    first = rank([invents, refuses], metrics=["refusal_accuracy", "response_relevancy"])["runs"][0]
    assert (first["position"], first["lost_rows"], first["metrics"]["response_relevancy"]["mean"]) == (1, 0, 1)


def test_jobs_are_compared_by_the_definitions_that_they_ran_with(api, client):
    client.force_login(api.user)
    define = '{"leaks": {"kind": "pattern", "pattern": "@", "higher_is_better": false}}'
    sides = {}
    for side, answer in (("baseline", "Ask us."), ("candidate", "Ask a@example.org.")):
        rows = [{"user_input": f"Who knows {number}?", "response": answer} for number in range(8)]
        sides[side] = api.score(rows, metrics="leaks", define=define)["eval_uid"]

    assert api.get("/oneshot/compare", **sides, metrics="leaks").json()["regressions"] == ["leaks is worse by 1.000."]
    assert api.get("/oneshot/compare", **sides, metrics="other").status_code == 422
    assert "(lower is better)" in client.get("/compare", sides | {"metrics": "leaks"}).text
