"""Divides a trace that holds several whole queries, as a websocket chat or a batch does."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tracking.extraction.heads import Heads, has_answer, heads_in
from tracking.extraction.steps import Kind, Step, span_ids
from tracking.extraction.tree import Tree
from tracking.otlp.spans import Span

SEARCHING = (Kind.RETRIEVER, Kind.RERANKER, Kind.EMBEDDING)


@dataclass(frozen=True)
class Turn:
    tree: Tree
    # The steps above it, outermost first. They lend it their metadata, but their text and times are not its own.
    above: list[Step]
    # What stands for its root, where the trace's own is not that: the last attempt, timed from the first.
    root: Span | None = None


def split_turns(tree: Tree) -> Iterator[Turn]:
    """In the order they started."""
    turns = heads_in(tree)
    if len(turns) < 2:
        yield Turn(tree, [])
        return
    all_heads = [head for heads in turns for head in heads]
    above = tree.holding(tree.steps, all_heads)
    above_ids = span_ids(above)
    steps = [[step for head in heads for step in tree.within(head)] for heads in turns]
    beside = (step for step in tree.outside(tree.steps, all_heads) if step.span.span_id not in above_ids)
    calling = span_ids(tree.holding(all_heads, tree.of_kind(Kind.LLM)))
    for branch in map(tree.within, tree.outermost(beside)):
        steps[_served_by(branch, turns, calling)] += branch
    for own, heads in zip(steps, turns, strict=True):
        yield Turn(Tree(own), tree.holding(above, heads), replace(heads[-1].span, start_ns=heads[0].span.start_ns))


def _served_by(branch: list[Step], turns: list[Heads], calling: set[str]) -> int:
    """The turn during or after which these steps began. A search that comes after an answer is for the next."""
    start = branch[0].span.start_ns
    place = max(bisect_right(turns, start, key=lambda heads: heads[0].span.start_ns) - 1, 0)
    last = turns[place][-1]
    is_over = last.span.end_ns <= start and (has_answer(last) or last.span.failed or last.span.span_id in calling)
    searches = any(step.kind in SEARCHING for step in branch)
    return min(place + 1, len(turns) - 1) if is_over and searches else place
