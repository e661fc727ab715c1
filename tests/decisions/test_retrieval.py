"""The metrics on documents' ids. They also show that nothing counts on there being nine."""

import json
import re
from datetime import timedelta
from random import Random

import pytest
import pytrec_eval
from django.utils import timezone
from django.utils.html import strip_tags

from evalsvc.scoring.comparison import Run, compare
from evalsvc.scoring.metrics import STANDARD
from tests.support.factories import RowFactory, jsonl
from tests.support.otlp import rag_trace, span, trace_id
from tests.support.server import migrated, run_cli
from tests.support.team import signed_in
from tests.tracking.test_extraction_ids import BIKES, BOTH, DOGS, ORDER, search, trace
from tracking.alerts.models import AlertRule
from tracking.alerts.series import recent_series
from tracking.models import Trace

MEASURES = {
    "retrieval_recall": "set_recall",
    "retrieval_precision": "set_P",
    "retrieval_mrr": "recip_rank",
    "retrieval_ndcg": "ndcg",
}
ALL = ",".join(MEASURES)


def searched(retrieved, right, question="Where?"):
    return {"user_input": question, "retrieved_context_ids": retrieved, "reference_context_ids": right}


def scored_rows(api, rows, **options):
    return api.result(api.score(rows, **options)["eval_uid"])["rows"]


def test_the_scores_are_trec_evals_and_cost_nothing(api, judge):
    chance = Random(0)
    lists = [[chance.sample(range(12), chance.randint(1, 8)) for _ in range(2)] for _ in range(60)]

    rows = scored_rows(api, [searched(*each) for each in lists], metrics=ALL)

    for row, (retrieved, right) in zip(rows, lists, strict=True):
        evaluator = pytrec_eval.RelevanceEvaluator({"q": {str(each): 1 for each in right}}, set(MEASURES.values()))
        theirs = evaluator.evaluate({"q": {str(each): -rank for rank, each in enumerate(retrieved)}})["q"]
        assert row["metrics"] == pytest.approx({name: theirs[other] for name, other in MEASURES.items()}, abs=1e-6)
    assert not any(judge.stats().values())


@pytest.mark.parametrize(
    ("row", "recall", "precision", "mrr"),
    [
        (searched(["a", "a", 7, 7], ["7", "7"]), 1, 0.5, 0.5),
        (searched([], ["a"]), 0, 0, 0),
        (searched(["a"], []), None, None, None),
        (searched(None, ["a"]), None, None, None),
        ({"user_input": "Where?", " Retrieved_Context_IDs": ["a"], "reference_context_ids": ["a", "b"]}, 0.5, 1, 1),
    ],
)
def test_odd_lists(api, row, recall, precision, mrr):
    found, _ = scored_rows(api, [row, searched(["a"], ["a"])], metrics=ALL)

    assert list(found["metrics"].values())[:3] == [recall, precision, mrr]
    assert found["metadata"] == {name: value for name, value in row.items() if name != "user_input"}


@pytest.mark.parametrize("ids", ["a, b", [1.5], [True], [["a"]], {"a": 1}])
def test_another_shape_is_only_metadata(api, ids):
    job = api.score([RowFactory(retrieved_context_ids=ids, reference_context_ids=["a"])])

    assert job["metrics_computed"] == list(STANDARD)
    assert "`retrieved_context_ids` is not a list of strings or integers on 1 of" in job["warnings"][0]


def test_they_appear_only_when_computed_or_asked_for(api):
    with_ids = api.score([RowFactory(retrieved_context_ids=[1], reference_context_ids=[1])])
    asked = api.score([RowFactory()], metrics="faithfulness,retrieval_mrr")

    assert with_ids["metrics_computed"] == [*STANDARD, *MEASURES]
    assert set(asked["metrics_skipped"]) - set(STANDARD) == {"retrieval_mrr"}
    assert "retrieval_r" not in json.dumps(api.score([RowFactory()]))


def test_the_answer_may_be_left_out_only_if_no_metric_reads_it(api):
    rows = [searched([1], [1]), searched([2], [1])]
    assert [api.upload(rows, **each).status_code for each in ({}, {"metrics": "retrieval_mrr,faithfulness"})] == [
        422
    ] * 2

    job = api.score(rows, metrics=ALL)

    assert (job["analysis"]["diagnoses"], job["warnings"]) == ({"unknown": 1, "retrieval_miss": 1}, [])
    visitor, path = signed_in(api.user), f"/jobs/{job['eval_uid']}"
    assert "Retrieval nDCG" in visitor.get(path).text
    assert "Among those not retrieved: <code>1</code>" in visitor.get(f"{path}/rows/1").text
    assert b"retrieval_ndcg" in visitor.get(f"{path}/result.csv").getvalue()


def test_two_retrievers_are_compared(api):
    good, poor = (
        api.score([searched(found, [1], f"Question {n}?") for n in range(12)], metrics=ALL)["eval_uid"]
        for found in ([1, 2], [2, 1])
    )

    comparison = api.get("/oneshot/compare", baseline=good, candidate=poor).json()

    assert comparison["regressions"] == ["retrieval_mrr is worse by 0.500.", "retrieval_ndcg is worse by 0.369."]
    assert api.get("/oneshot/compare", baseline=good, candidate=good).json()["outcome"] == "holds"
    assert signed_in(api.user).get("/compare", {"baseline": good, "candidate": poor}).status_code == 200


def test_a_metric_of_a_later_release_is_not_passed_over_in_silence():
    row = {"row_id": 0, "user_input": "Why?", "response": "So.", "metrics": {"faithfulness": 1, "later": 1}}
    run = Run(rows=[row | {"row_id": n, "user_input": str(n)} for n in range(40)])

    assert "does not know later" in compare(run, run)["doubts"][0]
    assert compare(run, run, metrics=["faithfulness"])["outcome"] == "holds"


def test_a_track_scores_charts_filters_and_exports_them(api, track):
    def traced(found):
        ids = {"retrieved_context_ids": found, "reference_context_ids": ["a"]}
        return rag_trace({f"evalsvc.metadata.{name}": value for name, value in ids.items()})

    track.score(traced(["a"]), traced(["b", "a"]), rag_trace())

    assert (
        api.get(f"{track.path}/stats", bucket="day").json()["buckets"][-1]["metrics"]["retrieval_mrr"]["mean"] == 0.75
    )
    assert len(track.queries(metric="retrieval_mrr", below=1)) == 1
    assert "Retrieval MRR" in signed_in(api.user).get(track.path).text
    assert api.post(f"{track.path}/alerts", {"metric": "retrieval_mrr"}).status_code == 200
    exported = api.score(api.get(f"{track.path}/export").getvalue(), metrics="retrieval_mrr")
    assert exported["summary"]["retrieval_mrr"]["mean"] == 0.75


def test_the_command_gates_on_them_with_no_model(tmp_path):
    (tmp_path / "found.jsonl").write_bytes(jsonl([searched([2, 1], [1])]))
    env = {"EVALSVC_DATA_DIR": migrated(tmp_path / "data"), "EVALSVC_MODEL_DIR": tmp_path / "no models"}
    env["PYTHONPROFILEIMPORTTIME"] = 1

    run = run_cli("eval", "found.jsonl", "--metrics", ALL, "--require", "retrieval_mrr>=0.9", env=env, cwd=tmp_path)

    assert (run.returncode, "retrieval_mrr is 0.5, and must be >= 0.9" in run.stderr) == (1, True), run.stderr
    assert not re.search(r"\| +(ragas|onnxruntime)\b", run.stderr)
    assert not list((tmp_path / "no models").rglob("*"))


def test_an_alert_sees_known_questions_whose_retrieval_broke(track):
    def asked(found, minutes_ago):
        ids = {"evalsvc.metadata.retrieved_context_ids": [found], "evalsvc.metadata.reference_context_ids": ["a"]}
        return [span({"evalsvc.user_input": "When?", **ids}, start=timezone.now() - timedelta(minutes=minutes_ago))]

    track.api.post(f"{track.path}/alerts", {"metric": "retrieval_recall"})
    track.score(asked("a", 50), asked("a", 40), asked("z", 5))

    assert list(recent_series(AlertRule.objects.get()).values) == [1, 0]


def words_on(api, path):
    return " ".join(strip_tags(signed_in(api.user).get(path).text).split())


def test_the_row_page_shows_the_missed_and_the_ranks(api):
    contexts = [{"id": id_, "text": f"Text {n}."} for n, id_ in enumerate(["x", "x", "<b>"])]
    rows = [
        {"user_input": "Where?", "retrieved_contexts": contexts, "reference_context_ids": ["<b>", "gone"]},
        searched(["x", "y"], ["y"]) | {"retrieved_contexts": ["Whose is this?"]},
        searched(None, ["y"]),
    ]
    uid = api.score(rows, metrics=ALL)["eval_uid"]

    aligned, unaligned, unknown = (words_on(api, f"/jobs/{uid}/rows/{n}") for n in range(3))

    assert "1 of 2 retrieved Missed gone Rank 2 &lt;b&gt;" in aligned
    assert "Context 2 x Text 1. Context 3 &lt;b&gt; Right document Text 2." in aligned
    assert "Rank 2 y" in unaligned
    assert "Context 1 Whose is this?" in unaligned
    assert "Missed" not in unknown


WANTED = {"evalsvc.metadata.reference_context_ids": ["b", "c"]}


def test_an_app_need_only_send_the_right_ids(api, track):
    found, nothing = trace(BOTH, ORDER, stated=WANTED), trace(search(), stated=WANTED)
    stated = trace(BOTH, stated=WANTED | {"evalsvc.metadata.retrieved_context_ids": ["c"]})

    track.score(found, nothing, stated)

    assert [track.query(each)["metrics"]["retrieval_mrr"] for each in (found, nothing, stated)] == [0.5, 0, 1]
    assert track.query(found)["retrieved_context_ids"] == ["a", "b"]
    assert list(track.query(found)["metadata"]) == ["reference_context_ids"]
    page = words_on(api, f"{track.path}/queries/{trace_id(found)}")
    assert "Missed c Rank 2 b" in page
    assert "Context 2 b Right document" in page
    exported = api.score(api.get(f"{track.path}/export").getvalue(), metrics="retrieval_mrr")
    assert exported["summary"]["retrieval_mrr"]["mean"] == 0.5


def test_found_ids_alone_do_not_make_a_query_another(track):
    track.score(trace(BOTH), trace(search((None, DOGS), (None, BIKES))))

    with_ids, without = Trace.objects.order_by("pk")
    assert with_ids.sample.retrieved_context_ids == ("a", "b")
    assert (with_ids.sample_digest, with_ids.metadata) == (without.sample_digest, without.metadata)
