"""Questions as vectors of length one, whose product is their similarity."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.floating[Any]]

# A loose topic must not swallow its neighbours, and one made of near repeats must still admit other wordings.
WIDEST_REACH, NARROWEST_REACH = 0.5, 0.65
# A newcomer may lie this much further out than nine in ten of a topic's own questions.
LEEWAY = 0.05


@dataclass(frozen=True)
class Outline:
    """Where a topic lies."""

    centre: Vectors
    # The least similarity to the centre with which a question joins.
    reach: float

    @classmethod
    def of(cls, members: Vectors) -> "Outline":
        edge = np.percentile(fit_with_the_rest(members), 10) - LEEWAY if len(members) > 1 else NARROWEST_REACH
        return cls(centre_of(members), float(np.clip(edge, WIDEST_REACH, NARROWEST_REACH)))


def topic_within_reach(vector: Vectors, outlines: dict[int, Outline]) -> int | None:
    similarity = {topic: float(outline.centre @ vector) for topic, outline in outlines.items()}
    nearest = max(similarity, key=similarity.__getitem__, default=None)
    return nearest if nearest is not None and similarity[nearest] >= outlines[nearest].reach else None


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def centre_of(members: Vectors) -> Vectors:
    return unit(members.sum(axis=0))


def fit_with_the_rest(members: Vectors) -> Vectors:
    """Each one's similarity to the centre of the others. With itself counted in, any two would seem to belong."""
    return np.asarray((members * unit(members.sum(axis=0) - members)).sum(axis=1))


def packed(vector: Vectors) -> bytes:
    """A byte for each dimension, which moves a similarity by about a thousandth."""
    return bytes(np.round(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes())


def unpacked(stored: Iterable[bytes | memoryview]) -> Vectors:
    return unit(np.array([np.frombuffer(each, np.int8) for each in stored], np.float32))
