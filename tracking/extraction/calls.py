"""Tells the calls that write the answer from those that follow it: checks, titles, suggestions and summaries."""

from evalsvc.scoring.reasoning import without_reasoning
from tracking.extraction.messages import ASSISTANT, USER, SpanMessage
from tracking.extraction.payloads import named_answer
from tracking.extraction.quoting import quotes, words
from tracking.extraction.roles import Call, is_side_call, reworks
from tracking.extraction.steps import ASIDES, Kind, Step, documents_of
from tracking.extraction.tree import Tree
from tracking.extraction.values import decoded

# The answer is among the last calls, and a few documents show whether a call was given them.
MAX_CALLS = MAX_DOCUMENTS = 20
# A shorter result, such as a sum or "OK", is in many a prompt by chance.
RESULT_WORDS = 4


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


def prompt_words(messages: list[SpanMessage]) -> str:
    """All that a model was given, with what tools told it, in the form that `quotes` takes."""
    return words(" ".join(f"{message.text or ''} {message.results}" for message in messages))


def without_side_calls(tree: Tree) -> Tree:
    """Leave out the calls that came after the answer and did not add to it, with the chains that only make them."""
    steps = tree.outermost(main_calls(tree))
    if len(steps) < 2:
        return tree
    calls = _read_calls(tree, steps)
    asked = [step.question.value for step in tree.of_kind(Kind.RETRIEVER, Kind.EMBEDDING) if step.question]
    searches = set(map(words, asked[:MAX_CALLS]))
    sides = []
    while calls:
        step, call = calls.pop()
        if not is_side_call(call, [earlier for _, earlier in calls], searches):
            break
        sides.append(step)
    if not sides:
        return tree
    needed = tree.outside(steps, sides) + tree.of_kind(Kind.RETRIEVER)
    wrappers = tree.not_holding(tree.holding(tree.of_kind(Kind.CHAIN), sides), needed)
    return Tree(tree.outside(tree.steps, sides + wrappers))


def reworks_a_reply(step: Step, earlier: list[Step]) -> bool:
    """Whether a call's last message is about what another wrote, and so is not the question."""
    return step.question is not None and reworks(step.question.value, list(map(_reply_of, earlier[-MAX_CALLS:])))


def _read_calls(tree: Tree, steps: list[Step]) -> list[tuple[Step, Call]]:
    searches = [step for step in tree.steps if documents_of(step)]
    texts = [document.text for step in searches for document in documents_of(step)[:MAX_DOCUMENTS]]
    documents = [words(text) for text in texts[-MAX_DOCUMENTS * MAX_CALLS :]]
    results = [words(step.result.value) for step in tree.of_kind(Kind.TOOL)[-MAX_CALLS:] if step.result]
    documents += [result for result in results if result.count(" ") + 1 >= RESULT_WORDS]
    # What came before the first search wrote that search.
    searched_at = min((step.span.start_ns for step in searches), default=0)
    return [(step, _read_call(tree, step, documents)) for step in steps[-MAX_CALLS:] if step.span.end_ns >= searched_at]


def _read_call(tree: Tree, step: Step, documents: list[str]) -> Call:
    layers = [layer for layer in reversed(tree.within(step)) if layer.kind is Kind.LLM]
    messages = next((layer.prompt.value for layer in layers if layer.prompt), [])
    reply = next(filter(None, map(_reply_of, layers)), "")
    prompt = prompt_words(messages)
    # Earlier turns are not this call's instructions, whatever they asked for.
    last_turn = [message for message in messages if message.role == USER][-1:]
    orders = [message for message in messages if message.role not in (USER, ASSISTANT)] + last_turn
    instructions = words(" ".join(message.text or "" for message in orders))
    given = [document for document in documents if quotes(prompt, document)]
    for document in given:
        instructions = instructions.replace(document, "")
    last_message = words(" ".join(message.text or "" for message in last_turn))
    return Call(reply, prompt, instructions, last_message, frozenset(given), bool(messages and messages[-1].results))


def _reply_of(step: Step) -> str:
    reply = without_reasoning(step.answer.value) if step.answer else ""
    # An app passes on the answer's own field, and not the JSON around it.
    return named_answer(decoded(reply)) or reply
