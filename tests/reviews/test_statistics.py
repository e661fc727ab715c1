"""The corrected rate and the measures of agreement, against other libraries and in seeded trials."""

import numpy as np
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from evalsvc.scoring.statistics.concord import concord
from evalsvc.scoring.statistics.good_rate import Population, good_rate
from evalsvc.scoring.statistics.separation import separation


def rows(size, rate=0.7, noise=0.3, seed=0):
    chance = np.random.default_rng(seed)
    good = (chance.random(size) < rate).astype(float)
    return good, np.clip(good + chance.normal(0, noise, size), 0, 1)


def estimated(good, scores, count):
    return good_rate(good[:count], scores[:count], Population.of(scores))


@pytest.mark.parametrize("seed", range(3))
def test_it_is_ppi_plus_plus(seed):
    good, scores = rows(20_000, noise=0.6, seed=seed)
    given = good[:400], scores[:400], scores[400:]

    rate = estimated(good, scores, 400)

    # ppi_py compares with the rows that were not reviewed, and so needs a smaller weight for the same result.
    same_weight = ppi_mean_pointestimate(*given, lam=rate.judge_weight * (1 - 400 / 20_000))
    assert rate.estimate == pytest.approx(same_weight[0], abs=2e-6)
    # Its own tuning always divides by the variance of all scores, where ours takes the sample's if that is larger.
    plain = good[:400].mean()
    assert rate.estimate - plain == pytest.approx(ppi_mean_pointestimate(*given)[0] - plain, rel=0.1)
    assert np.ptp(rate.ci95) == pytest.approx(np.ptp(ppi_mean_ci(*given, alpha=0.05)), rel=0.06)


@pytest.mark.parametrize("true_rate", [0.7, 0.97])
@pytest.mark.parametrize("judge", ["good", "useless", "inverted", "null on the bad", "perfect"])
def test_the_interval_covers_the_truth(true_rate, judge):
    good, scores = rows(2000, true_rate)
    chance = np.random.default_rng(1)
    scores = {
        "good": scores,
        "useless": chance.permutation(scores),
        "inverted": 1 - scores,
        "null on the bad": np.where(good, scores, np.nan),
        "perfect": good,
    }[judge]
    population = Population.of(scores)

    samples = (chance.choice(2000, 30, replace=False) for _ in range(300))
    intervals = (good_rate(good[sample], scores[sample], population).ci95 for sample in samples)

    assert np.mean([low <= good.mean() <= high for low, high in intervals]) >= 0.93


def test_a_good_judge_saves_reviews_and_an_inverted_one_gets_no_weight():
    good, scores = rows(5000)

    helped, inverted = estimated(good, scores, 100), estimated(good, 1 - scores, 100)

    assert helped.worth_reviews > 200
    assert (inverted.judge_weight, inverted.worth_reviews) == (0, 100)
    assert inverted.estimate == pytest.approx(good[:100].mean())


def test_twenty_good_reviews_do_not_show_perfection():
    rate = estimated(np.ones(1000), np.ones(1000), 20)

    assert rate.estimate == 1
    assert rate.ci95[0] < 0.84
    assert estimated(np.ones(1000), np.ones(1000), 19) is None


def test_reviewing_everything_leaves_no_doubt():
    good, scores = rows(30)

    rate = estimated(good, scores, 30)

    assert rate.ci95[0] <= good.mean() <= rate.ci95[1] <= rate.ci95[0] + 2e-6
    assert rate.reviews_to_halve == 0


def test_the_reviews_that_are_said_to_halve_the_interval_do():
    good, scores = rows(20_000, noise=0.8)
    before = estimated(good, scores, 200)

    after = estimated(good, scores, 200 + before.reviews_to_halve)

    assert np.ptp(after.ci95) == pytest.approx(np.ptp(before.ci95) / 2, rel=0.1)


def test_turning_a_population_is_turning_its_scores():
    scores = np.array([0.1, 0.9, np.nan, 0.4])

    assert vars(Population.of(scores).turned()) == pytest.approx(vars(Population.of(1 - scores)))


def test_auroc_and_kappa_are_scikit_learns():
    good, scores = rows(200, noise=0.7)
    scores = scores.round(1)

    assert separation(scores, good == 1).auroc == pytest.approx(roc_auc_score(good, scores), abs=1e-6)
    assert concord(list(zip(good == 1, scores > 0.5, strict=True))).kappa == pytest.approx(
        cohen_kappa_score(good == 1, scores > 0.5), abs=1e-6
    )


def test_a_useless_judge_is_not_flattered_by_its_threshold():
    chance = np.random.default_rng(0)
    found = [separation(chance.random(30), np.arange(30) < 20) for _ in range(100)]

    assert np.mean([each.balanced_accuracy for each in found]) == pytest.approx(0.5, abs=0.03)
    assert np.mean([each.auroc_ci95[0] <= 0.5 <= each.auroc_ci95[1] for each in found]) >= 0.9


def test_a_few_perfect_verdicts_leave_doubt():
    found = separation(np.array([0.9, 0.8, 0.7, 0.2, 0.1]), np.arange(5) < 3)

    assert (found.auroc, found.balanced_accuracy, found.threshold) == (1, 1, 0.45)
    assert max(found.auroc_ci95[0], found.balanced_accuracy_ci95[0]) < 0.7
    assert separation(np.array([0.9, 0.8]), np.array([True, True])) is None
