"""A change that ruins one group is found, whatever it does for the others."""

import pytest

from evalsvc.scoring.comparison import ComparisonError, compare, keys_to_group_by
from tests.decisions.kit import grounded, invented
from tests.decisions.test_outcomes import emptied, good, refused, ruined, run, unjudged


def in_groups(**sizes):
    values = [value for value, size in sizes.items() for _ in range(size)]
    return [labelled(good(number), value) for number, value in enumerate(values)]


def labelled(row, value):
    return row | {"metadata": row["metadata"] | {"topic": value}}


def where(value, change, rows):
    return [change(row) if row["metadata"]["topic"] == value else row for row in rows]


def by_topic(baseline, candidate, **options):
    return compare(run(baseline), run(candidate), by="topic", **options)


def outcomes(comparison):
    return [(group["value"], group["outcome"]) for group in comparison["groups"]]


def test_a_ruined_group_is_named_though_another_makes_up_for_it():
    rows = in_groups(billing=15, delivery=200, refunds=15)
    baseline, candidate = where("billing", ruined, rows), where("refunds", ruined, rows)

    whole, grouped = compare(run(baseline), run(candidate), tolerance=0.1), by_topic(baseline, candidate, tolerance=0.1)

    assert whole["outcome"] == "holds"
    assert "groups" not in whole
    assert grouped["outcome"] == "regressed"
    assert grouped["regressions"][0].startswith("Where topic is 'refunds': faithfulness is worse by 1.000.")
    assert outcomes(grouped) == [("refunds", "regressed"), ("billing", "holds"), ("delivery", "holds")]
    assert [group["metrics"]["faithfulness"]["verdict"] for group in grouped["groups"][:2]] == ["worse", "better"]


@pytest.mark.parametrize(
    ("size", "damage", "outcome"),
    [
        (3, emptied, "regressed"),
        (3, refused, "regressed"),
        (2, emptied, "inconclusive"),
        (3, ruined, "inconclusive"),
        (1, ruined, "inconclusive"),
        (3, unjudged, "inconclusive"),
    ],
)
def test_a_small_group_that_breaks_never_holds(size, damage, outcome):
    rows = in_groups(common=200, rare=size)

    found = by_topic(rows, where("rare", damage, rows))

    assert compare(run(rows), run(where("rare", damage, rows)))["outcome"] == "holds"
    assert outcomes(found) == [("rare", outcome), ("common", "holds")]
    assert "'rare'" in (found["regressions"] or found["doubts"])[0]


def test_a_group_that_clearly_lost_more_answers_regresses():
    rows = in_groups(common=200, rare=30)

    found = by_topic(rows, [*rows[:218], *map(emptied, rows[218:])], metrics=["context_recall"])

    assert found["regressions"] == ["Where topic is 'rare': The app lost 12 of 30 rows (12 empty answer)."]


@pytest.mark.parametrize(("kept", "outcome"), [(0, "regressed"), (2, "inconclusive"), (9, "holds")])
def test_a_group_that_the_candidate_drops_does_not_hold(kept, outcome):
    rows = in_groups(common=100, rare=10)

    found = by_topic(rows, rows[: 100 + kept])

    assert (found["outcome"], found["groups"][0]["value"], found["groups"][0]["count"]) == (outcome, "rare", 10)


def test_unchanged_and_improved_groups_hold_however_small_and_a_new_one_is_only_mentioned():
    rows = in_groups(common=100, single=1, pair=2, new=4)

    found = by_topic(where("single", ruined, rows[:-4]), rows)

    assert found["outcome"] == "holds"
    assert {value for value, _ in outcomes(found)} == {"common", "single", "pair"}
    assert "Groups that only the candidate has were not tested: 'new'." in found["warnings"]


def test_the_tolerance_applies_to_each_group():
    rows = in_groups(common=200, rare=20)
    lower = where("rare", lambda row: row | {"metrics": row["metrics"] | {"faithfulness": 0.9}}, rows)

    assert [by_topic(rows, lower, tolerance=each)["outcome"] for each in (0.05, 0.2)] == ["regressed", "holds"]


def test_rows_without_the_key_are_a_group():
    rows = in_groups(common=100) + [good(number) for number in range(100, 105)]

    found = by_topic(rows, [*rows[:100], *map(emptied, rows[100:])])

    assert outcomes(found)[0] == (None, "regressed")
    assert found["regressions"][0].startswith("Where topic is missing: ")


def test_a_new_label_hides_no_loss_and_a_column_that_only_the_candidate_has_will_do():
    rows = in_groups(common=100, rare=4)
    relabelled = by_topic(rows, where("rare", lambda row: labelled(emptied(row), "common"), rows))
    added = by_topic([good(number) for number in range(104)], where("rare", emptied, rows))

    assert outcomes(relabelled) == outcomes(added) == [("rare", "regressed"), ("common", "holds")]
    assert "Rows whose topic differs between the runs were grouped by the baseline's: 4." in relabelled["warnings"]


def test_a_question_that_is_asked_in_two_groups_counts_in_each():
    rows = [labelled(good(number), value) for value in ("north", "south") for number in range(12)]

    found = by_topic(rows, where("south", ruined, rows[::-1]))

    assert outcomes(found) == [("south", "regressed"), ("north", "holds")]
    assert [group["paired_rows"] for group in found["groups"]] == [12, 12]


def test_a_key_that_no_row_has_or_with_too_many_values_is_refused_and_not_offered():
    rows = run(in_groups(common=100, rare=1))

    with pytest.raises(ComparisonError, match="No row has a column 'colour'"):
        compare(rows, rows, by="colour")
    with pytest.raises(ComparisonError, match="'id' has 101 values"):
        compare(rows, rows, by="id")
    assert keys_to_group_by(rows, rows) == ["topic"]


def test_the_route_and_the_page_take_a_key(api, client):
    client.force_login(api.user)
    topics = ["<b>old</b>"] * 12 + ["new"] * 12
    sides = {}
    for side, broken in (("baseline", "new"), ("candidate", "<b>old</b>")):
        rows = [(invented if t == broken else grounded)(number=n) | {"topic": t} for n, t in enumerate(topics)]
        sides[side] = api.score(rows, metrics="faithfulness")["eval_uid"]

    reply = api.get("/oneshot/compare", **sides, by="topic").json()
    page = client.get("/compare", sides | {"by": "topic"}).text

    assert (reply["by"], outcomes(reply)) == ("topic", [("<b>old</b>", "regressed"), ("new", "holds")])
    assert "groups" not in api.get("/oneshot/compare", **sides).json()
    assert api.get("/oneshot/compare", **sides, by="colour").status_code == 422
    assert "by=topic#groups" in client.get("/compare", sides).text
    assert page.index("&lt;b&gt;old&lt;/b&gt;</a>") < page.index(">new</a>")
    assert "No row has a column" in client.get("/compare", sides | {"by": "colour"}).text
