"""Renders Ragas's prompts word for word, as strings that keep their typed input."""

from typing import Any, TypeVar

from pydantic import BaseModel
from ragas.metrics.collections.base import BaseMetric
from ragas.metrics.collections.noise_sensitivity import util as noise
from ragas.prompt.metrics.base_prompt import BasePrompt

from evalsvc.scoring.judges.base import Prompt

RagasMetric = TypeVar("RagasMetric", bound=BaseMetric)

INPUT_HEADING = "Now perform the same with the following input\ninput: "
# These two lay out their input in their own way, and are cheap to render.
HANDWRITTEN = (noise.StatementGeneratorPrompt, noise.StatementFaithfulnessPrompt)

_heads: dict[type, str] = {}


class TypedTemplate:
    """Stands in for one of a metric's prompt templates."""

    def __init__(self, template: BasePrompt[Any, Any]) -> None:
        self._template = template

    def to_string(self, task: BaseModel) -> Prompt:
        prompt = Prompt(self._render(task))
        prompt.task, prompt.template = task, type(self._template)
        return prompt

    def _render(self, task: BaseModel) -> str:
        if isinstance(self._template, HANDWRITTEN):
            return self._template.to_string(task)  # type: ignore[arg-type]
        # Ragas builds the schema and the examples anew for every prompt, though they never change.
        kind = type(self._template)
        if kind not in _heads:
            _heads[kind] = self._template.to_string(task).partition(INPUT_HEADING)[0]
        return f"{_heads[kind]}{INPUT_HEADING}{task.model_dump_json(indent=4, exclude_none=True)}\nOutput: "


def with_typed_prompts(metric: RagasMetric) -> RagasMetric:
    for name, value in vars(metric).items():
        if isinstance(value, BasePrompt):
            setattr(metric, name, TypedTemplate(value))
    return metric
