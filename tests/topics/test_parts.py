"""Clustering, names and trends, without a model."""

import numpy as np
import pytest

from evalsvc.scoring.topics.clustering import cluster
from evalsvc.scoring.topics.embedder import are_multilingual
from evalsvc.scoring.topics.naming import name_topics
from evalsvc.scoring.topics.trends import find_trends
from evalsvc.scoring.topics.vectors import unit
from tests.topics.kit import REFUNDS


@pytest.mark.parametrize(("subjects", "each"), [(1, 1), (2, 4), (3, 200), (25, 20)])
def test_the_number_of_groups_follows_the_subjects(subjects, each):
    rng = np.random.default_rng(0)
    centres = np.repeat(rng.normal(size=(subjects, 384)), each, axis=0)
    groups = cluster(unit(centres + 0.7 * rng.normal(size=centres.shape)))
    assert sorted(sorted(set(group // each)) for group in groups) == [[subject] for subject in range(subjects)]


def test_unrelated_questions_are_not_forced_together():
    assert len(cluster(unit(np.random.default_rng(0).normal(size=(100, 384))))) == 100


@pytest.mark.parametrize(
    ("questions", "name"),
    [
        (["Is my virtual card ready?", "I need a virtual card", "Where is the virtual card?"], "Virtual card"),
        (["Wie bekomme ich eine Rückerstattung?", "Wann kommt meine Rückerstattung?"], "Rückerstattung"),
        (["Write to email_482913057126 about order 7", "Order 7 is for email_482913057126"], "Order"),
        (["Call phone_482913057126", "email_482913057126"], "Call [phone]"),
        (["How do I enable 2FA?", "I lost my 2FA device"], "2FA"),
        (["Is my S3 bucket public?", "Delete the 2nd S3 bucket", "The 2nd one is AB123456"], "S3 bucket"),
        (["Upgrade Node.js", "Does Node.js 20 work?"], "Node.js"),
        (["iPhone app crashes", "Is there an iPhone app?"], "iPhone app"),
        (["如何申请退款", "退款什么时候到账"], "如何申请退款"),
        (["?" * 100], "?" * 59 + "…"),
    ],
)
def test_a_name_comes_from_the_questions(questions, name):
    assert name_topics([questions, REFUNDS]) == [name, "Refund"]


def test_no_two_topics_share_a_name():
    assert len(set(name_topics([REFUNDS] * 8 + [[], []]))) == 10


def test_a_stray_foreign_question_does_not_call_for_the_larger_model():
    german = ["Wie bekomme ich mein Geld für die Bestellung zurück?"]
    assert not are_multilingual(REFUNDS + german)
    assert are_multilingual(REFUNDS + german * 3)


def test_a_rise_is_told_from_chance():
    rng = np.random.default_rng(0)
    assert sum(bool(find_trends(rng.integers(20, size=800).tolist(), recent=200)) for _ in range(100)) <= 5
    steady = rng.integers(20, size=800).tolist()
    assert find_trends([3] * 40 + [20] * 12 + steady, recent=200) == {3: "growing", 20: "new"}
