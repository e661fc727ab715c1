"""Reads an answer's Markdown, and leaves out its presentation: markup, citation marks, lists of sources and code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from evalsvc.scoring.judges.embedded.records import as_facts, row_as_fact

# Models indent prose and rule it off, and mean neither code nor a heading by it.
PARSER = MarkdownIt("js-default").disable(["code", "lheading"])
# An answer that is nothing but one of these fences is the text inside it.
PROSE_FENCES = ("markdown", "md", "text", "json")

_SOURCE = (
    r"(?:sources?|references?|refs?|citations?|cite|doc(?:ument)?s?|passages?|contexts?|chunks?"
    r"|quellen?|fuentes?|fontes?|font[ei]|bron(?:nen)?|références?|referencias?|источники?|出典|来源|來源|출처|स्रोत)"
)
_FILE = r"(?:https?://|www\.)\S+|\b[\w-]{1,80}\.(?:pdf|docx?|md|txt|html?|csv|xlsx?|pptx?|json)\b"
_PAGE = r"\b(?:pp?\.|pages?) ?\d"
_MARK = r"\^?[\w#.:-]{0,20}?[ _-]?\d{1,4}"
CITATION = re.compile(
    "|".join(
        rf" ?(?:{pattern})"
        for pattern in (
            r"【[^【】]{0,80}\d[^【】]{0,80}】|\ue200[^\ue201]{0,200}\ue201",
            r"<(sup|cite|ref)\b[^<>]{0,200}>[^<>]{0,80}</\1>",
            rf"\[\[?{_MARK}(?: ?[,;\u2013-] ?{_MARK}){{0,20}}\]\]?(?:,(?= ?\[))?|\[\^[\w-]{{1,40}}\]",
            rf"\[(?:{_SOURCE}\b|[^\[\]]{{0,120}}?(?:{_FILE}|{_PAGE}))[^\[\]]{{0,120}}\]",
            rf"[(\uff08](?:see |from |\w{{1,12}}: )?(?:{_SOURCE} ?[:\uff1a#\d]|{_FILE}|{_PAGE})"
            r"[^()]{0,120}?[)\uff09]",
            r"[(\[](?-i:[A-Z])[\w-]{1,30}(?: et al\.?,?| (?:and|&) [\w-]{1,30},?|,) (?:19|20)\d\d[a-z]?[)\]]",
            # A raised digit after a short word is a power, as in "m²".
            r"(?:(?<=[.,!?])|(?<=[^\W\d]{4}))[⁰¹²³⁴-⁹]+",
        )
    ),
    re.IGNORECASE,
)
TAG = re.compile(r"</?(?:b|i|u|em|strong|p|br|a|span|div|ul|ol|li|sub|sup|mark|cite)(?: [^<>]{0,200})?/?>", re.I)
SOURCES_HEADING = re.compile(
    rf"\W*(?:{_SOURCE}(?: used| consulted| cited)?|bibliography|footnotes|further reading|see also"
    r"|参考(?:文献|资料)?)\W*",
    re.IGNORECASE,
)
# A line, or its last sentence, that names sources.
SOURCES_LINE = re.compile(rf"(?:^\W{{0,3}}|(?<=[.!?]) |(?<=。)){_SOURCE} ?[:\uff1a].{{0,300}}$", re.IGNORECASE)
FOOTNOTE = re.compile(rf"\[(?:{_MARK}|\^[\w-]+)\]:")
NAMES_SOURCE = re.compile(rf"{_FILE}|{_PAGE}|^\[{_MARK}\]|\((?:19|20)\d\d\)", re.IGNORECASE)
ONLY_ADDRESS = re.compile(rf"\W*(?:{_FILE})(?:,? {_PAGE}+)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    text: str
    # A heading, a link or a source. It counts only in an answer that has nothing else.
    aside: bool = False
    listed: bool = False


def read_lines(answer: str) -> list[Line]:
    tokens = PARSER.parse(as_facts(answer) if answer.lstrip().startswith(("{", "[")) else answer)
    if len(tokens) == 1 and tokens[0].type == "fence" and tokens[0].info.strip() in PROSE_FENCES:
        tokens = PARSER.parse(as_facts(tokens[0].content))
    lines = list(_without_sources(list(_lines(tokens))))
    # To Markdown, "42." is an empty list.
    return lines or ([Line(answer)] if re.fullmatch(r"\s*\d+[.)]\s*", answer) else [])


def has_code(answer: str) -> bool:
    return any(token.type == "fence" and token.info.strip() not in PROSE_FENCES for token in PARSER.parse(answer))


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
                yield Line(row_as_fact(headers, cells), listed=True)
            cells = []
        elif token.type == "inline" and "tr" in inside:
            cells.append(_unmarked(" ".join(text for text, _ in _inline(token))))
        elif token.type == "inline":
            for text, is_title in _inline(token):
                yield Line(text, is_title or inside[-1].startswith("h"), "li" in inside)


def _inline(token: Token) -> Iterator[tuple[str, bool]]:
    """Each line's text, and whether it is a title: all in bold or a link, with no figure and no full stop."""
    text, plain, depth, link_start = "", "", 0, 0
    for child in [*(token.children or ()), Token("softbreak", "", 0)]:
        if child.type in ("softbreak", "hardbreak"):
            yield text.strip(), not re.search(r"\w", plain) and not re.search(r"\d|[.!。]\s*$", text)
            text = plain = ""
        elif child.type in ("text", "code_inline"):
            # Brackets in code are no citation. The joiner hides them from the pattern.
            content = child.content if child.type == "text" else child.content.replace("[", "[\u2060")
            text, plain = text + content, plain + ("" if depth else content)
        elif child.tag in ("a", "strong"):
            depth += child.nesting
            if child.type == "link_open":
                link_start = len(text)
            elif child.type == "link_close" and re.fullmatch(
                rf"\W*(?:{_SOURCE} ?\d*|\d\d?)\W*", text[link_start:], re.I
            ):
                text = text[:link_start].rstrip(" ")


def _without_sources(lines: Sequence[Line]) -> Iterator[Line]:
    in_sources = False
    for line in lines:
        if SOURCES_HEADING.fullmatch(line.text):
            in_sources = True
            continue
        unfinished = not line.aside and not line.text.endswith((".", "!", "。"))
        in_sources = in_sources and bool(line.listed or unfinished or NAMES_SOURCE.search(line.text))
        text = _unmarked(SOURCES_LINE.sub("", line.text))
        if text and not FOOTNOTE.match(line.text):
            yield Line(text, line.aside or in_sources or bool(ONLY_ADDRESS.fullmatch(text)), line.listed)


def _unmarked(text: str) -> str:
    text = TAG.sub(lambda tag: " " if tag[0].lower().startswith(("<br", "<li", "<p")) else "", CITATION.sub("", text))
    return re.sub(r" ?\(\W{0,9}\)(?=[\s.,]|$)(?<!\w\(\))", "", text).replace("\u2060", "").strip()
