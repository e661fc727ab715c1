"""Which judge scores, and the identity that tells its scores from another's."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from evalsvc.scoring.columns import COLUMNS, ID_COLUMNS
from evalsvc.scoring.judges.embedded import catalog
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.planner import obstacle_in_turn
from evalsvc.scoring.samples import Sample

# Raise this with any change that can alter a score, so that older cells are not reused.
SCORING_VERSION = 4
# Raise this instead where only the embedded judge changes, so that what was paid for at a provider is kept.
EMBEDDED_VERSION = 2

# The names of the two judges that always exist.
DEFAULT, EMBEDDED = "default", "embedded"


@dataclass(frozen=True)
class Endpoint:
    """A model behind an OpenAI-compatible API."""

    model: str
    base_url: str
    api_key: str = field(default="", repr=False)
    # How the names of its settings begin, where that is not as usual. Errors name them.
    settings: str | None = None


@dataclass(frozen=True)
class JudgeConfig:
    """Where an endpoint is `None`, the embedded models take its place."""

    chat: Endpoint | None = None
    embeddings: Endpoint | None = None
    model_dir: Path | None = None
    concurrency: int = 32

    @property
    def description(self) -> dict[str, str]:
        """What users are told about the judge. It leaves out addresses, which are the operator's business."""
        return {
            "kind": "openai" if self.chat else "embedded",
            "model": self.chat.model if self.chat else catalog.JUDGE_NAME,
            "embedding_model": self.embeddings.model if self.embeddings else catalog.EMBEDDING_NAME,
        }

    def has_the_models_of(self, description: dict[str, str]) -> bool:
        """Whether the operator chose the same models. Which the embedded ones are is up to each release."""
        named = {"kind": True, "model": self.chat, "embedding_model": self.embeddings}
        return all(description[part] == self.description[part] for part in named if named[part])

    @cached_property
    def identity(self) -> str:
        addresses = [endpoint and endpoint.base_url for endpoint in (self.chat, self.embeddings)]
        versions = [SCORING_VERSION] if self.chat else [SCORING_VERSION, EMBEDDED_VERSION]
        return _digest(self.description, addresses, version("ragas"), *versions)

    def cell_digest(self, sample: Sample, metric: Metric) -> str:
        """Equal for two cells exactly when the same judge would be asked the same things."""
        inputs = list(metric.read(sample.judged).values())
        # Or such a cell would take the score that the bare words once got.
        obstacle = obstacle_in_turn(sample, metric)
        follow_up = sample.follow_up if "user_input" in metric.inputs else None
        return _digest(self.identity, metric.name, inputs, *filter(None, (metric.rule, obstacle, follow_up)))


def sample_digest(sample: Sample) -> str:
    """A sample without reference ids, `answerable` or a history keeps the digest that release 0.1.0 stored for it."""
    ids = [getattr(sample, column) for column in ID_COLUMNS] if sample.reference_context_ids else []
    answerable = [] if sample.answerable is None else [sample.answerable]
    return _digest(*(getattr(sample.judged, column) for column in COLUMNS), *ids, *answerable, *sample.history)


def _digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=20).hexdigest()
