"""Writes GitHub's Markdown, in which the users' text stays text."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from evalsvc.cli.reports.verdicts import Status
from evalsvc.cli.terminal import write_lines
from evalsvc_sdk.text import excerpt, harmless

# A comment on GitHub holds 65,536 characters. This leaves room for a workflow to add some of its own.
MAX_BYTES = 60_000
CUT_SHORT = "The report is cut short here. `--format json` gives all of it."
MAX_BULLETS = 10
SIGNS = {Status.FAILED: "❌", Status.UNGATED: "⚠️", Status.NOT_SHOWN: "⚠️", Status.PASSED: "✅"}

# Only ASCII punctuation has a meaning in Markdown, and in these places it has none.
PLAIN_WORD = re.compile(
    r"""
    [("']? [+-]?
    (?: \d+ (?:[.,]\d+)? | [^!-/:-@\[-`{-~]+ (?: (?: ['-] | (?<=[a-z0-9])_(?=[a-z0-9]) ) [^!-/:-@\[-`{-~]+ )* )
    [%)"'.,;:?!]*
    """,
    re.VERBOSE,
)
# GitHub links these too: a ticket such as GH-12, a commit's hash, and a host. "1." would start a list.
LINKED_WORD = re.compile(r"[a-z]-\d|[0-9a-f]{7}|www\.", re.IGNORECASE)
LIST_MARKER = re.compile(r"\A(\d+[.)])(?= |\Z)")


def text(words: str, width: int = 200) -> str:
    """One line, in which every word that could be taken for markup is set as code.

    A backslash would not do, since GitHub finds mentions, references and links after it has read the escapes.
    """
    runs = groupby(harmless(excerpt(words, width)).split(), key=_is_plain)
    line = " ".join(" ".join(run) if plain else _code(" ".join(run)) for plain, run in runs)
    return LIST_MARKER.sub(lambda marker: f"{marker[1][:-1]}\\{marker[1][-1]}", line)


def _is_plain(word: str) -> bool:
    return bool(PLAIN_WORD.fullmatch(word)) and not LINKED_WORD.search(word)


def _code(words: str) -> str:
    """The fence is longer than any run of backticks within, and a reader drops the spaces just inside it."""
    if runs := re.findall("`+", words):
        fence = max(runs) + "`"
        return f"{fence} {words} {fence}"
    return f"`{words}`"


def heading(level: int, title: str) -> list[str]:
    return ["", f"{'#' * level} {title}"]


def paragraph(line: str) -> list[str]:
    return ["", line]


def bullets(sentences: Sequence[str]) -> list[str]:
    """Takes plain text, where a heading or a paragraph takes Markdown."""
    lines = [f"- {text(sentence, 600)}" for sentence in sentences[:MAX_BULLETS]]
    return ["", *lines, *more(len(sentences), MAX_BULLETS)] if lines else []


def more(total: int, shown: int) -> list[str]:
    return paragraph(f"And {total - shown:,} more.") if total > shown else []


def table(plain: Sequence[Sequence[str]]) -> Iterator[str]:
    """Takes plain text: a header, and then the rows."""
    header, *rows = ([text(cell) for cell in row] for row in plain)
    yield ""
    for cells in (header, ["---"] * len(header), *rows):
        # A pipe ends a cell even inside code.
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def print_markdown(lines: Sequence[str]) -> None:
    """What matters most must come first, since the end may be cut."""
    fitting = sum(size <= MAX_BYTES for size in accumulate(len(line.encode()) + 1 for line in lines))
    write_lines([*lines[:fitting], *(paragraph(CUT_SHORT) if fitting < len(lines) else [])], sys.stdout)
