"""What a person is asked for each metric. Good is always the better outcome, whichever way the score runs."""

from typing import NamedTuple

from dashboard.pages.reviews.subjects import Subject
from dashboard.wording import label

YES = "Good means yes."
BUILT_IN = {
    "faithfulness": "Do the contexts support everything that the answer claims?",
    "response_relevancy": "Does the answer address the question directly?",
    "context_relevance": "Do the contexts hold what the question needs?",
    "noise_sensitivity": "Is the answer free of wrong claims that it took from the contexts?",
    "answer_correctness": "Is the answer right, going by the reference?",
    "semantic_similarity": "Does the answer mean the same as the reference?",
    "factual_correctness": "Does the answer give the reference's facts, and no others?",
    "context_precision": "Do the useful contexts come before the useless ones?",
    "context_recall": "Do the contexts hold everything that the reference says?",
    "refusal_accuracy": "Did the app answer if the question has an answer, and decline if it has none?",
    "retrieval_recall": "Were all the right documents retrieved?",
    "retrieval_precision": "Are the retrieved documents the right ones, with little else?",
    "retrieval_mrr": "Is a right document at the top?",
    "retrieval_ndcg": "Do the right documents come before the others?",
}


class Question(NamedTuple):
    text: str
    good_means: str = YES


def question_for(subject: Subject, name: str) -> Question:
    metric = subject.collection.catalogue[name]
    if name in BUILT_IN:
        return Question(BUILT_IN[name], YES if metric.higher_is_better else f"{YES} The judge's score is then low.")
    definition = subject.definitions.get(name, {})
    if levels := definition.get("levels"):
        worst, best = (levels[0], levels[-1]) if metric.higher_is_better else (levels[-1], levels[0])
        return Question(definition["question"], f"Good is nearer to “{best}” than to “{worst}”.")
    if definition.get("question"):
        return Question(definition["question"], YES if metric.higher_is_better else "Good means no.")
    end = "high" if metric.higher_is_better else "low"
    return Question(f"Does this deserve a {end} score for “{label(name)}”?", f"{YES} The metric: {metric.meaning}")
