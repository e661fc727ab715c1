"""Reviews of a job's rows, and what they show."""

import csv
import json

import numpy as np
import pytest

from evalsvc.core.made_up import MADE_UP_REVIEWER
from evalsvc.core.models import Review
from evalsvc.core.reviews.agreement import corrected_rate
from evalsvc.core.reviews.progress import Progress
from evalsvc.core.reviews.services import Reviewer, hold_next
from evalsvc.scoring.config import Endpoint, JudgeConfig
from oneshot import services
from oneshot.models import Job, JobStatus
from oneshot.reviews.collection import JobRows
from tests.reviews.kit import RATED, Reviews, is_right, rated_job
from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.team import colleague, signed_in


def row_ids(items):
    return [item["row_id"] for item in items]


def test_the_queue_is_shuffled_fixed_and_blind(api):
    reviews = rated_job(api)
    queue = reviews.queue(100)

    reviews.give(queue[:3] + queue[5:6], is_right)

    assert sorted(row_ids(queue)) == list(range(100)) != row_ids(queue)
    assert reviews.queue(4) == queue[3:5] + queue[6:8]
    assert set(queue[0]) == {"row_id", "user_input", "response", "retrieved_contexts", "reference"}


def test_a_later_review_replaces_ones_own_and_can_be_withdrawn(api):
    mine = rated_job(api, 3)
    theirs = Reviews(colleague(api, "member"), mine.path)
    mine.post({"row_id": 1, "good": True})
    theirs.post({"row_id": 1, "good": True})
    mine.post({"row_id": 1, "good": False, "comment": "On second thoughts."})

    listed = mine.get("reviews")["reviews"]
    assert [(each["reviewer"], each["good"], each["comment"]) for each in listed] == [
        (api.user.username, False, "On second thoughts."),
        (theirs.api.user.username, True, ""),
    ]
    assert (mine.agreement()["split"], mine.agreement()["count"]) == (1, 0)

    assert api.delete(f"{mine.path}/reviews/{listed[0]['review_uid']}").status_code == 200
    assert mine.get("reviews")["reviews"] == listed[1:]


@pytest.mark.parametrize(
    "bad",
    [
        {"row_id": 3, "good": True},
        {"good": True},
        {"row_id": 1},
        {"row_id": 1, "good": "yes"},
        {"row_id": 1, "good": None},
        {"row_id": 1, "good": True, "skipped": True},
        {"row_id": 1, "good": True, "metric": "kindness"},
        {"row_id": 1, "good": True, "comment": "\0"},
    ],
)
def test_one_bad_review_saves_none(api, bad):
    reviews = rated_job(api, 3)

    assert reviews.post({"row_id": 0, "good": True}, bad).status_code == 422
    assert not Review.objects.exists()


def test_a_viewer_reads_reviews_and_gives_none(api):
    viewer = Reviews(colleague(api, "viewer"), rated_job(api, 3).path)

    assert viewer.post({"row_id": 0, "good": True}).status_code == 403
    assert viewer.agreement()["count"] == 0


def test_the_rate_comes_with_the_twentieth_review(api):
    reviews = rated_job(api)
    reviews.give(reviews.queue(19), is_right)
    assert reviews.agreement()["good_rate"] is None

    reviews.give(reviews.queue(1), is_right)
    assert reviews.agreement()["good_rate"]["count"] == 20

    reviews.give(reviews.queue(80), is_right)
    found = reviews.agreement()
    assert found["good_rate"]["estimate"] == pytest.approx(0.7)
    assert (found["count"], found["threshold"], found["warnings"]) == (100, 0.55, [])
    assert found["auroc"] == found["balanced_accuracy"] == pytest.approx((65 / 70 + 1) / 2, abs=1e-6)
    assert sorted(row_ids(found["disagreements"])) == [0, 20, 40, 60, 80]


def test_a_metric_where_lower_is_better_is_turned(api):
    define = json.dumps({"own": {"kind": "pattern", "pattern": "wrong", "higher_is_better": False}})
    reviews = rated_job(api, define=define)
    reviews.give(reviews.queue(40), is_right)

    found = reviews.agreement()

    assert (found["auroc"], found["threshold"], found["disagreements"], found["judge_mean"]) == (1, 0.5, [], 0.3)
    assert found["good_rate"]["judge_weight"] > 0.5


def test_a_judge_that_has_things_backwards_disagrees_on_good_rows_too(api):
    reviews = rated_job(api, 10, define=json.dumps({"own": {"kind": "pattern", "pattern": "wrong"}}))
    reviews.give(reviews.queue(), is_right)

    found = reviews.agreement()

    assert (found["auroc"], found["disagreement_threshold"], found["disagreement_count"]) == (0, 0.5, 10)


def test_rows_with_no_score_count_too(api):
    rows = [{"user_input": f"{n}?", "response": "right", "score": 1} for n in range(15)]
    rows += [{"user_input": f"{n}!", "response": ""} for n in range(15)]
    reviews = Reviews(api, f"/oneshot/jobs/{api.score(rows, **RATED)['eval_uid']}")
    reviews.give(reviews.queue(30), is_right)

    found = reviews.agreement()

    assert (found["judge_mean"], found["good_rate"]["estimate"], found["unscored"]) == (1, 0.5, 15)
    assert (found["judge_count"], found["total"]) == (15, 30)


def test_a_job_that_starts_over_is_not_measured_by_its_old_scores(api):
    reviews = rated_job(api, 30)
    reviews.give(reviews.queue(30), is_right)
    Job.objects.update(status=JobStatus.FAILED)
    assert "The job has failed" in reviews.agreement()["warnings"][0]

    services.retry_job(Job.objects.get())
    found = reviews.agreement()

    assert (found["judge_mean"], found["auroc"], found["disagreements"]) == (None, None, [])
    assert (found["total"], found["good_rate"]["estimate"]) == (30, 0.7)
    assert "The job has not finished" in found["warnings"][0]


def test_made_up_reviews_say_so(api):
    reviews = rated_job(api, 3)
    reviews.give(reviews.queue(), is_right)
    Review.objects.filter(item__lt=2).update(reviewer=MADE_UP_REVIEWER)

    assert reviews.agreement()["warnings"] == ["2 of the reviews were made up for the demo."]


def test_the_worst_rows_by_hand_are_no_sample(api):
    reviews = rated_job(api, 200)
    reviews.give(api.get(f"{reviews.path}/rows", worst="own", limit=40).json()["rows"], is_right)

    found = reviews.agreement()

    assert found["good_rate"] is None
    assert "picked by hand" in found["warnings"][0]


def test_the_worst_rows_by_hand_do_not_bias_the_rate(api, monkeypatch):
    """The same hand-picked reviews, under many orders of the queue."""
    reviews = rated_job(api, 200)
    reviews.give(reviews.queue(200), is_right)
    collection, chance = JobRows(Job.objects.get()), np.random.default_rng(0)
    population, everything = collection.population("own"), Progress(collection, "own")
    monkeypatch.setattr(collection, "population", lambda _: population)
    worst = {key for key, item in everything.items.items() if item.scores["own"] < 0.5}

    estimates = []
    for _ in range(300):
        collection._order = chance.permutation(200).tolist()
        reviewed = worst | set([key for key in collection._order if key not in worst][:20])
        progress = Progress.__new__(Progress)
        vars(progress).update(vars(everything), reviews={key: everything.reviews[key] for key in reviewed})
        estimates.append(corrected_rate(progress)["good_rate"]["estimate"])

    assert np.mean(estimates) == pytest.approx(0.7, abs=0.015)


def test_skips_keep_the_queue_whole_and_many_are_warned_of(api):
    reviews = rated_job(api)
    reviews.give(reviews.queue(70), lambda item: True if is_right(item) else None)

    found = reviews.agreement()

    assert found["sampled"] + found["skipped"] == 70
    assert found["good_rate"]["count"] == found["sampled"]
    assert f"{found['skipped']} of the 70 in the sample were skipped" in found["warnings"][0]


def test_two_people_get_different_rows_and_are_compared_where_they_overlap(api):
    mine = rated_job(api, 10)
    theirs = Reviews(colleague(api, "member"), mine.path)
    queue, progress = mine.queue(10), Progress(JobRows(Job.objects.get()), "own")
    held = [hold_next(progress, Reviewer.of(each.api.user)) for each in (mine, theirs, mine)]
    assert held == row_ids([queue[0], queue[1], queue[0]])

    mine.give(queue, is_right)
    theirs.give(queue, lambda item: is_right(item) and item["row_id"] > 0)

    [pair] = mine.agreement()["reviewers"]
    assert (pair["count"], pair["same"], pair["kappa"]) == (10, 0.9, pytest.approx(0.782609))


def test_another_judge_shares_the_reviews_which_outlive_the_first_job(api, settings, judge):
    rows = [RowFactory(response=text) for text in ["Refunds take 30 days.", "Penguins deliver parcels."] * 3]
    first = api.score(rows, metrics="faithfulness")
    reviews = Reviews(api, f"/oneshot/jobs/{first['eval_uid']}", "faithfulness")
    reviews.give(reviews.queue(), lambda item: "Refunds" in item["response"])
    settings.JUDGE = JudgeConfig(Endpoint("other", judge.url), Endpoint("stub-embeddings", judge.url))
    again = Reviews(api, f"/oneshot/jobs/{services.score_again(Job.objects.get(), 'default').uid}", "faithfulness")
    work()

    judges = again.agreement()["judges"]
    assert {(each["judge"]["model"], each["count"], each["auroc"]) for each in judges} == {
        ("stub", 6, 1),
        ("other", 6, 1),
    }
    assert all(each["tokens_per_item"] > 100 for each in judges)

    api.delete(reviews.path)
    assert again.agreement()["count"] == 6
    api.delete(again.path)
    assert not Review.objects.exists()


def test_a_column_of_ratings_becomes_reviews_and_goes_into_the_csv(api):
    reviews = rated_job(api, 30)

    def take(column):
        return api.post(f"{reviews.path}/ratings", {"metric": "own", "column": column})

    assert "row_id 0 has '0.2'" in take("score").json()["detail"]
    assert (take("none").status_code, Review.objects.count()) == (422, 0)
    assert take("label ").json() == {"saved": 30, "blank": 0}
    assert reviews.agreement()["good_rate"]["estimate"] == pytest.approx(0.7)

    reviews.post({"row_id": 7, "good": False, "comment": "=1+1"})
    file = signed_in(api.user).get(f"/jobs/{Job.objects.get().uid}/result.csv").getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(file.splitlines()))
    assert [row["review.own"] for row in rows[6:8]] == ["true", "false"]
    assert rows[7]["comment.own"] == f"{api.user.username}: =1+1"
