"""Repeats a seeded simulation."""

from collections.abc import Callable

import numpy as np

Rng = np.random.Generator


def average(trial: Callable[[Rng], int], trials: int) -> float:
    rng = np.random.default_rng(1)
    return sum(trial(rng) for _ in range(trials)) / trials
