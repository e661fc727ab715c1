"""Tells the calls that write the answer from those that follow it: checks, titles, suggestions and summaries."""

import re
from dataclasses import dataclass

from evalsvc.scoring.reasoning import without_reasoning
from tracking.extraction.messages import ASSISTANT, USER
from tracking.extraction.payloads import named_answer
from tracking.extraction.quoting import quotes, words
from tracking.extraction.steps import ASIDES, Kind, Step
from tracking.extraction.tree import Tree
from tracking.extraction.values import decoded

# The answer is among the last calls, and a few documents show whether a call was given them.
MAX_CALLS = MAX_DOCUMENTS = 20
# These three are matched against `words`.
VERDICT = re.compile(
    r"(?:\w+ )?(?:yes|no|true|false|ok|(?:un)?safe(?: s\d+)*|pass(?:ed)?|fail(?:ed)?|allow(?:ed)?|block(?:ed)?"
    r"|approved|rejected|(?:ir)?relevant|(?:un)?grounded|(?:un)?supported|\d+(?: \d+)?)"
)
SIDE_JOB = re.compile(
    r"\b(?:(?:a|short|chat|conversation) (?:\w+ ){0,3}title|follow ?up questions|(?:related|next) questions"
    r"|suggest (?:\w+ ){0,3}questions|classify|sentiment|moderat\w+|grader?"
    r"|fact check\w*|hallucinat\w+ (?:check|detect)\w*"
    r"|(?:evaluate|assess|rate|score|judge|check|verify|review) (?:whether|if|how|the|this|that)"
    r"|(?:is|does) (?:the|this) (?:\w+ )?(?:answer|reply|response)|yes or no"
    r"|summar\w+ (?:of )?(?:the|this) (?:\w+ )?(?:conversation|chat|exchange))\b"
)
REWORK = re.compile(
    r"\b(?:translate|rewrite|rephrase|reword|reformat|shorten|simplify|improve|polish|revise|refine|combine"
    r"|final answer|(?<!this )(?<!does the )answer (?:the|this) (?:\w+ ){0,2}(?:question|query))\b"
)


@dataclass(frozen=True)
class Call:
    step: Step
    # In `words`. The instructions leave out the model's own earlier turns, and what its tools gave it.
    prompt: str
    instructions: str
    reply: str
    is_verdict: bool
    has_documents: bool


def main_steps(tree: Tree, kind: Kind) -> list[Step]:
    """The steps of a kind that lie on the way from question to answer."""
    asides = tree.of_kind(*ASIDES)
    # A whole app can be served as a tool, and then the tool is no aside.
    served = {step.span.span_id for step in tree.tops if step.kind is Kind.TOOL}
    return tree.outside(tree.of_kind(kind), [step for step in asides if step.span.span_id not in served])


def main_calls(tree: Tree) -> list[Step]:
    """The calls to a model that say more than their usage, in the order they started."""
    calls = [
        step for step in main_steps(tree, Kind.LLM) if step.question or step.answer or step.hidden or step.span.failed
    ]
    return sorted(calls, key=lambda step: step.span.start_ns)


def last_prompted(tree: Tree) -> Step | None:
    """The last call, or the layer inside it, that recorded what the model was given."""
    layers = [layer for call in tree.outermost(main_calls(tree))[-1:] for layer in tree.within(call)]
    return next((layer for layer in reversed(layers) if layer.kind is Kind.LLM and layer.prompt), None)


def without_side_calls(tree: Tree) -> Tree:
    """Leave out the calls that came after the answer and did not add to it, with the chains that only make them."""
    steps = tree.outermost(main_calls(tree))
    if len(steps) < 2:
        return tree
    calls = _read_calls(tree, steps)
    sides = []
    while len(calls) > 1 and _is_side_call(calls[-1], calls[:-1]):
        sides.append(calls.pop().step)
    if not sides:
        return tree
    needed = tree.outside(steps, sides) + tree.of_kind(Kind.RETRIEVER)
    shared = {step.span.span_id for step in tree.holding(tree.steps, needed)}
    wrappers = [step for step in tree.holding(tree.of_kind(Kind.CHAIN), sides) if step.span.span_id not in shared]
    return Tree(tree.outside(tree.steps, sides + wrappers))


def reworks_a_reply(step: Step, earlier: list[Step]) -> bool:
    """Whether a call's last message is an order to translate or polish what another wrote, and not the question."""
    order = words(step.question.value) if step.question else ""
    replies = (_reply_of(call) for call in earlier[-MAX_CALLS:])
    return bool(REWORK.search(order)) and any(
        quotes(order, words(reply)) for reply in replies if not reply.rstrip().endswith("?")
    )


def _read_calls(tree: Tree, steps: list[Step]) -> list[Call]:
    searches = [step for step in tree.steps if step.documents and step.documents.value]
    texts = [document.text for step in searches if step.documents for document in step.documents.value[:MAX_DOCUMENTS]]
    documents = [words(text) for text in texts[-MAX_DOCUMENTS * MAX_CALLS :]]
    # What came before the first search wrote that search.
    searched_at = min((step.span.start_ns for step in searches), default=0)
    return [_read_call(tree, step, documents) for step in steps[-MAX_CALLS:] if step.span.end_ns >= searched_at]


def _read_call(tree: Tree, step: Step, documents: list[str]) -> Call:
    layers = [layer for layer in reversed(tree.within(step)) if layer.kind is Kind.LLM]
    messages = next((layer.prompt.value for layer in layers if layer.prompt), [])
    reply = next(filter(None, map(_reply_of, layers)), "")
    prompt = words(" ".join(f"{message.text or ''} {message.results}" for message in messages))
    # Earlier turns are not this call's instructions, whatever they asked for.
    last_turn = [message for message in messages if message.role == USER][-1:]
    orders = [message for message in messages if message.role not in (USER, ASSISTANT)] + last_turn
    instructions = words(" ".join(message.text or "" for message in orders))
    given = [document for document in documents if quotes(prompt, document)]
    for document in given:
        instructions = instructions.replace(document, "")
    return Call(step, prompt, instructions, words(reply), _is_verdict(reply), bool(given))


def _reply_of(step: Step) -> str:
    return without_reasoning(step.answer.value) if step.answer else ""


def _is_verdict(reply: str) -> bool:
    fields = decoded(reply)
    if isinstance(fields, dict):
        reply = named_answer(fields) or "no"
    return VERDICT.fullmatch(words(reply)) is not None


def _is_side_call(call: Call, earlier: list[Call]) -> bool:
    # A question is no draft: it is the user's own, rewritten.
    drafts = [each for each in earlier if each.reply and not _reply_of(each.step).rstrip().endswith("?")]
    # A verdict is no draft either when this call has the documents, since it may be what graded them.
    drafts = [each for each in drafts if not (each.is_verdict and call.has_documents)]
    if not drafts or not call.prompt:
        return False
    quoted = [draft for draft in drafts if quotes(call.prompt, draft.reply)]
    grounded = any(draft.has_documents for draft in drafts)
    orders = call.instructions
    for draft in quoted:
        orders = orders.replace(draft.reply, "")
    has_side_job, reworks = SIDE_JOB.search(orders), REWORK.search(orders)
    if call.has_documents or not grounded:
        # Nothing but its own words sets it apart from a call that answers.
        if _goes_on(call, quoted):
            return False
        if quoted and not reworks and not all(draft.is_verdict for draft in quoted):
            return bool(has_side_job or call.is_verdict)
        return bool(has_side_job) and not call.has_documents and not reworks and len(call.reply) < len(drafts[-1].reply)
    if not quoted:
        return not _has_results(call)
    if call.is_verdict or (has_side_job and not reworks):
        return True
    return not (reworks or len(quoted) > 1 or _has_results(call) or _repeats(call.reply, quoted[-1].reply))


def _goes_on(call: Call, quoted: list[Call]) -> bool:
    """An agent's next round repeats the whole of its last prompt, and adds what the tools gave."""
    return _has_results(call) and (not quoted or any(call.prompt.startswith(draft.prompt) for draft in quoted))


def _has_results(call: Call) -> bool:
    return bool(call.step.prompt and call.step.prompt.value and call.step.prompt.value[-1].results)


def _repeats(reply: str, draft: str) -> bool:
    """Whether a reply says again most of what the draft said."""
    said = set(draft.split())
    return 2 * len(said & set(reply.split())) > len(said)
