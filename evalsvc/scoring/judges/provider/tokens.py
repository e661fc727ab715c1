"""Reads a reply's `usage`. A count that makes no sense is no reason to lose the reply."""

from typing import Any, NamedTuple

# Larger than any request, and small enough that sums fit the database's integers.
MOST_TOKENS = 100_000_000


class Tokens(NamedTuple):
    read: int = 0
    written: int = 0


def read_tokens(usage: Any) -> Tokens:
    if not isinstance(usage, dict):
        return Tokens()
    read = _count(usage.get("prompt_tokens") or usage.get("input_tokens"))
    written = _count(usage.get("completion_tokens") or usage.get("output_tokens"))
    # Gemini charges for a model's thoughts, but counts them only in the total.
    return Tokens(read, max(written, _count(usage.get("total_tokens")) - read))


def _count(value: Any) -> int:
    try:
        return int(value) if 0 <= int(value) <= MOST_TOKENS else 0
    except (TypeError, ValueError, OverflowError):
        return 0
