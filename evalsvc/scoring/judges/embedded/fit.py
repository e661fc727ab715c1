"""Turns a claim's features into the chance that a person would call it supported."""

import json
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from scipy.special import expit

Features = dict[str, float]

# `tools/fit_judge.py` writes it.
FIT_PATH = Path(__file__).with_name("fit.json")


class Kind(StrEnum):
    """What is compared. Each kind has a model of its own, since words say less in some than in others."""

    ENGLISH = "english"
    OTHER_LANGUAGE = "other_language"
    ACROSS_LANGUAGES = "across_languages"
    PHRASE = "phrase"


@dataclass(frozen=True)
class Regression:
    weights: dict[str, float]
    bias: float
    # The confidence from which a claim counts as supported.
    threshold: float

    def confidence(self, features: Features) -> float:
        return float(expit(self.bias + sum(weight * features[name] for name, weight in self.weights.items())))


Fit = dict[Kind, Regression]


def load_fit() -> Fit:
    return {Kind(kind): Regression(**fields) for kind, fields in json.loads(FIT_PATH.read_text())["models"].items()}
