"""Several runs in one table, where no run gains by its gaps."""

import json
from random import Random

import pytest

from evalsvc.scoring.comparison import MAX_RUNS, ComparisonError, Run, rank
from tests.decisions.kit import retrieved
from tests.support.factories import RowFactory

EMPTY = {"response": "", "metrics": {"faithfulness": None}}
REFUSED = {"response": "I don't know.", "metrics": {"faithfulness": 1}}
UNJUDGED = {"metrics": {"faithfulness": None}, "null_reasons": {"faithfulness": "judge_error"}}


def scored(name, scores, **about):
    """Each of `scores` is a number, what to put over the row, or None to leave the row out."""
    rows = [
        {"row_id": n, "user_input": f"question {n}", "response": "answer"}
        | (score if isinstance(score, dict) else {"metrics": {"faithfulness": score}})
        for n, score in enumerate(scores)
        if score is not None
    ]
    return Run(name=name, rows=rows, **about)


def verdicts(ranking):
    return [(run["name"], run["metrics"]["faithfulness"]["verdict"]) for run in ranking["runs"]]


def test_runs_come_best_first_with_the_params_that_differ():
    ranking = rank(
        [
            scored("poor", [0.5] * 40, params={"k": 1, "model": "m", "cache": True}),
            scored("close", [0.8] * 38 + [0.6] * 2, params={"k": 3, "model": "m", "cache": 1}),
            scored("top", [0.8] * 40, params={"k": 5, "model": "m", "cache": 1, "extra": "x"}),
        ]
    )

    assert verdicts(ranking) == [("top", "best"), ("close", "no_clear_difference"), ("poor", "worse")]
    assert (ranking["params"], ranking["warnings"]) == (["cache", "extra", "k"], [])
    assert ranking["runs"][2]["params"] == {"cache": True, "k": 1}
    assert ranking["runs"][2]["metrics"]["faithfulness"] == {
        "mean": 0.5,
        "ci95": (0.5, 0.5),
        "count": 40,
        "missing": 0,
        "verdict": "worse",
        "delta": -0.3,
        "delta_ci95": (-0.3, -0.3),
    }


@pytest.mark.parametrize("gap", [EMPTY, REFUSED, UNJUDGED, None], ids=["empty", "refused", "unjudged", "left out"])
@pytest.mark.parametrize("seed", range(5))
def test_a_run_without_the_hard_rows_is_not_the_best(gap, seed):
    rng = Random(seed)
    whole, partial = ([rng.uniform(0.7, 1) for _ in range(30)] for _ in range(2))

    ranking = rank([scored("partial", partial + [gap] * 10), scored("whole", whole + [0] * 10)])

    assert verdicts(ranking) == [("whole", "best"), ("partial", "incomplete")]
    assert any("'partial' has too many gaps" in warning for warning in ranking["warnings"])


def test_a_few_gaps_count_against_a_run_and_a_far_better_run_wins_despite_many():
    few = rank([scored("partial", [0.9] * 38 + [EMPTY] * 2), scored("whole", [0.9] * 38 + [0.1] * 2)])
    many = rank([scored("partial", [0.9] * 32 + [EMPTY] * 8), scored("whole", [0.2] * 40)])

    assert verdicts(few) == [("whole", "best"), ("partial", "no_clear_difference")]
    assert verdicts(many) == [("partial", "best"), ("whole", "worse")]
    assert many["runs"][0]["metrics"]["faithfulness"]["missing"] == many["runs"][0]["lost_rows"] == 8


def test_a_broken_run_takes_nothing_from_the_others():
    ranking = rank([scored("broken", [EMPTY] * 40), scored("poor", [0.5] * 40), scored("top", [0.8] * 40)])

    assert verdicts(ranking) == [("top", "best"), ("poor", "worse"), ("broken", "incomplete")]
    assert [run["metrics"]["faithfulness"]["count"] for run in ranking["runs"]] == [40, 40, 0]


def test_questions_that_one_run_adds_do_not_lift_it_and_other_judges_are_pointed_out():
    padded = scored("padded", [0.5] * 40 + [1] * 400, judge_id="another")

    ranking = rank([padded, scored("poor", [0.5] * 40), scored("top", [0.8] * 40)])

    assert verdicts(ranking) == [("top", "best"), ("padded", "worse"), ("poor", "worse")]
    assert "different judges" in ranking["warnings"][0]
    assert ranking["warnings"][1].endswith("of 'padded' that most runs lack were left out: 400.")


def test_warnings_tell_runs_of_one_name_apart():
    def warned(*params):
        runs = [scored("a.csv", [1] * 39 + [EMPTY], params=each) for each in params]
        return [warning.partition(" lost")[0] for warning in rank(runs)["warnings"]]

    assert warned({"k": 1}, {"k": 2}) == ["'a.csv (k=1)'", "'a.csv (k=2)'"]
    assert warned({}, {}) == ["'a.csv (run 1)'", "'a.csv (run 2)'"]


def test_runs_that_share_no_question_have_no_best_until_they_are_paired_by_an_id():
    runs = [scored("one", [1] * 9), scored("other", [0] * 9)]
    for row in runs[1].rows:
        row.user_input += ", put another way"

    apart = rank(runs)

    assert (apart["sorted_by"], apart["metrics"]) == (None, {})
    assert verdicts(rank(runs, pair_by="row_id")) == [("one", "best"), ("other", "worse")]
    with pytest.raises(ComparisonError, match="No row of 'one' has a column 'case'"):
        rank(runs, pair_by="case")


@pytest.fixture
def jobs(api):
    """The ids of three jobs, which find the right document never, always, and nearly always."""
    return [
        api.score(
            retrieved(found, of=20),
            name=f"<i>k={k}</i>",
            params=json.dumps({"k": k, "branch": "main" if k > 1 else "a&b", "items": True}),
            metrics="retrieval_recall,retrieval_mrr",
        )["eval_uid"]
        for k, found in ((1, 0), (5, 20), (3, 19))
    ]


def test_the_route_ranks_jobs_as_the_function_ranks_their_results(api, jobs):
    reply = api.get("/oneshot/ranking", jobs=",".join(jobs), metrics="retrieval_mrr").json()

    assert [(run["eval_uid"], run["params"]["k"]) for run in reply["runs"]] == [
        (jobs[1], 5),
        (jobs[2], 3),
        (jobs[0], 1),
    ]
    from_files = rank((Run(**api.result(uid)) for uid in jobs), metrics=["retrieval_mrr"])
    assert reply == json.loads(json.dumps(from_files))


def test_the_route_refuses_what_it_cannot_rank(api, outsider, jobs):
    def status(uids, asker=api, **query):
        return asker.get("/oneshot/ranking", jobs=",".join(uids), **query).status_code

    assert status(jobs, outsider) == status([jobs[0], "nonsense"]) == 404
    assert status([jobs[0], jobs[0]]) == status(map(str, range(MAX_RUNS + 1))) == 422
    assert status([*jobs, api.submit([RowFactory()])]) == 422
    assert status(jobs, metrics="faithfulness") == status(jobs, metrics="other") == status(jobs, pair_by="case") == 422


def test_the_pages_filter_rename_and_rank_jobs(api, outsider, client, jobs):
    client.force_login(api.user)

    assert client.post(f"/jobs/{jobs[1]}/rename", {"name": " "}).status_code == 422
    assert '<h1 dir="auto">Wide' in client.post(f"/jobs/{jobs[1]}/rename", {"name": "Wide"}, follow=True).text
    assert "?param.items=true&amp;param.branch=a%26b#" in client.get("/jobs", {"param.items": "true"}).text
    on_main = client.get("/jobs", {"param.branch": "main"}).text
    assert [uid in on_main for uid in jobs] == [False, True, True]
    assert "No job matches" in client.get("/jobs", {"param.k": "9"}).text
    table = client.get("/ranking", {"jobs": jobs}).text
    assert "cannot tell it from <bdi>&lt;i&gt;k=3&lt;/i&gt;</bdi>." in table
    assert f"/compare?baseline={jobs[1]}&amp;candidate={jobs[0]}" in table
    assert client.get("/ranking", {"jobs": jobs[:1]}).status_code == 422
    client.force_login(outsider.user)
    assert client.get("/ranking", {"jobs": jobs}).status_code == 404
    assert client.post(f"/jobs/{jobs[1]}/rename", {"name": "Mine"}).status_code == 404


def test_the_page_names_a_job_that_is_level_on_the_first_metric_and_behind_on_another(api, client):
    def job(name, ids):
        rows = [
            {"user_input": f"Why {n}?", "retrieved_context_ids": ids, "reference_context_ids": ["a"]} for n in range(20)
        ]
        return api.score(rows, name=name, metrics="retrieval_recall,retrieval_mrr")["eval_uid"]

    client.force_login(api.user)
    jobs = [job("early", ["a", "b"]), job("late", ["b", "a"])]

    def page(metrics):
        return client.get("/ranking", {"jobs": jobs, "metrics": metrics}).text

    assert "<bdi>late</bdi> is clearly behind on retrieval mrr." in page("retrieval_recall,retrieval_mrr")
    assert "clearly behind" not in page("retrieval_mrr,retrieval_recall")
