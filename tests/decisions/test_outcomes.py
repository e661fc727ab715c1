"""A broken candidate is never said to hold."""

import re
from pathlib import Path
from random import Random

import pytest

from evalsvc.scoring.comparison import ComparisonError, Run, compare
from evalsvc.scoring.metrics import METRICS, STANDARD
from tests.decisions.kit import grounded, invented, numbered
from tests.support.api import strict_json

EXAMPLE = Path(__file__).parents[2] / "examples/ferry.jsonl"


def reading(column):
    return [name for name in STANDARD if column in METRICS[name].inputs]


def good(number, question=None, rng=None):
    scores = {name: round(rng.uniform(0.7, 1), 3) if rng else 1 for name in STANDARD} | {"noise_sensitivity": 0}
    return {
        "user_input": f"question {number if question is None else question}",
        "response": f"answer {number}",
        "retrieved_contexts": ["context"],
        "reference": "reference",
        "metadata": {"id": number},
        "metrics": scores,
        "diagnosis": "ok",
    }


def ruined(row):
    return row | {"response": "Penguins.", "metrics": row["metrics"] | dict.fromkeys(reading("response"), 0)}


def emptied(row):
    return row | {"response": " ", "metrics": row["metrics"] | dict.fromkeys(reading("response"))}


def refused(row):
    scores = row["metrics"] | {"faithfulness": None, "noise_sensitivity": None}
    return row | {"response": "That is beyond me.", "metrics": scores, "diagnosis": "refusal"}


def reworded(row):
    return row | {"user_input": f"{row['user_input']}, put another way"}


def stripped(row):
    return row | {"retrieved_contexts": [], "metrics": row["metrics"] | dict.fromkeys(reading("retrieved_contexts"))}


def unjudged(row):
    return row | {"metrics": dict.fromkeys(STANDARD), "null_reasons": dict.fromkeys(STANDARD, "judge_error")}


DAMAGE = [ruined, emptied, refused, reworded, stripped]


def run(rows):
    return Run(rows=[row | {"row_id": row_id} for row_id, row in enumerate(rows)])


def with_damage(count, damage, **options):
    """Compares `count` good rows with a copy in which some, given by their position, are changed."""
    rows = [good(number) for number in range(count)]
    return compare(run(rows), run(damage.get(n, dict)(row) for n, row in enumerate(rows)), **options)


def ids(changes):
    return sorted(change["candidate"]["row_id"] for change in changes)


@pytest.mark.parametrize("seed", range(120))
def test_over_a_fifth_damaged_in_any_mix_never_holds_and_an_unchanged_subset_does(seed):
    rng = Random(seed)
    count, repeats = rng.choice([4, 9, 20, 40, 100, 300]), rng.choice([1, 1, 3])
    rows = [good(number, number // repeats, rng) for number in range(count)]
    # Just over a fifth is the hard case, and so is a mix in which one kind has nearly all.
    hit = set(rng.sample(range(count), rng.choice([count // 5 + 1, rng.randint(count // 5 + 1, count)])))
    weights = [rng.random() ** 4 for _ in DAMAGE]
    damaged = [rng.choices(DAMAGE, weights)[0](row) if n in hit else row for n, row in enumerate(rows)]
    rng.shuffle(damaged)

    assert compare(run(rows), run(damaged))["outcome"] != "holds"
    assert compare(run(rows), run(rng.sample(rows, rng.randint(1, count))))["outcome"] == "holds"


def test_a_few_of_each_kind_of_damage_add_up():
    nearly_a_fifth = dict.fromkeys(range(79), reworded)

    assert with_damage(400, nearly_a_fifth)["outcome"] == "holds"
    assert with_damage(400, {80: ruined, 81: ruined})["outcome"] == "holds"
    assert with_damage(400, nearly_a_fifth | {80: ruined, 81: ruined})["outcome"] == "inconclusive"


@pytest.mark.parametrize(
    ("damage", "reason"), [(emptied, "empty_answer"), (stripped, "nothing_retrieved"), (refused, "refusal")]
)
def test_rows_that_the_app_lost_are_listed_and_over_a_tenth_fail(damage, reason):
    four, five = (with_damage(40, dict.fromkeys(range(lost), damage)) for lost in (4, 5))

    assert [(lost["baseline_row_id"], lost["candidate_row_id"], lost["reason"]) for lost in five["lost_scores"]] == [
        (row_id, row_id, reason) for row_id in range(5)
    ]
    assert ids(five["losses"]) == list(range(5))
    assert five["regressions"] == [f"The app lost 5 of 40 rows (5 {reason.replace('_', ' ')})."]
    assert four["regressions"] == []


def test_rows_won_back_count_against_those_lost():
    rows = [good(number) for number in range(40)]
    before, after = (run(emptied(row) if n in lost else row for n, row in enumerate(rows)) for lost in ({9}, range(5)))

    comparison = compare(before, after)

    assert (comparison["regressions"], ids(comparison["gains"])) == ([], [9])


def test_lost_answers_count_even_where_no_compared_metric_reads_them():
    comparison = with_damage(40, dict.fromkeys(range(6), emptied), metrics=["context_recall"])

    assert (comparison["outcome"], comparison["lost_scores"]) == ("regressed", [])
    assert ids(comparison["losses"]) == list(range(6))


def test_a_judge_that_fails_on_both_sides_shows_nothing():
    rows = [unjudged(good(number)) if number < 10 else good(number) for number in range(40)]

    comparison = compare(run(rows), run(rows))

    assert comparison["outcome"] == "inconclusive"
    assert comparison["doubts"][0].startswith("faithfulness is not shown for 25% of the rows")


def test_reworded_questions_fail_and_point_at_the_column_that_pairs_them():
    damage = dict.fromkeys(range(139), lambda row: ruined(reworded(row)))

    by_question, by_id = with_damage(159, damage), with_damage(159, damage, pair_by=" ID")

    assert re.fullmatch(r"Only 13% of the rows find a partner\..* 'id', with --pair-by\.", *by_question["regressions"])
    assert (by_id["paired_rows"], by_id["metrics"]["faithfulness"]["verdict"]) == (159, "worse")
    with pytest.raises(ComparisonError, match="No row of the baseline has a column 'case'"):
        with_damage(3, {}, pair_by="case")


def test_an_id_pairs_whatever_its_type_and_rows_without_one_do_not():
    before, after = ([good(n) | {"metadata": {"id": key}} for n, key in enumerate(keys)] for keys in (
        [7, 8, None, ""], ["7", 8.0, None, ""]
    ))  # fmt: skip

    assert compare(run(before), run(after), pair_by="id")["unpaired_rows"] == {"baseline": [2, 3], "candidate": [2, 3]}


def test_eight_of_eight_are_worse_on_every_metric_that_moved_and_four_are_inconclusive():
    eight, four = (with_damage(8, dict.fromkeys(range(count), ruined)) for count in (8, 4))

    worse = [name for name, metric in eight["metrics"].items() if metric["verdict"] == "worse"]
    assert worse == [name for name in reading("response") if name != "noise_sensitivity"]
    assert (four["outcome"], four["regressions"]) == ("inconclusive", [])


def test_a_tolerance_forgives_a_fall_that_is_surely_smaller():
    def slightly(row):
        return row | {"metrics": row["metrics"] | {"faithfulness": 0.98}}

    outcomes = [with_damage(40, dict.fromkeys(range(40), slightly), tolerance=x)["outcome"] for x in (None, 0.01, 0.03)]

    assert outcomes == ["regressed", "regressed", "holds"]


def test_a_metric_that_was_asked_for_must_be_on_both_sides():
    narrow = run([good(0) | {"metrics": {"faithfulness": 1}}])

    assert compare(run([good(0)]), narrow, metrics=["faithfulness", "context_recall"])["outcome"] == "regressed"


def test_where_questions_repeat_exactly_the_changed_rows_are_shown_with_gains_apart():
    rows = [good(number, question=number // 3) for number in range(60)]
    before = [ruined(row) if n == 3 else row for n, row in enumerate(rows)]
    after = [ruined(row) if n % 4 == 2 else row for n, row in enumerate(rows)]

    comparison = compare(run(before), run(after[::-1]))

    assert [59 - row_id for row_id in ids(comparison["losses"])[::-1]] == list(range(2, 60, 4))
    assert ids(comparison["gains"]) == [56]
    assert all(change["deltas"] for change in comparison["most_changed"])


def test_the_example_with_its_answers_ruined(api):
    rows = list(map(strict_json, EXAMPLE.read_text().splitlines()))
    baseline = api.score(rows)["eval_uid"]

    def outcome(count):
        spoiled = [row | {"response": "Penguins deliver parcels."} if n < count else row for n, row in enumerate(rows)]
        candidate = api.score(spoiled)["eval_uid"]
        return api.get("/oneshot/compare", baseline=baseline, candidate=candidate).json()["outcome"]

    assert [outcome(count) for count in (0, 4, 8)] == ["holds", "inconclusive", "regressed"]


def test_the_route_takes_the_options_and_refuses_bad_ones(api):
    jobs = {
        side: api.score([row | {"id": n} for n, row in enumerate(rows)], metrics="faithfulness,context_recall")
        for side, rows in {"baseline": numbered(grounded, 6), "candidate": [invented() for _ in range(6)]}.items()
    }
    sides = {side: job["eval_uid"] for side, job in jobs.items()}

    comparison = api.get("/oneshot/compare", **sides, pair_by="id", metrics="faithfulness", tolerance=0.2).json()

    assert (list(comparison["metrics"]), comparison["tolerance"]) == (["faithfulness"], 0.2)
    assert comparison["regressions"] == ["faithfulness is worse by 1.000."]
    for bad in ({"pair_by": "case"}, {"metrics": "honesty"}, {"tolerance": "nan"}, {"tolerance": 5}):
        assert api.get("/oneshot/compare", **sides, **bad).status_code == 422


def test_a_metric_that_the_candidate_left_out_is_not_shown_unless_it_is_set_aside():
    every_row = dict.fromkeys(range(40), lambda row: ruined(row) | {"metrics": {"context_recall": 1}})

    comparison = with_damage(40, every_row)

    assert (comparison["outcome"], comparison["lost_scores"]) == ("inconclusive", [])
    assert comparison["doubts"][0].startswith("The candidate was not scored on faithfulness, ")
    assert with_damage(40, every_row, metrics=["context_recall"])["outcome"] == "holds"


def test_a_metric_that_few_rows_have_must_be_shown_on_those_rows():
    unreferenced = {"reference": None, "metrics": good(0)["metrics"] | dict.fromkeys(reading("reference"))}
    rows = [good(n) if n < 4 else good(n) | unreferenced for n in range(40)]

    def outcome(failed):
        return compare(run(rows), run(unjudged(row) if n in failed else row for n, row in enumerate(rows)))["outcome"]

    assert [outcome(failed) for failed in (range(4), range(3), ())] == ["inconclusive", "inconclusive", "holds"]


def test_a_question_that_is_asked_often_cannot_hide_its_ruined_rows():
    rows = [good(number, question=min(number, 100)) for number in range(140)]

    comparison = compare(run(rows), run(rows[:100] + [ruined(row) for row in rows[100:]]))

    assert comparison["outcome"] == "inconclusive"
    assert comparison["doubts"][0].startswith("faithfulness may be worse by as much as 0.286 with every repeat")


def test_the_same_questions_in_other_numbers_all_have_partners():
    before, after = (run([*map(good, range(10)), *[good(often)] * 30]) for often in (0, 1))

    assert compare(before, after)["outcome"] == "holds"


def test_the_same_answer_is_neither_lost_nor_won_back_when_only_its_diagnosis_differs():
    """Release 0.1.0, another judge, or a run with other metrics may each diagnose it otherwise."""
    plain, refusing = (run(good(n) | {"diagnosis": name} for n in range(40)) for name in ("ok", "refusal"))

    for comparison in (compare(plain, refusing), compare(refusing, plain)):
        assert (comparison["outcome"], comparison["losses"], comparison["gains"]) == ("holds", [], [])


def test_a_ruined_row_is_a_loss_even_if_it_has_a_score_that_the_baseline_lacks():
    before = good(0) | {"metrics": good(0)["metrics"] | {"faithfulness": None}}

    comparison = compare(run([before]), run([ruined(good(0))]))

    assert (ids(comparison["losses"]), comparison["gains"]) == ([0], [])


def test_a_tolerance_forgives_a_rise_in_nulls_that_is_surely_smaller():
    outcomes = [with_damage(400, dict.fromkeys(range(6), unjudged), tolerance=x)["outcome"] for x in (None, 0.01, 0.05)]

    assert outcomes == ["regressed", "regressed", "holds"]
