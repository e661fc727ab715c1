"""Divides a trace that holds several whole queries, as a websocket chat or a batch does."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tracking.extraction.calls import main_steps
from tracking.extraction.steps import Kind, Step
from tracking.extraction.tree import Tree
from tracking.extraction.values import string

# The outermost steps of one query.
Heads = list[Step]


@dataclass(frozen=True)
class Turn:
    tree: Tree
    # The steps above it, outermost first. They lend it their metadata, but their text and times are not its own.
    above: list[Step]


def split_turns(tree: Tree) -> Iterator[Turn]:
    """In the order they started. A step that lies beside them goes to the turn during or after which it began."""
    heads = _stated_turns(tree) or _chain_turns(tree)
    if len(heads) < 2:
        yield Turn(tree, [])
        return
    all_heads = [head for turn in heads for head in turn]
    above = tree.holding(tree.steps, all_heads)
    above_ids = {step.span.span_id for step in above}
    steps = [[step for head in turn for step in tree.within(head)] for turn in heads]
    starts = [turn[0].span.start_ns for turn in heads]
    for step in tree.outside(tree.steps, all_heads):
        if step.span.span_id not in above_ids:
            steps[max(bisect_right(starts, step.span.start_ns) - 1, 0)].append(step)
    for own, turn in zip(steps, heads, strict=True):
        yield Turn(Tree(own), tree.holding(above, turn))


def _stated_turns(tree: Tree) -> list[Heads]:
    def question(step: Step) -> str | None:
        return string(step.span.attributes.get("evalsvc.user_input"))

    stating = tree.outermost(filter(question, tree.steps))
    return _joined(stating, question, is_answered=lambda step: "evalsvc.response" in step.span.attributes)


def _chain_turns(tree: Tree) -> list[Heads]:
    """A chain that both searches and answers is a whole query, and so is any other call of the same handler.

    Other chains, such as one that rewrites the question, are only steps towards an answer.
    """
    chains = tree.outermost(step for step in main_steps(tree, Kind.CHAIN) if step.question and not step.prompted)
    whole = [chain for chain in chains if chain.answer]
    for kind in (Kind.RETRIEVER, Kind.LLM):
        if parts := tree.of_kind(kind):
            whole = tree.holding(whole, parts)
    handlers = {chain.span.name for chain in whole}
    if len(handlers) > 1 and not tree.of_kind(Kind.RETRIEVER):
        return []
    calls = [chain for chain in chains if chain.span.name in handlers]
    return _joined(calls, lambda chain: chain.question and chain.question.value, lambda chain: bool(chain.answer))


def _joined(steps: list[Step], question: Callable[[Step], object], is_answered: Callable[[Step], bool]) -> list[Heads]:
    """A question that comes again before it was answered is a retry, or a further part of the same query."""
    turns: list[Heads] = []
    for step in steps:
        last = turns[-1][-1] if turns else None
        if last and question(last) == question(step) and not (is_answered(last) and is_answered(step)):
            turns[-1].append(step)
        else:
            turns.append([step])
    return turns
