"""What a call to a model was for, going by what it was given and what it said. Patterns are matched on `words`."""

import re
from dataclasses import dataclass

from tracking.extraction.payloads import named_answer
from tracking.extraction.quoting import quotes, words
from tracking.extraction.values import decoded

VERDICT = re.compile(
    r"(?:\w+ )?(?:yes|no|true|false|ok|(?:un)?safe(?: s\d+)*|pass(?:ed)?|fail(?:ed)?|allow(?:ed)?|block(?:ed)?"
    r"|approved|rejected|(?:ir)?relevant|(?:un)?grounded|(?:un)?supported|\d+(?: \d+)?"
    r"|ja|nein|nee|oui|non|s[íì]|sim|não|да|нет|是|否|安 全|は い|い い え|예|네|아니요)"
)
SCORE = re.compile(r"\W*(?:(?:score|rating|verdict|grade)\W{0,2}:|\d+(?:\.\d+)?/(?:5|10)[.\n])", re.IGNORECASE)
SIDE_JOB = re.compile(
    r"\b(?:(?:a|short|chat|conversation) (?:\w+ ){0,3}title|(?:name|give) th\w+ (?:chat|conversation|thread)"
    r"|(?:follow ?up|related|next) questions|ask next|suggest (?:\w+ ){0,3}questions|classify|sentiment|moderat\w+"
    r"|grader?|evaluator|(?:a|an) (?:\w+ )?judge|fact check\w*"
    r"|(?:evaluate|assess|rate|score|judge|check|verify|review) (?:whether|if|how|the|this|that)"
    r"|(?:is|does|did) (?:the|this) (?:\w+ )?(?:answer|reply|response)|yes or no"
    r"|titel|titre|t[íi]tulo|titolo|заголовок|标 题|タ イ ト ル|제목\w*"
    r"|summar\w+ (?:of )?(?:the|this) (?:\w+ )?(?:conversation|chat|exchange))\b"
)
PREPARATION = re.compile(
    r"\b(?:rewrite|rephrase|standalone|search quer\w+|keywords|intent|(?:route|plan) (?:the|this|it|how)|a plan)\b"
)
REWORK = re.compile(
    r"\b(?:translate|rewrite|rephrase|reword|reformat|shorten|simplify|improve|polish|revise|refine"
    r"|übersetze\w*|tradu[cisz]\w*|vertaal|переведи\w*|翻 [译訳]|번역\w*|verbessere|améliore\w*|mejora)\b"
)
# A check may speak of these too.
CONCLUSION = re.compile(r"\b(?:combine|final answer|answer (?:the|this|using|based|from))\b")
ONE_QUESTION = re.compile(r"[^.!?\n]*\?\s*")
FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")
# With no documents to go by, anything shorter may be a label that the next prompt uses.
DRAFT_WORDS = 3


@dataclass(frozen=True)
class Call:
    reply: str
    # These three are in `words`. The instructions leave out documents, earlier turns and what tools gave.
    prompt: str
    instructions: str
    last_message: str
    documents: frozenset[str]
    follows_a_tool: bool


def is_side_call(call: Call, earlier: list[Call], searches: set[str]) -> bool:
    """Whether a call only follows up an answer that an earlier one wrote. `searches` are the texts searched for."""
    drafts = [each for each in earlier if _is_draft(each, searches)]
    seen = frozenset().union(*(draft.documents for draft in drafts))
    if not drafts or not call.prompt or call.follows_a_tool or call.documents - seen:
        return False
    quoted = [draft for draft in drafts if quotes(call.prompt, words(draft.reply))]
    orders = call.instructions
    for draft in quoted:
        orders = orders.replace(f"final answer {words(draft.reply)}", "").replace(words(draft.reply), "")
    # A system message that every call shares says nothing about this one.
    has_side_job = any(job not in drafts[-1].instructions for job in SIDE_JOB.findall(orders))
    checks = has_side_job or is_verdict(call.reply)
    # Where only this call is put the user's own words, what came before it prepared the answer.
    asked, draft_asked = call.last_message in searches, drafts[-1].last_message in searches
    if not checks and (asked or not draft_asked) and all(is_verdict(draft.reply) for draft in drafts):
        return False
    if quoted:
        return not (asked and not draft_asked) and _comments_on(quoted, call, orders, has_side_job, searches)
    if call.documents:
        return checks and draft_asked and not asked
    return bool(seen) or (has_side_job and not CONCLUSION.search(orders) and len(call.reply) < len(drafts[-1].reply))


def _comments_on(quoted: list[Call], call: Call, orders: str, has_side_job: bool, searches: set[str]) -> bool:
    """Whether a call that was given these drafts says something about them, rather than building on them."""
    draft = quoted[-1]
    if REWORK.search(orders):
        return is_verdict(call.reply) and not is_verdict(draft.reply)
    repeats, concludes = _repeats(call.reply, draft.reply), CONCLUSION.search(orders)
    if has_side_job and not (repeats and concludes):
        return True
    # A check reads the question and then the answer. Notes to answer from come ahead of the question.
    _, found, after = call.prompt.rpartition(f"{words(draft.reply)} ")
    asked_again = found and any(quotes(after, question) for question in (*searches, draft.last_message))
    if concludes or len(quoted) > 1:
        return False
    if is_verdict(call.reply):
        return True
    # An agent's next round starts with the whole of its last prompt.
    if repeats or asked_again or call.prompt.startswith(draft.prompt):
        return False
    # An answer is to a short message, where a summary is of a long one.
    answered = 2 * len(draft.last_message) < len(draft.prompt)
    if draft.documents:
        return answered or (quotes(call.last_message, words(draft.reply)) and not after.startswith("question "))
    # With no documents to go by, a call that is given less and says less has added nothing.
    return answered and len(call.prompt) - len(draft.reply) < len(draft.prompt) and len(call.reply) < len(draft.reply)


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
    return bool(VERDICT.fullmatch(words(reply)) or SCORE.match(reply))


def _is_draft(call: Call, searches: set[str]) -> bool:
    """Whether a reply could be the answer, unlike a rewritten question, a route or a document's grade."""
    said = words(call.reply).split()
    if not said:
        return False
    if call.documents:
        grades = bool(SIDE_JOB.search(call.instructions)) or "relevan" in call.instructions
        is_grade = grades and (is_verdict(call.reply) or "relevan" in " ".join(said[:5]))
        return call.last_message in searches or not is_grade
    prepares = PREPARATION.search(call.instructions) or ONE_QUESTION.fullmatch(call.reply) or is_verdict(call.reply)
    return len(said) >= DRAFT_WORDS and not prepares


def _repeats(reply: str, draft: str) -> bool:
    """Whether a reply says again most of what the draft said."""
    said = set(words(draft).split())
    return 2 * len(said & set(words(reply).split())) > len(said)
