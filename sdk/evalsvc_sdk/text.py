"""Plain text for the reports of the SDK and the command. Much of it comes from datasets, so none is trusted."""

import re
from collections.abc import Sequence

from evalsvc_sdk.replies.comparisons import ChangedRow

# Control characters start escape sequences, and the overrides reorder the text that follows them.
# Nor does XML allow the last of these.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# A CI runner obeys a line of its log that starts with "::", or that holds "##[" or Azure's "##vso[" anywhere.
RUNNER_COMMAND = re.compile(r"\A\s*:(?=:)|##(?=(?:vso)?\[)", re.IGNORECASE)


def printable(text: str) -> str:
    return UNSAFE.sub("\ufffd", text)


def harmless(line: str) -> str:
    """Neither a terminal nor a CI runner will act on it."""
    return RUNNER_COMMAND.sub(r"\g<0> ", printable(line))


def one_line(text: str) -> str:
    return " ".join(text.split())


def excerpt(text: str, width: int = 200) -> str:
    line = one_line(text)
    return line if len(line) <= width else line[: width - 3] + "..."


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def score_text(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def delta_text(delta: float | None) -> str:
    return "-" if delta is None else f"{delta:+.3f}"


def interval_text(interval: Sequence[float] | None, sign: str = "") -> str:
    return f"[{interval[0]:{sign}.3f}, {interval[1]:{sign}.3f}]" if interval else "-"


def moves_text(change: ChangedRow) -> str:
    lost = [f"lost: {change['reason']}"] if change["reason"] else []
    deltas = [f"{name} {delta:+.2f}" for name, delta in change["deltas"].items()]
    return ", ".join(lost + deltas) or "won back"
