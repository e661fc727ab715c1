"""Lays a report out for a terminal or a notebook. Whatever it holds may be the user's text, and stays text."""

import html
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from evalsvc_sdk.text import aligned, excerpt, harmless, one_line, printable

CELL_CHARS = 60


@dataclass(frozen=True)
class Section:
    """A heading over lines, over a table whose first row is its header, or over both."""

    heading: str
    lines: Sequence[str] = ()
    table: Sequence[Sequence[str]] = ()


def cell(text: str) -> str:
    return excerpt(text, CELL_CHARS)


def safe_line(text: str) -> str:
    return harmless(one_line(text))


def as_text(sections: Iterable[Section]) -> str:
    return "\n\n".join("\n".join(_text_lines(section)) for section in sections)


def as_html(sections: Iterable[Section]) -> str:
    # Jupyter would typeset whatever lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_html_section, sections))}</div>'


def _text_lines(section: Section) -> Iterator[str]:
    yield safe_line(section.heading)
    table = aligned([list(map(one_line, row)) for row in section.table])
    yield from (harmless(f"  {line}") for line in [*map(one_line, section.lines), *table])


def _html_section(section: Section) -> str:
    parts = [f"<p>{_element('strong', section.heading)}</p>", *(_element("div", line) for line in section.lines)]
    if section.table:
        header, *rows = section.table
        body = "".join(_html_row("td", row) for row in rows)
        parts.append(f"<table><thead>{_html_row('th', header)}</thead><tbody>{body}</tbody></table>")
    return "".join(parts)


def _html_row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(_element(tag, text) for text in cells)}</tr>"


def _element(tag: str, text: str) -> str:
    return f'<{tag} style="text-align: left">{html.escape(printable(one_line(text)))}</{tag}>'
