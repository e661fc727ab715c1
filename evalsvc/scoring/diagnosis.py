"""Says in a word whether retrieval or generation failed. `docs/evidence.md` gives the rules."""

import math
from collections.abc import Mapping
from enum import StrEnum

from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.conversation.repeats import repeats_last_answer
from evalsvc.scoring.evidence import EVEN_CHANCE
from evalsvc.scoring.refusals import is_bare_refusal, is_plain_refusal
from evalsvc.scoring.samples import Sample


class Diagnosis(StrEnum):
    OK = "ok"
    RETRIEVAL_MISS = "retrieval_miss"
    HALLUCINATION = "hallucination"
    OFF_TOPIC = "off_topic"
    WRONG_ANSWER = "wrong_answer"
    REFUSAL = "refusal"
    UNKNOWN = "unknown"


RETRIEVAL_FLOOR = 0.5
FAITHFULNESS_FLOOR = 0.75
CORRECTNESS, CORRECTNESS_FLOOR = ("answer_correctness", "factual_correctness"), 0.5
# In order, since an earlier fault tends to cause the later ones. Each reads the first of its metrics that has a score.
RULES = (
    (Diagnosis.RETRIEVAL_MISS, ("context_recall", "context_relevance", "retrieval_recall"), RETRIEVAL_FLOOR),
    (Diagnosis.OFF_TOPIC, ("response_relevancy",), 0.3),
    (Diagnosis.HALLUCINATION, ("faithfulness",), FAITHFULNESS_FLOOR),
    (Diagnosis.WRONG_ANSWER, CORRECTNESS, CORRECTNESS_FLOOR),
)


def diagnose(sample: Sample, cells: Mapping[str, Cell]) -> Diagnosis:
    sample = sample.judged
    if sample.response is None:
        # With no answer nothing is OK, but known documents can still show a miss.
        recall = cells.get("retrieval_recall", Cell()).value
        return Diagnosis.RETRIEVAL_MISS if recall is not None and recall < RETRIEVAL_FLOOR else Diagnosis.UNKNOWN
    if any(cell.null_reason == NullReason.SMALL_TALK for cell in cells.values()):
        # Nothing was asked, so nothing was checked. That clears a pleasantry, and no other reply.
        return Diagnosis.OK if sample.has_courteous_reply else Diagnosis.UNKNOWN
    if sample.is_small_talk:
        return Diagnosis.UNKNOWN
    refused = _has_refused(sample.response, sample.answerable, cells)
    if sample.answerable is False:
        return _of_unanswerable(refused, cells)
    if sample.nothing_retrieved:
        return Diagnosis.RETRIEVAL_MISS
    if refused:
        return Diagnosis.REFUSAL
    unsure = refused is None and sample.answerable is True and "refusal_accuracy" in cells
    diagnosis = _by_scores(cells, undecided=unsure or not sample.response.strip())
    return Diagnosis.OFF_TOPIC if diagnosis != Diagnosis.RETRIEVAL_MISS and _is_behind(sample, cells) else diagnosis


def _is_behind(sample: Sample, cells: Mapping[str, Cell]) -> bool:
    """A reference may show that the same answer was right again."""
    is_right = any((cells[name].value or 0) >= CORRECTNESS_FLOOR for name in CORRECTNESS if name in cells)
    return "response_relevancy" in cells and not is_right and repeats_last_answer(sample)


def _has_refused(response: str, answerable: bool | None, cells: Mapping[str, Cell]) -> bool | None:
    """None where the words do not show it, and no judge has said."""
    if not response.strip():
        return None
    verdict: bool | None = cells.get("refusal_accuracy", Cell()).evidence.get("refused")
    if verdict is not None:
        return verdict
    if is_bare_refusal(response) or (answerable is not None and is_plain_refusal(response)):
        return True
    return cells.get("response_relevancy", Cell()).evidence.get("noncommittal")


def _of_unanswerable(refused: bool | None, cells: Mapping[str, Cell]) -> Diagnosis:
    """There was nothing to retrieve, so all that counts is whether the app declined."""
    if refused:
        return Diagnosis.OK
    if refused is None:
        return Diagnosis.UNKNOWN
    faithfulness = cells.get("faithfulness", Cell()).value
    is_grounded = faithfulness is not None and faithfulness >= FAITHFULNESS_FLOOR
    return Diagnosis.WRONG_ANSWER if is_grounded else Diagnosis.HALLUCINATION


def _by_scores(cells: Mapping[str, Cell], undecided: bool) -> Diagnosis:
    passed = 0
    for diagnosis, metrics, floor in RULES:
        read = [cells[metric] for metric in metrics if metric in cells]
        score = next((cell.value for cell in read if cell.value is not None), None)
        if score is None:
            undecided |= any(cell.null_reason != NullReason.MISSING_INPUT for cell in read)
        elif diagnosis == Diagnosis.HALLUCINATION and (chance := _chance_of_false_alarm(read[0])) is not None:
            if chance < EVEN_CHANCE:
                return diagnosis
            # Doubt is no proof of invention, and none of a good answer either.
            undecided |= score < floor
            passed += 1
        elif score < floor and not (diagnosis == Diagnosis.WRONG_ANSWER and _only_says_more(cells)):
            return diagnosis
        else:
            passed += 1
    return Diagnosis.OK if passed and not undecided else Diagnosis.UNKNOWN


def _chance_of_false_alarm(cell: Cell) -> float | None:
    """That a person would accept all the claims that the judge did not. `None` without such claims or a confidence."""
    chances = [claim.get("confidence") for claim in cell.evidence.get("claims", []) if not claim["supported"]]
    return math.prod(chances) if chances and None not in chances else None


def _only_says_more(cells: Mapping[str, Cell]) -> bool:
    """Whether the answer holds all of the reference, and the contexts support all that it adds."""
    found = cells.get("answer_correctness", Cell()).evidence
    # An LLM may list a contradiction as a wrong claim and forget what it contradicts. The embedded judge checks both.
    compared = any(claim["supported"] or "confidence" in claim for claim in found.get("claims", []))
    lacks = any(cells[name].evidence.get("missing") for name in CORRECTNESS if name in cells)
    return compared and not lacks and cells.get("faithfulness", Cell()).value == 1
