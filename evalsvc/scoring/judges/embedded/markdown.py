"""Reads an answer's Markdown, and leaves out its presentation: markup, citation marks, lists of sources and code."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from evalsvc.scoring.judges.embedded import citations
from evalsvc.scoring.judges.embedded.records import as_facts, facts_of, row_as_fact, with_markdown_tables
from evalsvc.scoring.judges.embedded.sentences import DAY_OF_MONTH, split_sentences

# Models indent prose and rule it off, and mean neither code nor a heading by it.
PARSER = MarkdownIt("js-default").disable(["code", "lheading"])
# An answer that is nothing but one of these fences is the text inside it.
PROSE_FENCES = ("markdown", "md", "text", "json")
# An app that answers in JSON has its prose under one of these keys.
ANSWER_KEY = re.compile(r"(?:final_?)?(?:answer|response|reply)", re.IGNORECASE)
ABOUT_THE_ANSWER = re.compile(r"confidence\w*|score|reasoning|question|query|contexts?|documents", re.IGNORECASE)

HTML_HEADING = re.compile(r"<(h[1-6]|summary)\b[^<>]{0,200}>(?P<text>.{0,200}?)</\1>", re.IGNORECASE)
HTML_BLOCK = re.compile(r"</?(?:p|div|ul|ol|li)(?: [^<>]{0,200})?>", re.IGNORECASE)
HTML_POWER = re.compile(r"<sup>(-?\d{1,3})</sup>")
TAG = re.compile(r"<(?P<closes>/)?(?P<name>[a-zA-Z][\w-]{0,30})(?: [^<>]{0,200}?)?(?P<empty>/)?>")
# GitHub's "[!NOTE]", and the box of a task list.
ORNAMENT = re.compile(r"^\[(?:![A-Z]+|[ xX])\](?: |$)")
# It hides what only looks like a citation or a tag from the patterns: a bracket in code, or a header "Source".
JOINER = "\u2060"

NUMBERING = re.compile(r"^\W*(?:[A-Za-z]+ \d\d?[:.]|\d\d?[.)]) ")
FINISHED = re.compile(r"""[.!?。\u0964]["'\u201d)]?$""")
TITLE_WORDS = 5
FRAGMENT_WORDS = 6
STATEMENT_WORDS = 5


@dataclass(frozen=True)
class Line:
    text: str
    # A heading, a link or a source. It counts only in an answer that has nothing else.
    aside: bool = False
    # How many lists and tables it is in.
    depth: int = 0


def read_lines(answer: str) -> list[Line]:
    # To Markdown, "42." and "3. März" are lists.
    if re.fullmatch(r"\s*\d+[.)]\s*", answer):
        return [Line(answer)]
    answer = re.sub(rf"(?m)^(?={DAY_OF_MONTH.pattern})(\d+)", r"\1\\", answer)
    tokens = _parse(answer)
    if len(tokens) == 1 and _holds_prose(tokens[0]):
        tokens = _parse(tokens[0].content)
    lines = _without_tags(_without_sources(_lines(tokens)), answer)
    return list(_with_titles(list(_marking_titles(list(lines)))))


def has_code(answer: str) -> bool:
    return any(token.type == "fence" and not _holds_prose(token) for token in PARSER.parse(answer))


def _holds_prose(token: Token) -> bool:
    language = token.info.strip()
    return token.type == "fence" and (language in PROSE_FENCES if language else _is_statement(token.content.strip()))


def _is_statement(text: str) -> bool:
    """Whether it reads as a sentence, and not as a title or a command."""
    plain = sum(word.isalpha() and word.islower() for word in text.rstrip(".!").split())
    return plain >= STATEMENT_WORDS and bool(FINISHED.search(text)) and not citations.NAMES_SOURCE.search(text)


def _parse(text: str) -> list[Token]:
    if text.lstrip().startswith(("{", "[")):
        text = _answer_in_json(text) or as_facts(text)
    text = HTML_HEADING.sub(r"\n\n# \g<text>\n\n", with_markdown_tables(text))
    return PARSER.parse(text)


def _answer_in_json(text: str) -> str | None:
    """The prose of `{"answer": ...}` and its other facts, without what the app adds about the answer."""
    try:
        fields = dict(json.loads(text))
        prose = [value for key, value in fields.items() if ANSWER_KEY.fullmatch(key) and isinstance(value, str)]
        rest = {key: value for key, value in fields.items() if value not in prose and not _is_about_answer(key)}
        return "\n\n".join([*prose, *facts_of(rest)]) if prose else None
    except (ValueError, TypeError, RecursionError):
        return None


def _is_about_answer(key: str) -> bool:
    return bool(ABOUT_THE_ANSWER.fullmatch(key) or citations.SOURCES_FIELD.fullmatch(key))


def _lines(tokens: Sequence[Token]) -> Iterator[Line]:
    inside: list[str] = []
    headers: list[str] = []
    cells: list[str] = []
    for token in tokens:
        if token.nesting > 0:
            inside.append(token.tag)
        elif token.nesting < 0 and inside.pop() == "tr":
            if "thead" in inside:
                headers = cells
            else:
                yield Line(_row(headers, cells), depth=1)
            cells = []
        elif token.type == "inline" and "tr" in inside:
            cells.append(citations.without_citations(" ".join(text for text, _ in _inline(token))))
        elif token.type == "inline":
            for text, is_title in _inline(token):
                yield Line(text, is_title or inside[-1].startswith("h"), inside.count("li"))
        elif _holds_prose(token):
            yield from (Line(text, aside=True) for text in token.content.splitlines())


def _row(headers: Sequence[str], cells: Sequence[str]) -> str:
    """Its number and its source are left out. In the first column a "source" is what the row is about."""
    unwanted = {
        place
        for place, header in enumerate(headers)
        if citations.SOURCES_FIELD.fullmatch(header) and (header == "#" or place == len(headers) - 1 > 1)
    }
    names = [header and header + JOINER for header in headers]
    return row_as_fact(names, ["" if place in unwanted else cell for place, cell in enumerate(cells)])


def _inline(token: Token) -> Iterator[tuple[str, bool]]:
    """Each line's text, and whether it is a title: all emphasised or a link, with no figure and no full stop."""
    text, plain, marked, struck = "", "", 0, 0
    for child in [*(token.children or ()), Token("softbreak", "", 0)]:
        if child.type in ("softbreak", "hardbreak"):
            title = NUMBERING.sub("", citations.without_link_ends(text)).strip()
            yield text.strip(), not re.search(r"\w", plain) and not re.search(r"\d|[.!。]$", title)
            text = plain = ""
        elif child.type in ("text", "code_inline") and not struck:
            content = child.content if child.type == "text" else re.sub(r"[\[(<]", rf"\g<0>{JOINER}", child.content)
            text, plain = text + content, plain + ("" if marked else content)
        elif child.tag == "s":
            struck += child.nesting
        elif child.tag in ("a", "strong", "em"):
            marked += child.nesting
            text += {"link_open": citations.LINK_START, "link_close": citations.LINK_END}.get(child.type, "")


def _without_sources(lines: Iterable[Line]) -> Iterator[Line]:
    in_sources = after_text = False
    for line in lines:
        whole = citations.without_link_ends(line.text)
        if citations.SOURCES_HEADING.fullmatch(whole):
            in_sources = True
        elif not citations.FOOTNOTE.match(whole):
            in_sources = in_sources and _continues_sources(line, whole)
            is_entry = after_text and citations.ENTRY.match(whole) and not _is_statement(whole.partition(" ")[2])
            text = citations.without_citations(_without_named_sources(ORNAMENT.sub("", line.text)))
            is_source = bool(in_sources or is_entry or citations.ONLY_ADDRESS.fullmatch(text))
            after_text = True
            yield replace(line, text=text, aside=line.aside or is_source)


def _continues_sources(line: Line, text: str) -> bool:
    is_title = line.aside or text.endswith(":")
    is_fragment = not is_title and not FINISHED.search(text)
    return bool(line.depth or is_fragment or citations.NAMES_SOURCE.search(text))


def _without_named_sources(text: str) -> str:
    """The text without "Source: ...", though with any statement that follows it."""
    before, *named = citations.SOURCES_LABEL.split(text)
    return " ".join([before, *filter(_is_statement, split_sentences("\n".join(named)))])


def _without_tags(lines: Iterable[Line], answer: str) -> Iterator[Line]:
    """A tag that is never closed may be a placeholder, as in "<your name>"."""
    names = {"br", "hr", "img", *(tag["name"].lower() for tag in TAG.finditer(answer) if tag["closes"] or tag["empty"])}

    def stripped(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        return " " if name == "br" else "" if name in names else tag[0]

    for line in lines:
        for part in HTML_BLOCK.split(HTML_POWER.sub(r"^\1", line.text)):
            if text := TAG.sub(stripped, part).replace(JOINER, "").strip():
                yield replace(line, text=text)


def _marking_titles(lines: Sequence[Line]) -> Iterator[Line]:
    """A few plain words are a title too where they are underlined, or have sentences or figures listed under them."""
    for line, following in pairwise(lines):
        says_more = FINISHED.search(following.text) or re.search(r"\d", following.text)
        heads = (following.depth > line.depth and says_more) or set(following.text) == {"="}
        yield replace(line, aside=True) if heads and _may_be_title(line.text) else line
    yield from lines[-1:]


def _may_be_title(text: str) -> bool:
    words = NUMBERING.sub("", text).rstrip(":")
    return len(words.split()) <= TITLE_WORDS and words.isascii() and not re.search(r"[\d:]|[.!?]$", words)


def _with_titles(lines: Sequence[Line]) -> Iterator[Line]:
    """Where several titles have figures listed under them, "Price: $12" needs its title to say whose price it is."""
    titles: dict[int, str] = {}
    title = ""
    for place, line in enumerate(lines):
        if line.aside:
            title = NUMBERING.sub("", line.text).rstrip(":") if _may_be_title(line.text) else ""
        elif not line.depth:
            title = ""
        elif title and len(line.text.split()) <= FRAGMENT_WORDS and re.search(r"\d.*(?<![.!])$", line.text):
            titles[place] = title
    several = len(set(titles.values())) > 1
    for place, line in enumerate(lines):
        yield replace(line, text=f"{titles[place]}: {line.text}") if several and place in titles else line
