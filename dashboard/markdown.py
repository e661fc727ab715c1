"""Shows an answer's Markdown. Its HTML stays text, its images are not loaded, and none of its words is dropped."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# The parser is not linear on every input, so a longer answer is shown as it was written.
MAX_CHARS = 20_000
# A list shows the start of many answers, so it parses little of each.
MAX_LISTED_CHARS = 600
MAX_NESTING = 12
WORD = re.compile(r"[^\W_]+")
WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
# These are meant as written in `2*3*4` and `__init__`.
NO_EMPHASIS = re.compile(r"(?<=\w)\*(?=\w)|(?<=\d)\*\*(?=\d)|__+")
PLAIN = {"paragraph_open", "paragraph_close", "text", "softbreak", "hardbreak"}


class Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Any other link stays text. A relative one would lead into this service."""
        return WEB_ADDRESS.match(url) is not None

    def normalizeLink(self, url: str) -> str:
        return url


def _no_emphasis(state: StateInline, silent: bool) -> bool:
    found = NO_EMPHASIS.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return found is not None


# Models indent prose and rule it off, and mean neither code nor a heading by it. `[1]: address` is a source to show.
PARSER = Parser("js-default", {"maxNesting": MAX_NESTING}).disable(["code", "lheading", "reference", "entity"])
PARSER.inline.ruler.before("emphasis", "no_emphasis", _no_emphasis)


def as_html(answer: str | None) -> SafeString:
    """Empty where the answer is better shown as it was written."""
    if not answer or len(answer) > MAX_CHARS or _may_swell(answer):
        return SafeString()
    tokens = list(_flat(PARSER.parse(answer)))
    if all(token.type in PLAIN for token in tokens):
        return SafeString()
    html = "".join(map(_html, tokens))
    # Markdown drops what is nested too deeply, and the cells of a row that is longer than its table's head.
    lost = Counter(WORD.findall(answer)) - Counter(word for token in tokens for word in WORD.findall(_words(token)))
    return SafeString() if lost else mark_safe(html)


def as_text(answer: str | None) -> str:
    """The start of an answer without its markup, for a list."""
    start = (answer or "").strip()[:MAX_LISTED_CHARS]
    if not start or _may_swell(start):
        return start
    return " ".join("".join(map(_text, _flat(PARSER.parse(start)))).split()) or start


def _text(token: Token) -> str:
    match token.type:
        case "text" | "code_inline" | "fence":
            return token.content
        case "image":
            return f"[Image: {token.content}]"
        case "list_item_open":
            return f"{token.info}. " if token.info else "• "
    return " " if token.block or token.type in PLAIN else ""


def _may_swell(answer: str) -> bool:
    """A table's short rows are filled with empty cells, which could far outnumber the answer's characters."""
    lines = answer.splitlines()
    return len(lines) * max(line.count("|") for line in lines) > len(answer)


def _flat(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from (token.children or ()) if token.type == "inline" else [token]


def _words(token: Token) -> str:
    return " ".join([token.content, token.info, *(str(token.attrs.get(name, "")) for name in ("href", "src", "title"))])


def _html(token: Token) -> str:
    """Of what the answer wrote, only a link's address and title and an item's number become attributes."""
    match token.type:
        case "text":
            return escape(token.content)
        case "softbreak" | "hardbreak":
            return "<br>"
        case "code_inline":
            return format_html("<code>{}</code>", token.content)
        case "fence":
            language = format_html('<div class="muted">{}</div>', token.info) if token.info else ""
            return format_html("{}<pre><code>{}</code></pre>", language, token.content)
        case "image":
            return format_html('<span class="muted">[Image: {}]</span>', " ".join(_words(token).split()))
        case "link_open":
            address = token.attrs["href"]
            title = token.attrs.get("title", address)
            return format_html('<a href="{}" title="{}" rel="noopener noreferrer nofollow">', address, title)
        case "list_item_open" if token.info:
            # A browser would number the items afresh.
            return format_html('<li value="{}">', token.info)
        case "heading_open":
            # A heading of the answer is none of the page.
            return '<p class="title">'
        case "heading_close":
            return "</p>"
    if token.hidden:
        return ""
    return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"
