"""What a call to a model was for, going by what it was given and what it said. Patterns are matched on `words`."""

import re
from dataclasses import dataclass

from tracking.extraction.payloads import named_answer
from tracking.extraction.quoting import quotes, words
from tracking.extraction.values import decoded

VERDICT = re.compile(
    r"(?:\w+ )?(?:yes|no|true|false|ok|(?:un)?safe(?: s\d+)*|pass(?:ed)?|fail(?:ed)?|allow(?:ed)?|block(?:ed)?"
    r"|approved|rejected|(?:ir)?relevant|(?:un)?grounded|(?:un)?supported|\d+(?: \d+)?)"
)
SIDE_JOB = re.compile(
    r"\b(?:(?:a|short|chat|conversation) (?:\w+ ){0,3}title|(?:name|give) th\w+ (?:chat|conversation|thread)"
    r"|(?:follow ?up|related|next) questions|ask next|suggest (?:\w+ ){0,3}questions|classify|sentiment|moderat\w+"
    r"|grader?|fact check\w*|(?:evaluate|assess|rate|score|judge|check|verify|review) (?:whether|if|how|the|this|that)"
    r"|(?:is|does) (?:the|this) (?:\w+ )?(?:answer|reply|response)|yes or no"
    r"|summar\w+ (?:of )?(?:the|this) (?:\w+ )?(?:conversation|chat|exchange))\b"
)
PREPARATION = re.compile(r"\b(?:rewrite|rephrase|standalone|search quer\w+|keywords|route|intent|plan)\b")
REWORK = re.compile(r"\b(?:translate|rewrite|rephrase|reword|reformat|shorten|simplify|improve|polish|revise|refine)\b")
# A check may speak of these too.
CONCLUSION = re.compile(r"\b(?:combine|final answer|answer (?:the|this|using|based|from))\b")
ONE_QUESTION = re.compile(r"[^.!?\n]*\?\s*")
FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")
# With no documents to go by, anything shorter may be a label that the next prompt uses.
DRAFT_WORDS = 3


@dataclass(frozen=True)
class Call:
    reply: str
    # These two are in `words`. The instructions leave out documents, earlier turns and what tools gave.
    prompt: str
    instructions: str
    documents: frozenset[str]
    follows_a_tool: bool


def is_side_call(call: Call, earlier: list[Call]) -> bool:
    """Whether a call only follows up an answer that an earlier one wrote."""
    drafts = [each for each in earlier if _is_draft(each)]
    seen = frozenset().union(*(draft.documents for draft in drafts))
    if not drafts or not call.prompt or call.follows_a_tool or call.documents - seen:
        return False
    quoted = [draft for draft in drafts if quotes(call.prompt, words(draft.reply))]
    orders = call.instructions
    for draft in quoted:
        orders = orders.replace(words(draft.reply), "")
    # A system message that every call shares says nothing about this one.
    has_side_job = any(job not in drafts[-1].instructions for job in SIDE_JOB.findall(orders))
    if not quoted:
        if seen:
            return not call.documents
        return has_side_job and not CONCLUSION.search(orders) and len(call.reply) < len(drafts[-1].reply)
    if REWORK.search(orders):
        return is_verdict(call.reply) and not is_verdict(quoted[-1].reply)
    repeats, concludes = _repeats(call.reply, quoted[-1].reply), CONCLUSION.search(orders)
    if has_side_job and not (repeats and concludes):
        return True
    if concludes or len(quoted) > 1 or repeats:
        return False
    # An agent's next round starts with the whole of its last prompt.
    return is_verdict(call.reply) or (bool(seen) and not call.prompt.startswith(quoted[-1].prompt))


def reworks(order: str, replies: list[str]) -> bool:
    """Whether a message tells the model to translate or polish one of these."""
    order = words(order)
    return bool(REWORK.search(order)) and any(
        quotes(order, words(reply)) for reply in replies if not ONE_QUESTION.fullmatch(reply)
    )


def is_verdict(reply: str) -> bool:
    fields = decoded(FENCE.sub("", reply))
    if isinstance(fields, dict):
        reply = named_answer(fields) or "no"
    return VERDICT.fullmatch(words(reply)) is not None


def _is_draft(call: Call) -> bool:
    """Whether a reply could be the answer, unlike a rewritten question, a route or a document's grade."""
    said = words(call.reply).split()
    if not said:
        return False
    if call.documents:
        grades = bool(SIDE_JOB.search(call.instructions)) or "relevan" in call.instructions
        return not (grades and (is_verdict(call.reply) or "relevan" in " ".join(said[:5])))
    prepares = PREPARATION.search(call.instructions) or ONE_QUESTION.fullmatch(call.reply) or is_verdict(call.reply)
    return len(said) >= DRAFT_WORDS and not prepares


def _repeats(reply: str, draft: str) -> bool:
    """Whether a reply says again most of what the draft said."""
    said = set(words(draft).split())
    return 2 * len(said & set(words(reply).split())) > len(said)
