"""What the reviews show: how well the judge agrees with people, and the rate once it is corrected by them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields
from itertools import combinations
from typing import Any

import numpy as np

from evalsvc.core.made_up import MADE_UP_REVIEWER
from evalsvc.core.reviews.progress import Progress
from evalsvc.scoring.statistics.concord import concord
from evalsvc.scoring.statistics.good_rate import MIN_REVIEWS, Values, good_rate
from evalsvc.scoring.statistics.separation import Separation, separation

MOST_DISAGREEMENTS = 100
MOST_PAIRS = 20
NO_SEPARATION = dict.fromkeys(field.name for field in fields(Separation))


def agreement(progress: Progress) -> dict[str, Any]:
    metric, decided = progress.metric, _decided(progress)
    scores = {key: score for key in decided if (score := progress.items[key].scores.get(metric)) is not None}
    found = _separation(progress, scores)
    line = _dividing_line(progress, scores, found["threshold"])
    disagreements = _disagreements(progress, scores, line)
    rate, judges = corrected_rate(progress), _judges(progress, decided)
    return {
        "metric": metric,
        **found,
        "unscored": len(decided) - len(scores),
        "split": len(progress.verdicts) - len(decided),
        "outdated": progress.outdated,
        "disagreement_threshold": line,
        "disagreement_count": len(disagreements),
        "disagreements": disagreements[:MOST_DISAGREEMENTS],
        "reviewers": _reviewers(progress),
        "judges": judges,
        **rate,
        "warnings": [*rate["warnings"], *_warnings_of_agreement(progress, scores, judges)],
    }


def corrected_rate(progress: Progress) -> dict[str, Any]:
    """The part of `agreement` that stands beside the judge's mean."""
    sample = [key for key in progress.sample if key in progress.verdicts]
    verdicts = np.array([progress.verdicts[key] for key in sample])
    scores = np.array([progress.items[key].scores.get(progress.metric) for key in sample], dtype=float)
    population = progress.collection.population(progress.metric)
    rate = good_rate(
        verdicts, _turned(progress, scores), population if _higher_is_better(progress) else population.turned()
    )
    found = {
        "total": population.size,
        "left_out": progress.collection.left_out,
        "judge_mean": round(population.mean, 6) if population.scored else None,
        "judge_count": population.scored,
        "sampled": len(sample),
        "skipped": len(progress.sample) - len(sample),
        "good_rate": asdict(rate) if rate else None,
    }
    return found | {"warnings": list(_warnings_of_rate(progress, found))}


def _higher_is_better(progress: Progress) -> bool:
    return progress.collection.catalogue[progress.metric].higher_is_better


def _turned(progress: Progress, scores: Values) -> Values:
    """Between scores as users know them and ones where higher is better, in either direction."""
    return scores if _higher_is_better(progress) else (1 - scores).round(7)


def _decided(progress: Progress) -> dict[int, bool]:
    """By the majority. Where people are evenly split, the judge is neither right nor wrong."""
    return {key: share > 0.5 for key, share in progress.verdicts.items() if share != 0.5}


def _separation(progress: Progress, scores: Mapping[int, float]) -> dict[str, Any]:
    good = np.array([progress.verdicts[key] > 0.5 for key in scores], dtype=bool)
    found = separation(_turned(progress, np.array(list(scores.values()), dtype=float)), good)
    if not found:
        return {"count": len(scores), **NO_SEPARATION}
    return {"count": len(scores), **asdict(found), "threshold": float(_turned(progress, np.array(found.threshold)))}


def _dividing_line(progress: Progress, scores: Mapping[int, float], threshold: float | None) -> float:
    """A threshold that calls everything good would hide each good row that the judge failed. The middle then serves."""
    worst = min if _higher_is_better(progress) else max
    if threshold is None or math.isclose(threshold, worst(scores.values()), abs_tol=1e-7):
        return 0.5
    return threshold


def _disagreements(progress: Progress, scores: Mapping[int, float], line: float) -> list[dict[str, Any]]:
    """The furthest on the wrong side come first."""
    sign = 1 if _higher_is_better(progress) else -1
    margins = {key: sign * (score - line) for key, score in scores.items()}
    wrong = [key for key, margin in margins.items() if (margin >= 0) != (progress.verdicts[key] > 0.5)]
    items = [progress.items[key] for key in sorted(wrong, key=lambda key: -abs(margins[key]))]
    return [
        {**item.address, "user_input": item.user_input, "score": scores[item.key], "good": margins[item.key] < 0}
        for item in items
    ]


def _reviewers(progress: Progress) -> list[dict[str, Any]]:
    shared = defaultdict(list)
    names: dict[str, str] = {}
    for reviews in progress.reviews.values():
        given = {review.reviewer: review.good for review in reviews if review.good is not None}
        names |= {review.reviewer: review.reviewer_name for review in reviews}
        for first, second in combinations(sorted(given), 2):
            shared[first, second].append((given[first], given[second]))
    pairs = sorted(shared, key=lambda pair: -len(shared[pair]))[:MOST_PAIRS]
    return [{"reviewers": sorted(names[each] for each in pair), **asdict(concord(shared[pair]))} for pair in pairs]


def _judges(progress: Progress, decided: Mapping[int, bool]) -> list[dict[str, Any]]:
    """The one that agrees best comes first. A score that no model made is to no judge's credit."""
    if not progress.collection.catalogue[progress.metric].needs_models:
        return []
    judges = [
        {"judge": each.judge, "eval_uid": each.eval_uid, "tokens_per_item": each.tokens_per_item}
        | _separation(progress, each.scores)
        for each in progress.collection.judges(progress.metric, decided)
    ]
    return sorted(judges, key=lambda judge: -(judge["auroc"] or 0))


def _warnings_of_rate(progress: Progress, found: dict[str, Any]) -> Iterator[str]:
    rate, count, skipped = found["good_rate"], found["sampled"], found["skipped"]
    if made_up := sum(each.reviewer == MADE_UP_REVIEWER for item in progress.reviews.values() for each in item):
        yield f"{made_up:,} of the reviews {'was' if made_up == 1 else 'were'} made up for the demo."
    yield from progress.collection.warnings(progress.metric)
    if not rate and len(progress.verdicts) >= MIN_REVIEWS:
        yield (
            f"An estimate takes {MIN_REVIEWS} reviews from the unbroken start of the queue, and there are {count}. "
            "The others count once the queue reaches them, as they may have been picked by hand."
        )
    if rate and skipped:
        lowest, highest = ((rate["estimate"] * count + good) / (count + skipped) for good in (0, skipped))
        low, high = rate["ci95"]
        if highest - lowest > (high - low) / 2:
            yield (
                f"{skipped:,} of the {count + skipped:,} in the sample were skipped. If those differ from the rest, "
                f"the estimate could be anything from {lowest:.0%} to {highest:.0%}."
            )
    if progress.outdated:
        yield f"Reviews of a text that has changed since are left out: {progress.outdated:,}."


def _warnings_of_agreement(
    progress: Progress, scores: Mapping[int, float], judges: list[dict[str, Any]]
) -> Iterator[str]:
    # A job has one judge. The others in its list scored other jobs.
    if (mixed := sum(judge["eval_uid"] is None for judge in judges)) > 1:
        yield f"The scores come from {mixed} judges, and no one threshold may suit them all. See each judge's figures."
    if picked := len(scores.keys() - set(progress.sample)):
        yield (
            f"{picked:,} of the {len(scores):,} reviews that measure the judge are outside the random sample. "
            "If they were picked by their scores, its figures may not hold for the rest."
        )
