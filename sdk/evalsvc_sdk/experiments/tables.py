"""Lays a report out for a terminal or a notebook. Whatever it holds may be the user's text, and stays text."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

# Control characters start escape sequences, and the overrides reorder the text that follows them.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Section:
    """A heading over lines, over a table whose first row is its header, or over both."""

    heading: str
    lines: Sequence[str] = ()
    table: Sequence[Sequence[str]] = ()


def harmless(text: str) -> str:
    return UNSAFE.sub("\ufffd", " ".join(text.split()))


def excerpt(text: str, width: int = 60) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 3] + "..."


def score_text(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def interval_text(interval: Sequence[float] | None, sign: str = "") -> str:
    return f"[{interval[0]:{sign}.3f}, {interval[1]:{sign}.3f}]" if interval else "-"


def as_text(sections: Iterable[Section]) -> str:
    return "\n\n".join("\n".join(_text_lines(section)) for section in sections)


def as_html(sections: Iterable[Section]) -> str:
    # Jupyter would typeset whatever lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_html_section, sections))}</div>'


def _text_lines(section: Section) -> Iterator[str]:
    yield harmless(section.heading)
    yield from (f"  {harmless(line)}" for line in section.lines)
    table = [[harmless(cell) for cell in row] for row in section.table]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    yield from (f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in table)


def _html_section(section: Section) -> str:
    parts = [f"<p>{_element('strong', section.heading)}</p>", *(_element("div", line) for line in section.lines)]
    if section.table:
        header, *rows = section.table
        body = "".join(_html_row("td", row) for row in rows)
        parts.append(f"<table><thead>{_html_row('th', header)}</thead><tbody>{body}</tbody></table>")
    return "".join(parts)


def _html_row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(_element(tag, cell) for cell in cells)}</tr>"


def _element(tag: str, text: str) -> str:
    return f'<{tag} style="text-align: left">{html.escape(harmless(text))}</{tag}>'
