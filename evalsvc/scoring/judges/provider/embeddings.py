"""A provider's embedding model."""

import base64
from collections.abc import Sequence
from functools import partial

import numpy as np
from pydantic import BaseModel

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.config import Endpoint
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.judges.base import Caller, Vector
from evalsvc.scoring.judges.provider.connection import Connection
from evalsvc.scoring.judges.provider.dialect import Call, Dialect, Option, Parameters
from evalsvc.scoring.judges.provider.faults import FailedError
from evalsvc.scoring.judges.provider.limiter import FairLimiter
from evalsvc.scoring.judges.provider.retries import Retrier, RetryPolicy
from evalsvc.scoring.judges.provider.tokens import Tokens

SETTINGS = "EVALSVC_EMBEDDING"
PROBE = "Water boils at 100 degrees Celsius."
OPTIONS = [Option("encoding", {"encoding_format": {"encoding_format": "base64"}})]


class Item(BaseModel):
    index: int | None = None
    # Some providers send numbers even when asked for base64.
    embedding: str | list[float]


class EmbeddingList(BaseModel):
    data: list[Item]


class ProviderEmbedder:
    def __init__(self, endpoint: Endpoint, limiter: FairLimiter, retries: RetryPolicy) -> None:
        self._connection = Connection(endpoint, SETTINGS, retries.timeout)
        self._dialect = Dialect(Retrier(limiter, retries), SETTINGS)
        self.refused = self._dialect.refused

    async def embed(self, texts: Sequence[str], caller: Caller) -> list[Vector]:
        call = Call(OPTIONS, partial(self._post, [PROBE], caller), OPTIONS, caller.project)
        # The texts of a failed batch are sent again one by one, and each then gets its full share of retries.
        vectors = await self._dialect.call(partial(self._post, texts, caller), call, briefly=len(texts) > 1)
        if not all(vector.any() and np.isfinite(vector).all() for vector in vectors):
            raise CellError(NullReason.INVALID_REPLY, "An embedding is all zeros, or is not finite.")
        return vectors

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _post(self, texts: Sequence[str], caller: Caller, parameters: Parameters) -> list[Vector]:
        def bill(tokens: Tokens) -> None:
            caller.usage.embedding_tokens += tokens.read or tokens.written

        reply = await self._connection.post("/embeddings", {"input": list(texts), **parameters}, EmbeddingList, bill)
        if len(reply.data) != len(texts):
            raise FailedError(f"sent {len(reply.data)} embeddings for {len(texts)} texts")
        return [_decode(item.embedding) for item in sorted(reply.data, key=lambda item: item.index or 0)]


def _decode(embedding: str | list[float]) -> Vector:
    if isinstance(embedding, list):
        return np.array(embedding, dtype=np.float32)
    try:
        return np.frombuffer(base64.b64decode(embedding), dtype="<f4")
    except ValueError:
        raise FailedError("sent an embedding that cannot be decoded") from None
