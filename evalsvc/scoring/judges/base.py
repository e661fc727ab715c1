"""The interface between the engine and a judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from evalsvc.scoring.conversation import FollowUp
from evalsvc.scoring.usage import Usage

Reply = TypeVar("Reply", bound=BaseModel)
Vector = NDArray[np.float32]


class Prompt(str):
    """Ragas's prompt text, which an LLM reads, carrying the typed input, which the embedded judge reads."""

    task: BaseModel
    template: type


@dataclass(frozen=True)
class Caller:
    """On whose behalf a call is made. Projects take turns at a busy judge, and the cost is added to `usage`."""

    project: str
    usage: Usage
    follow_up: FollowUp | None = None


class Judge(Protocol):
    async def ask(self, prompt: Prompt, reply_type: type[Reply], caller: Caller, count: int = 1) -> list[Reply]:
        """Return `count` valid replies, or raise one of `evalsvc.scoring.errors`."""

    async def aclose(self) -> None: ...


class Embedder(Protocol):
    async def embed(self, texts: Sequence[str], caller: Caller) -> list[Vector]:
        """Return a vector for each text, or raise one of `evalsvc.scoring.errors`."""

    async def aclose(self) -> None: ...
