"""Arranges a scored row or query for the page that explains it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dashboard.documents import Document, documents_of
from dashboard.passages import Passage, PassageFinder
from dashboard.wording import SMALL_TALK
from evalsvc.core.models import ScoredSample
from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.conversation import HISTORY, as_history
from evalsvc.scoring.conversation.repeats import repeats_last_answer
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.evidence import is_doubtful
from evalsvc.scoring.metrics.metric import Catalogue


@dataclass(frozen=True)
class Claim:
    number: int
    text: str
    supported: bool
    reason: str
    passage: Passage | None
    confidence: float | None
    doubtful: bool

    @property
    def tone(self) -> str:
        return "good" if self.supported else "warn" if self.doubtful else "bad"


@dataclass(frozen=True)
class Stretch:
    """Part of a context's text, with the claims that it is nearest to."""

    text: str
    claims: list[Claim]


@dataclass(frozen=True)
class Context:
    stretches: list[Stretch]
    verdict: dict[str, Any] | None
    misled: list[str]
    document: Document | None


def explain(sample: ScoredSample, catalogue: Catalogue) -> dict[str, Any]:
    evidence = sample.evidence
    finder = PassageFinder(sample.retrieved_contexts)
    claims = _claims(evidence.get("faithfulness", {}).get("claims", []), finder)
    checks = (evidence.get(name, {}) for name in ("answer_correctness", "factual_correctness", "noise_sensitivity"))
    against_reference = next((check for check in checks if "claims" in check), {})
    documents, inputs = documents_of(sample), sample.sample
    return {
        "sample": sample,
        "has_reasoning": inputs.judged.response != sample.response,
        "history": inputs.history,
        "small_talk": SMALL_TALK if is_harmless_small_talk(sample) else None,
        "is_repeat": sample.diagnosis == Diagnosis.OFF_TOPIC and repeats_last_answer(inputs),
        "answerable": inputs.answerable,
        "documents": documents,
        "claims": claims,
        "supported": sum(claim.supported for claim in claims),
        "doubtful": sum(claim.doubtful for claim in claims),
        "contexts": list(_contexts(sample, claims, documents.of_contexts)),
        "reference_claims": _claims(evidence.get("context_recall", {}).get("claims", []), finder),
        "against_reference": {
            key: _claims(found) for key, found in against_reference.items() if key in ("claims", "missing")
        },
        "metadata": [(name, _plain(value)) for name, value in sample.metadata.items() if not _is_history(name, value)],
        "scores": [
            {
                **evidence.get(name, {}),
                "name": name,
                "value": value,
                "null_reason": sample.null_reasons.get(name),
                # A track's metric may have been deleted since.
                "about": catalogue.get(name),
            }
            for name, value in sample.metrics.items()
        ],
    }


def is_harmless_small_talk(sample: ScoredSample) -> bool:
    """It is stored as OK, but no check passed, so it is not shown in green."""
    return sample.diagnosis == Diagnosis.OK and NullReason.SMALL_TALK in sample.null_reasons.values()


def _is_history(name: str, value: object) -> bool:
    """That column is shown as a conversation."""
    return name.strip().lower() == HISTORY and as_history(value) is not None


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _claims(found: list[dict[str, Any]], finder: PassageFinder | None = None) -> list[Claim]:
    return [
        Claim(
            number=number,
            text=claim["text"],
            supported=claim["supported"],
            reason=claim["reason"],
            passage=finder.nearest(claim["text"]) if finder else None,
            confidence=claim.get("confidence"),
            doubtful=is_doubtful(claim),
        )
        for number, claim in enumerate(found, start=1)
    ]


def _contexts(sample: ScoredSample, claims: list[Claim], documents: list[Document | None]) -> Iterator[Context]:
    verdicts = dict(enumerate(sample.evidence.get("context_precision", {}).get("contexts", [])))
    misled: defaultdict[int, list[str]] = defaultdict(list)
    for wrong in sample.evidence.get("noise_sensitivity", {}).get("claims", []):
        for position in wrong["misled_by"]:
            misled[position].append(wrong["text"])
    near: defaultdict[int, defaultdict[Passage, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        if claim.passage:
            near[claim.passage.context][claim.passage].append(claim)
    for position, text in enumerate(sample.retrieved_contexts):
        stretches = list(_stretches(text, near[position]))
        yield Context(stretches, verdicts.get(position), misled[position], documents[position])


def _stretches(text: str, near: dict[Passage, list[Claim]]) -> Iterator[Stretch]:
    shown = 0
    for passage in sorted(near, key=lambda passage: passage.start):
        yield Stretch(text[shown : passage.start], [])
        yield Stretch(passage.text, near[passage])
        shown = passage.end
    yield Stretch(text[shown:], [])
