"""The parts that the reports in plain text share."""

from collections.abc import Sequence

from evalsvc_sdk.text import score_text


def section(heading: str, lines: list[str]) -> list[str]:
    return ["", heading, *(f"  {line}" for line in lines)] if lines else []


def with_interval(value: float | None, ci95: Sequence[float] | None) -> str:
    return score_text(value) + (" ({:.3f} to {:.3f})".format(*ci95) if ci95 else "")
