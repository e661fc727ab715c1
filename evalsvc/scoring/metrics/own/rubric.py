"""A question of the user's, which an LLM judge answers about each row."""

from collections.abc import Iterator, Sequence
from typing import Any

from evalsvc.scoring.cells import Cell
from evalsvc.scoring.columns import OPTIONAL_COLUMNS, REQUIRED_COLUMNS
from evalsvc.scoring.metrics.metric import Call, Metric
from evalsvc.scoring.samples import Sample

PROMPT_TOKENS = 230
# Ragas's examples score from 1 to 5, so only a rubric with as many levels gets them.
LEVELS_IN_EXAMPLES = 5
EXAMPLE_TOKENS = 350
REPLY_CHARS = 250


def metric(name: str, question: str, levels: Sequence[str] | None) -> Metric:
    async def score(llm: Any, _: object, **inputs: Any) -> Cell:
        # Imported here so that web processes never load Ragas.
        from evalsvc.scoring.metrics.own import rubric_prompts

        if levels:
            return await rubric_prompts.choose_level(llm, question, levels, inputs)
        return await rubric_prompts.yes_or_no(llm, question, inputs)

    def calls(sample: Sample) -> Iterator[Call]:
        texts = (sample.user_input, sample.response or "", *sample.retrieved_contexts, sample.reference or "")
        examples = EXAMPLE_TOKENS if len(levels or ()) == LEVELS_IN_EXAMPLES else 0
        yield Call("rubric", PROMPT_TOKENS + examples, (question, *(levels or ()), *texts), REPLY_CHARS)

    return Metric(
        name, REQUIRED_COLUMNS, question, score, calls=calls, optional_inputs=OPTIONAL_COLUMNS, needs_llm=True
    )
