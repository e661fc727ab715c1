"""Picks the user's question and the final answer from all that the steps were asked and answered."""

import re
from collections.abc import Iterable

from tracking.extraction.calls import main_calls, main_steps, reworks_a_reply
from tracking.extraction.conventions import langfuse
from tracking.extraction.loss import Limit
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.prompts import answer_in_reply, question_in_prompt
from tracking.extraction.quoting import words
from tracking.extraction.steps import Found, Kind, Step
from tracking.extraction.tree import Tree
from tracking.extraction.values import decoded

# What is recorded for a function that returned nothing, having sent its answer some other way.
NOTHING = ("None", "null", "undefined", "[object Object]", "[object ReadableStream]", "[object Response]")
# How frames of any shape begin: as events, as a list of objects, or as an object on each line.
FRAMES = re.compile(r"\s*(?:data:|event:|\[\s*\{|\{.*\}\r?\n\{)")


def question_of(tree: Tree, limit: Limit) -> Found[str] | None:
    if stated := trace_question(tree):
        return stated
    chains = tree.outermost(step for step in main_steps(tree, Kind.CHAIN) if step.question)
    # Later chains may be given a rewritten question.
    if first := next((step for step in chains if not step.prompted), None):
        return first.question
    # Earlier prompts may ask for the rewriting.
    prompted = chains or main_calls(tree)
    if len(prompted) > 1 and reworks_a_reply(prompted[-1], prompted[:-1]):
        prompted = prompted[:-1]
    prompt = next((step.question for step in reversed(prompted) if step.question), None)
    searches = tree.outermost(step for step in tree.of_kind(Kind.RETRIEVER) if step.question)
    # A template that was cut short has lost the question at its end.
    if prompt and not (searches and limit.cut(prompt.value)):
        return question_in_prompt(tree, prompt)
    return searches[0].question if searches and tree.of_kind(Kind.LLM) else None


def trace_question(tree: Tree) -> Found[str] | None:
    return _first_shown(langfuse.trace_question(step.span) for step in tree.steps)


def answer_of(tree: Tree, failed: bool, limit: Limit) -> Found[str] | None:
    calls = main_calls(tree)
    if stated := _first_shown(langfuse.trace_answer(step.span) for step in tree.steps):
        return _better_of(stated, _final_reply(tree, calls), limit)
    chains = tree.outermost(
        step for step in main_steps(tree, Kind.CHAIN) if step.question or step.answer or step.streamed
    )
    # A chain that was over before the model was first called only prepared the prompt.
    answering = tree.holding(chains, calls) or [
        chain for chain in chains if not calls or calls[0].span.start_ns <= chain.span.end_ns
    ]
    if answering and not _precedes_search(tree, answering[-1], calls):
        chain = answering[-1]
        if chain.streamed:
            return _final_reply(tree, calls) or (chain.streamed if chain.streamed.value else None)
        # What a failed chain returned is an error or a partial state, unless the app itself called it the answer.
        if chain.answer and (chain.plain or not chain.span.failed):
            return _better_of(chain.answer, _final_reply(tree, calls), limit)
        failed = failed or chain.span.failed
    return None if failed else _final_reply(tree, calls)


def _precedes_search(tree: Tree, chain: Step, calls: list[Step]) -> bool:
    """Whether a chain only guarded or routed the question, which was then searched for and put to a model."""
    searched_at = min((step.span.start_ns for step in tree.of_kind(Kind.RETRIEVER)), default=0)
    return bool(calls) and chain.span.end_ns < searched_at < calls[-1].span.start_ns


def _first_shown(texts: Iterable[Found[str] | None]) -> Found[str] | None:
    return next((text for text in texts if text and not is_placeholder(text.value)), None)


def _better_of(output: Found[str], reply: Found[str] | None, limit: Limit) -> Found[str]:
    """The app's output, which may have changed the model's reply, unless it is only a poor record of that reply."""
    if reply is None:
        return output
    pieces = decoded(output.value)
    in_pieces = isinstance(pieces, list) and "".join(map(str, pieces)).split() == reply.value.split()
    cut = limit.cut(output.value) and not limit.cut(reply.value)
    return reply if in_pieces or cut or output.value in NOTHING or _frames(output.value, reply.value) else output


def _frames(output: str, reply: str) -> bool:
    """Whether an output is frames that spell out the reply, whatever else they carry."""
    # A word or two can be spelled out of any text.
    if not FRAMES.match(output) or len(said := words(reply).split()) < 3:
        return False
    letters = iter(words(output))
    return all(letter in letters for letter in "".join(said))


def _final_reply(tree: Tree, calls: list[Step]) -> Found[str] | None:
    """The output of the last call, for an app that streams its answer or does not record it."""
    if not calls:
        return None
    last = tree.outermost(calls)[-1]
    # A call that all the searching came after wrote the search, not the answer.
    searches = tree.of_kind(Kind.RETRIEVER)
    if searches and all(search.span.start_ns > last.span.end_ns for search in searches):
        return None
    layers = [step for step in tree.within(last) if step.kind is Kind.LLM and not step.span.failed]
    reply = next((step.answer for step in reversed(layers) if step.answer), None)
    return answer_in_reply(reply) if reply else None
