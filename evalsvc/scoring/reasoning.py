"""Takes what a reasoning model thought aloud out of its answer."""

import re

NAMES = "think|thinking|thought|reasoning|reflection|scratchpad|seed:think"
OPENING = rf"<(?:{NAMES})>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
CLOSING = rf"</(?:{NAMES})>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
# OpenAI's open models write to named channels, and a server may leave out the first header.
ANALYSIS_CHANNEL = r"(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>"
FINAL_CHANNEL = r"(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>"
TAG = re.compile(rf"(?P<opening>{OPENING}|{ANALYSIS_CHANNEL})|{CLOSING}|{FINAL_CHANNEL}", re.IGNORECASE)
# Some models put the answer in tags of its own.
ANSWER_TAGS = re.compile(r"\A(?:<answer>|<\|begin_of_solution\|>)|(?:</answer>|<\|(?:end_of_solution|return|end)\|>)\Z")

# An answer may be about these tags. Then they stand in code, in quotes or in the middle of a sentence.
CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
MID_SENTENCE = re.compile(r"(?:[\w,:] |[ (][\"'\u201c\u2018]|\()\Z")
SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;:)\"'\u201d\u2019]")


def without_reasoning(response: str) -> str:
    """The response itself, to the character, unless it holds reasoning. Empty if it holds nothing else."""
    if not TAG.search(response):
        return response
    outside_code = CODE.sub(lambda code: "`" * len(code[0]), response)
    kept: list[str] = []
    position = 0
    while tag := _next_tag(response, outside_code, position, first=not kept):
        # A closing tag alone means that the chat template wrote the opening one, ahead of the response.
        closing = _closing_of(response, tag) if tag["opening"] else tag
        if closing is None and SENTENCE_GOES_ON.match(response, tag.end()):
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
        mentioned = MID_SENTENCE.search(response[max(tag.start() - 2, 0) : tag.start()])
        if tag["opening"]:
            if not mentioned:
                return tag
            opened = True
        elif first and not opened and (not mentioned or _ends_reasoning(response, tag)):
            return tag
    return None


def _ends_reasoning(response: str, tag: re.Match[str]) -> bool:
    """Thoughts may stop with no full stop, but then the answer starts a sentence of its own."""
    return tag.end() < len(response) and not SENTENCE_GOES_ON.match(response, tag.end())


def _closing_of(response: str, opening: re.Match[str]) -> re.Match[str] | None:
    """Blocks can be nested, as a reflection is within thinking. An inner one may be left open."""
    depth, closing = 1, None
    for tag in TAG.finditer(response, opening.end()):
        if tag["opening"]:
            depth += tag[0] != opening[0]
        else:
            depth, closing = depth - 1, tag
            if not depth:
                break
    return closing
