"""Fits the embedded judge's verdicts on people's labels, and writes the weights into the package."""

import argparse
import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from evalsvc.scoring.evidence import EVEN_CHANCE
from evalsvc.scoring.judges.embedded.fit import FIT_PATH, Fit, Kind, Regression
from tools.judge_examples import Claim, Example, Examples, gather, open_examiner

CREDIT = (
    "Fitted by tools/fit_judge.py on labels by the annotators of RAGTruth (Niu et al., 2024; MIT), the experts of "
    "ExpertQA (Malaviya et al.; MIT) and the annotators of EVOUNA (Wang et al., 2023; Apache-2.0), and on sentences "
    "from the first two that were edited by rule."
)

# Each feature with the only sign that its weight may have, or 0 for either. Features overlap, and a free fit would
# set them against each other in ways that hold only in its own data.
ANY_LANGUAGE = {
    **{"follows": 1, "log_follows": 1, "contradicts": -1, "log_contradicts": -1},
    **{"contradicts_short": -1, "contradicts_one": -1, "unproven_short": -1, "unproven_new": -1, "unproven_copy": -1},
    **{"value_new": -1, "value_elsewhere": -1, "value_changed": -1, "value_moved": -1, "unproven_moved": -1},
    **{"runs_in_source": 1, "runs_in_passage": 1},
}
ENGLISH_WORDS = {
    **{"new_share": -1, "new_names": -1, "rest_new": -1, "pairs": 1, "unproven_pairs": -1, "in_sentence": 1},
    **{"negation": -1, "value_new_spelled": -1},
    **{"record": -1, "record_unopposed": 1, "switch_asserted": -1, "switch_denied": -1, "switch_unknown": -1},
}
SIGNS = {
    Kind.ENGLISH: ANY_LANGUAGE | ENGLISH_WORDS,
    Kind.OTHER_LANGUAGE: ANY_LANGUAGE,
    Kind.ACROSS_LANGUAGES: {"follows": 1, "contradicts": -1, "value_new": -1},
    Kind.PHRASE: {"shared": 1, "half_shared": 1, "follows": 1, "contradicts": -1},
}
PENALTY = 2.0
# An edited sentence counts for this much of a labelled one. At full weight they make the judge suspect good answers.
EDIT_WEIGHT = 0.5
# The share of good English rows that may be flagged.
MOST_ALARMS = 0.28
# Rows this near a threshold count as partly flagged, so that a few of them cannot decide it.
BLUR = 0.02
THRESHOLDS = np.arange(0.5, 0.95, 0.01)


def fit(examples: Examples, keep: Callable[[Example], bool] = lambda _: True) -> Fit:
    """The models for other languages learn from English rows, on the features that are not tied to English."""
    fitted = {}
    for kind in (Kind.ENGLISH, Kind.OTHER_LANGUAGE, Kind.ACROSS_LANGUAGES):
        readings = examples.english if kind == Kind.ENGLISH else examples.multilingual
        rows = list(filter(keep, readings.natural))
        edited = [example for pair in readings.pairs if keep(pair.copied) for example in (pair.copied, pair.edited)]
        regression = regress(SIGNS[kind], _claims(rows), _claims(edited))
        # Whole English answers would show nothing of how often those in another language are flagged.
        rows, most_alarms = (rows, MOST_ALARMS) if kind == Kind.ENGLISH else (_claim_by_claim(rows), 1)
        fitted[kind] = replace(regression, threshold=best_threshold(regression, rows, most_alarms))
    # Across languages only the classifier can speak for a claim, so it has to favour it.
    across = fitted[Kind.ACROSS_LANGUAGES]
    even = across.confidence({"follows": EVEN_CHANCE, "contradicts": 0, "value_new": 0})
    fitted[Kind.ACROSS_LANGUAGES] = replace(across, threshold=round(even, 2))
    return fitted | {Kind.PHRASE: regress(SIGNS[Kind.PHRASE], _claims(list(filter(keep, examples.phrases))))}


def regress(signs: dict[str, int], natural: Sequence[Claim], edited: Sequence[Claim] = ()) -> Regression:
    """A logistic regression, with a ridge penalty on the standardised features."""
    claims = [*natural, *edited]
    counts = np.repeat([1, EDIT_WEIGHT], [len(natural), len(edited)])
    features = np.array([[claim.features[name] for name in signs] for claim in claims])
    sides = np.array([1.0 if claim.good else -1.0 for claim in claims])
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    inputs = np.column_stack([(features - mean) / spread, np.ones(len(claims))])
    penalties = np.append(np.full(len(signs), PENALTY), 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = sides * (inputs @ weights)
        gradient = penalties * weights - (counts * sides * expit(-margins)) @ inputs
        return penalties @ weights**2 / 2 - counts @ log_expit(margins), gradient

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in (*signs.values(), 0)]
    *scaled, bias = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, method="L-BFGS-B").x
    weights = np.array(scaled) / spread
    named = {name: round(float(weight), 4) for name, weight in zip(signs, weights, strict=True) if weight}
    return Regression(named, round(float(bias - weights @ mean), 4), EVEN_CHANCE)


def best_threshold(regression: Regression, rows: Sequence[Example], most_alarms: float) -> float:
    """The one that best tells good rows from bad ones, by the mean of the sources' balanced accuracies."""
    least = np.array([min((regression.confidence(each.features) for each in row.claims), default=1) for row in rows])
    good, sources = np.array([row.row.good for row in rows]), np.array([row.source for row in rows])
    flagged = expit((THRESHOLDS - least[:, np.newaxis]) / BLUR)
    alarms, caught = (
        np.mean([flagged[side & (sources == source)].mean(axis=0) for source in sorted(set(sources))], axis=0)
        for side in (good, ~good)
    )
    return round(float(THRESHOLDS[np.argmax(np.where(alarms <= most_alarms, caught - alarms, -1))]), 2)


def _claims(examples: Sequence[Example]) -> list[Claim]:
    return [claim for example in examples for claim in example.claims]


def _claim_by_claim(rows: Sequence[Example]) -> list[Example]:
    return [Example(row.source, replace(row.row, good=each.good), [each]) for row in rows for each in row.claims]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.fit_judge", description=__doc__)
    parser.add_argument("folder", type=Path, help="the data files that docs/embedded-judge.md lists")
    parser.add_argument("--cache", type=Path, default=Path(".venv/judge-cache"), help="keeps the classifier's outputs")
    options = parser.parse_args()
    fitted = fit(asyncio.run(gather(open_examiner(options.cache), options.folder)))
    models = {kind: asdict(regression) for kind, regression in fitted.items()}
    FIT_PATH.write_text(json.dumps({"credit": CREDIT, "models": models}, indent=2) + "\n")
    print(f"Wrote {FIT_PATH}. Raise EMBEDDED_VERSION in evalsvc/scoring/config.py.")


if __name__ == "__main__":
    main()
