"""The question that a follow-up asks, in words that need no history. The metrics read it in place of `user_input`.

It is asked for, stored and reused as a cell is, so it has the shape of a metric. It rests on the conversation alone:
a question written with the answer or the contexts in view would flatter them.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from evalsvc.scoring.cells import Cell
from evalsvc.scoring.conversation import HISTORY, REWRITE, History, Message
from evalsvc.scoring.metrics.metric import Call, Catalogue, Metric
from evalsvc.scoring.planner import reason_not_to_judge
from evalsvc.scoring.reasoning import without_reasoning
from evalsvc.scoring.samples import Assignment, Sample

MAX_MESSAGES = 12
MAX_MESSAGE_CHARS = 1200
PROMPT_TOKENS = 610
# Beyond the message itself.
REPLY_CHARS = 80


async def _write(llm: Any, _: object, *, user_input: str, history: History) -> Cell:
    # Imported here so that web processes never load Ragas.
    from evalsvc.scoring.conversation.standalone_prompt import ask

    reply = await ask(llm, user_input, history)
    return Cell(1, evidence={"question": reply.question.strip(), "small_talk": reply.small_talk})


def _calls(sample: Sample) -> Iterator[Call]:
    texts = (sample.user_input, *(message.content for message in sample.history))
    yield Call(REWRITE, PROMPT_TOKENS, texts, len(sample.user_input) + REPLY_CHARS)


REWRITING = Metric(REWRITE, ("user_input", HISTORY), "The question in its conversation.", _write, calls=_calls)


def needs_rewrite(sample: Sample, metrics: Iterable[Metric]) -> bool:
    if not sample.history or sample.is_small_talk:
        return False
    readers = (metric for metric in metrics if "user_input" in metric.inputs and metric is not REWRITING)
    return any(not reason_not_to_judge(sample.judged, metric) for metric in readers)


def to_rewrite(sample: Sample) -> Sample:
    """All that the judge is shown: the message, and a bounded end of the history."""
    recent = sample.history[-MAX_MESSAGES:]
    history = tuple(Message(role, _shortened(without_reasoning(content))) for role, content in recent)
    return Sample(sample.user_input, None, history=history)


def rewrites_for(assignments: Mapping[int, Assignment], catalogue: Catalogue) -> dict[int, Assignment]:
    """The work that has to be done before these can be scored. Hand it to `adopt` afterwards."""
    return {
        item: Assignment(to_rewrite(each.sample), (REWRITE,))
        for item, each in assignments.items()
        if needs_rewrite(each.sample, (catalogue[name] for name in each.metrics))
    }


def adopt(assignments: Mapping[int, Assignment], rewrites: Mapping[int, Assignment]) -> None:
    for item, done in rewrites.items():
        assignments[item].sample = replace(assignments[item].sample, rewrite=done.cells[REWRITE])


def _shortened(text: str) -> str:
    """An answer names its subject at the start, and makes its offer at the end."""
    half = MAX_MESSAGE_CHARS // 2
    return text if len(text) <= MAX_MESSAGE_CHARS else f"{text[:half]} … {text[-half:]}"
