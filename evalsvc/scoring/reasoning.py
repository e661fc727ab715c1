"""Takes what a reasoning model thought aloud out of its answer."""

import re

NAMES = (
    r"(?:[a-z]{1,10}:)?think|thinking|thoughts?|reasoning(?:_content)?|reflection|scratchpad"
    r"|inner_monologue|chain_of_thought|thought_process"
)
OPENING = (
    rf"<\|?(?:{NAMES})(?: ?| \w+=[^<>\n]{{1,80}})\|?>|\[THINK(?:ING)?\]|◁think▷"
    r"|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>thought"
)
CLOSING = rf"<\|?/(?:{NAMES}) ?\|?>|\[/THINK(?:ING)?\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
# OpenAI's open models write to named channels, and a server may leave out the first header.
ANALYSIS_CHANNEL = r"(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>"
FINAL_CHANNEL = r"(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>"
TAG = re.compile(rf"(?P<opening>{OPENING}|{ANALYSIS_CHANNEL})|{CLOSING}|{FINAL_CHANNEL}", re.IGNORECASE)
# Every tag holds one of these, and they are many times quicker to look for.
TAG_SIGN = re.compile(r"<|◁|\[/?[Tt][Hh]")
# Some models put the answer in tags of its own.
ANSWER_TAGS = re.compile(
    r"\A(?:<answer>|<\|(?:begin_of_solution|START_RESPONSE)\|>)"
    r"|(?:</answer>|<\|(?:end_of_solution|END_RESPONSE|return|end)\|>)\Z"
)

# An answer may be about these tags. Then they stand in code, in quotes or in the middle of a sentence.
CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
QUOTES = {"``", '""', "''", "**", "()", "||", "\u201c\u201d", "\u2018\u2019", "«»", "「」"}
MID_SENTENCE = re.compile(r"(?:[\w,:*-] |[ (][\"'\u201c\u2018]|[(\u3040-\u9fff]|<code>)\Z")
SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;:?!)\"'\u201d\u2019]|</code>")
# Less than this between two tags, in a sentence that goes on, is an example or a word such as "and".
EXAMPLE_CHARS = 20


def without_reasoning(response: str) -> str:
    """The response itself, to the character, unless it holds reasoning. Empty if it holds nothing else."""
    if not (TAG_SIGN.search(response) and TAG.search(response)):
        return response
    outside_code = CODE.sub(lambda code: "`" * len(code[0]), response)
    kept: list[str] = []
    position = 0
    while tag := _next_tag(response, outside_code, position, first=not kept):
        # A closing tag alone means that the chat template wrote the opening one, ahead of the response.
        closing = _closing_of(response, tag) if tag["opening"] else tag
        if tag["opening"] and _is_the_subject(response, tag, closing):
            break
        kept.append(response[position : tag.start()] if tag["opening"] else "")
        position = closing.end() if closing else len(response)
    if not kept:
        return response
    answer = "\n".join(piece.strip() for piece in [*kept, response[position:]] if piece.strip())
    return ANSWER_TAGS.sub("", answer).strip()


def _next_tag(response: str, outside_code: str, position: int, first: bool) -> re.Match[str] | None:
    opened = False
    for tag in TAG.finditer(outside_code, position):
        if _is_quoted(response, tag):
            continue
        if tag["opening"]:
            if not MID_SENTENCE.search(_before(response, tag)):
                return tag
            opened = True
        elif first and not opened and _ends_reasoning(response, tag):
            return tag
    return None


def _before(response: str, tag: re.Match[str]) -> str:
    return response[max(tag.start() - len("<code>"), 0) : tag.start()]


def _is_quoted(response: str, tag: re.Match[str]) -> bool:
    return _before(response, tag).removesuffix(" ")[-1:] + response[tag.end() : tag.end() + 2].lstrip(" ")[:1] in QUOTES


def _is_the_subject(response: str, opening: re.Match[str], closing: re.Match[str] | None) -> bool:
    """As in "<think> opens it" or "<think>...</think> wraps it"."""
    goes_on = SENTENCE_GOES_ON.match(response, opening.end())
    if not goes_on or closing is None:
        return bool(goes_on)
    return closing.start() - opening.end() < EXAMPLE_CHARS and bool(SENTENCE_GOES_ON.match(response, closing.end()))


def _ends_reasoning(response: str, tag: re.Match[str]) -> bool:
    """Thoughts may stop with no full stop, but then the answer starts a sentence or a paragraph of its own."""
    before, after = _before(response, tag), response[tag.end() : tag.end() + 2]
    if not MID_SENTENCE.search(before):
        return bool(before) or not SENTENCE_GOES_ON.match(after)
    if after.startswith(("\n", "\r")):
        return after.isspace() or not before.endswith(" ")
    return after.lstrip()[:1].isupper() or after[:1].isdigit()


def _closing_of(response: str, opening: re.Match[str]) -> re.Match[str] | None:
    """Blocks can be nested, as a reflection is within thinking. An inner one may be left open."""
    depth, closing = 1, None
    for tag in TAG.finditer(response, opening.end()):
        if response[tag.start() - 1] == "`" == response[tag.end() : tag.end() + 1]:
            continue
        if tag["opening"]:
            depth += tag[0] != opening[0]
        else:
            depth, closing = depth - 1, tag
            if not depth:
                break
    return closing
