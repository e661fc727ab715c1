"""All that the service needs to know about a metric."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from evalsvc.scoring.cells import Cell
from evalsvc.scoring.columns import META
from evalsvc.scoring.samples import Sample

SHORT_REPLY_CHARS = 100


@dataclass(frozen=True)
class Call:
    """A request that an LLM judge is expected to get. Equal calls are made once."""

    prompt: str
    # Before any input is added.
    prompt_tokens: int
    inputs: tuple[str, ...]
    reply_chars: int = SHORT_REPLY_CHARS
    chance: float = 1


def nothing(_: Sample) -> tuple[()]:
    return ()


@dataclass(frozen=True)
class Metric:
    name: str
    inputs: tuple[str, ...]
    meaning: str
    # It takes the judge, the embedder, and each of `inputs` by name.
    score: Callable[..., Awaitable[Cell]]
    higher_is_better: bool = True
    # What scoring a sample asks of the judge, and which texts it embeds. A dry run adds these up.
    calls: Callable[[Sample], Iterable[Call]] = nothing
    embeds: Callable[[Sample], Iterable[str]] = nothing
    # `score` takes these too, and does without those that a sample lacks.
    optional_inputs: tuple[str, ...] = ()
    # The embedded judge knows only the prompts of the built-in metrics.
    needs_llm: bool = False
    # The part of a user's definition that decides a score. Scores are reused only while it stays the same.
    rule: Mapping[str, Any] | None = None

    def read(self, sample: Sample) -> dict[str, Any]:
        return {column: sample.value(column) for column in (*self.inputs, *self.optional_inputs)}

    @property
    def reads_metadata(self) -> bool:
        return any(column.startswith(META) for column in self.inputs)

    @property
    def needs_models(self) -> bool:
        return self.calls is not nothing or self.embeds is not nothing


# The metrics that a job or track can have, by name.
Catalogue = Mapping[str, Metric]
