"""The API's names in plain words."""

from typing import NamedTuple

from evalsvc.core.models import KeyScope, Role
from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.columns import META
from evalsvc.scoring.diagnosis import Diagnosis
from tracking.models import TraceState
from tracking.selectors import ANY_QUERY


class Meaning(NamedTuple):
    name: str
    tone: str
    advice: str


DIAGNOSES: dict[str, Meaning] = {
    Diagnosis.OK: Meaning("OK", "good", "Every built-in check that had a score passed."),
    Diagnosis.RETRIEVAL_MISS: Meaning(
        "Retrieval miss", "bad", "The contexts lack what the question needs. Look at the retriever and the index."
    ),
    Diagnosis.HALLUCINATION: Meaning("Hallucination", "bad", "The answer says things that the contexts do not."),
    Diagnosis.OFF_TOPIC: Meaning("Off topic", "bad", "The answer does not address the question. Look at the prompt."),
    Diagnosis.WRONG_ANSWER: Meaning(
        "Wrong answer",
        "bad",
        "The answer disagrees with the reference, leaves much out, or adds much that is unchecked.",
    ),
    Diagnosis.REFUSAL: Meaning(
        "Refusal", "warn", "The app declined to answer. See whether the contexts held the answer."
    ),
    Diagnosis.UNKNOWN: Meaning("Unknown", "plain", "The answer or a score is missing, or a claim is in doubt."),
}
SMALL_TALK = Meaning("Small talk", "plain", "Nothing was asked, so nothing was checked.")
# Small talk that is stored as `ok` is shown apart.
OUTCOMES = DIAGNOSES | {"small_talk": SMALL_TALK}

NULL_REASONS: dict[str, str] = {
    NullReason.MISSING_INPUT: "an input is missing",
    NullReason.EMPTY_INPUT: "an input is empty",
    NullReason.INVALID_VALUE: "the value is no score",
    NullReason.NO_CLAIMS: "no claim to check",
    NullReason.SMALL_TALK: "small talk asks nothing",
    NullReason.TOO_LONG: "too long for the judge",
    NullReason.UNREADABLE_LANGUAGE: "the judge cannot read the language",
    NullReason.JUDGE_ERROR: "the judge failed",
    NullReason.INVALID_REPLY: "the judge's reply was unusable",
}

STATES: dict[str, str] = {
    TraceState.SCORED: "Scored",
    TraceState.WAITING: "Waiting",
    TraceState.NOT_A_QUERY: "Not a query",
    TraceState.SAMPLED_OUT: "Sampled out",
    TraceState.OVER_BUDGET: "Over budget",
    TraceState.FAILED: "Failed",
}


# A query's filter can name several states at once.
LISTED_STATES = STATES | {ANY_QUERY: "Any query, scored or not"}

# What an input is called, and how an app sends it.
INPUTS = {
    "response": ("an answer", "Turn on the instrumentor's capture of content, or set evalsvc.response."),
    "retrieved_contexts": ("contexts", "Record the retriever's documents, or set evalsvc.retrieved_contexts."),
    "reference": ("a reference", "Set evalsvc.reference on a span, or give record_query a reference."),
    "retrieved_context_ids": ("the retrieved ids", "Give each of the retriever's documents an id."),
    "reference_context_ids": ("the right ids", "Set evalsvc.metadata.reference_context_ids to a list."),
    "answerable": ("whether it is answerable", "Set evalsvc.metadata.answerable to true or false."),
}
ABBREVIATIONS = {"mrr": "MRR", "ndcg": "nDCG"}


def label(name: str) -> str:
    return " ".join(ABBREVIATIONS.get(word, word) for word in name.capitalize().split("_"))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def missing_inputs(missing: dict[str, list[str]]) -> list[dict[str, str]]:
    return [
        {
            "column": column,
            "name": _input(column)[0],
            "advice": _input(column)[1],
            "metrics": ", ".join(label(metric).lower() for metric in metrics),
        }
        for column, metrics in missing.items()
    ]


def _input(column: str) -> tuple[str, str]:
    key = column.removeprefix(META)
    return INPUTS.get(column) or (f"the metadata {key}", f"Set evalsvc.metadata.{key} to a score.")


SCOPES = {KeyScope.FULL: "Do everything", KeyScope.READ: "Only read", KeyScope.INGEST: "Only send traces"}
ROLES = {
    Role.VIEWER: "see everything and change nothing",
    Role.MEMBER: "also create, change and delete jobs and tracks",
    Role.OWNER: "also manage members and everyone's keys",
}
