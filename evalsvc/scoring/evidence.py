"""Puts what the judge said into the shapes that users read."""

from collections.abc import Iterable, Mapping
from typing import Any

Claim = dict[str, Any]

EVEN_CHANCE = 0.5


def claim(text: str, supported: object, verdict: Any) -> Claim:
    """Only the embedded judge has a confidence."""
    found = {"text": text, "supported": bool(supported), "reason": verdict.reason}
    return found | {"confidence": round(verdict.confidence, 3)} if hasattr(verdict, "confidence") else found


def least_confidence(evidence: Mapping[str, Any]) -> float | None:
    return min((each["confidence"] for each in evidence.get("claims", []) if "confidence" in each), default=None)


def is_doubtful(claim: Mapping[str, Any]) -> bool:
    """Whether the claim is too uncertain to count as supported, though more likely supported than not."""
    return not claim["supported"] and claim.get("confidence", 0) >= EVEN_CHANCE


def checked_claims(texts: Iterable[str], verdicts: Iterable[Any]) -> list[Claim]:
    """The text is the claim that was sent, because a judge may garble it when repeating it."""
    return [claim(text, verdict.verdict, verdict) for text, verdict in zip(texts, verdicts, strict=True)]


def classified_claims(statements: Iterable[Any], supported: bool) -> list[Claim]:
    return [claim(each.statement, supported, each) for each in statements]
