"""How often the corrected rate's interval covers the truth, with people's labels played as reviews."""

import argparse
import asyncio
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.embedded import REPORTED_FOLDS
from benchmarks.harness.measures import auroc
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from evalsvc.core.files.limits import MAX_ROWS
from evalsvc.scoring.judges.embedded.fit import Kind, Regression
from evalsvc.scoring.statistics.good_rate import Population, Values, good_rate
from tools.fit_judge import MOST_ALARMS, SIGNS, best_threshold, regress
from tools.judge_examples import SOURCES, Example, open_examiner, read_row
from tools.labelled import read_labelled

DRAWS = 1000
REVIEWS = (30, 60, 200)
LEAST_COVERAGE = 0.93
HIGH_RATE = 0.97


@dataclass(frozen=True)
class Job:
    good: Values
    scores: Values


async def read_examples(folder: Path, cache: Path, sources: Sequence[str]) -> list[Example]:
    examiner = open_examiner(cache)
    rows = ((source, row) for source in sources for row in read_labelled(folder / f"{source}.jsonl")[: SOURCES[source]])
    return [await read_row(examiner, source, row) for source, row in rows]


def held_out_fit(examples: Sequence[Example], fold: int) -> Regression:
    others = [example for example in examples if example.row.fold != fold]
    regression = regress(SIGNS[Kind.ENGLISH], [claim for example in others for claim in example.claims])
    return replace(regression, threshold=best_threshold(regression, others, MOST_ALARMS))


def faithfulness(example: Example, fitted: Regression) -> float:
    supported = [fitted.confidence(claim.features) >= fitted.threshold for claim in example.claims]
    return float(np.mean(supported)) if supported else np.nan


def variants(rows: Job) -> Iterator[tuple[str, Job]]:
    """Each repeats the rows up to the largest job, so that 200 reviews are a small part of it."""
    real = np.resize(np.arange(len(rows.good)), MAX_ROWS)
    good, scores = rows.good[real], rows.scores[real]
    yield "The judge", Job(good, scores)
    yield "A useless one", Job(good, np.random.default_rng(0).permutation(scores))
    yield "An inverted one", Job(good, 1 - scores)
    good_ones, bad_ones = np.flatnonzero(rows.good), np.flatnonzero(rows.good == 0)
    count = round(HIGH_RATE * MAX_ROWS)
    mostly_good = np.concatenate([np.resize(good_ones, count), np.resize(bad_ones, MAX_ROWS - count)])
    yield f"A true rate of {HIGH_RATE}", Job(rows.good[mostly_good], rows.scores[mostly_good])


def play(job: Job, reviews: int, by_hand: int = 0) -> dict[str, float]:
    """The worst `by_hand` rows are reviewed first, and then `reviews` more from the queue."""
    chance, population = np.random.default_rng(reviews), Population.of(job.scores)
    picked = np.isin(np.arange(MAX_ROWS), np.argsort(job.scores, kind="stable")[:by_hand])
    found = []
    for _ in range(DRAWS):
        queue = chance.permutation(MAX_ROWS)
        sample = queue[: np.flatnonzero(~picked[queue])[reviews]]
        helped = good_rate(job.good[sample], job.scores[sample], population)
        alone = good_rate(job.good[sample], np.full(len(sample), np.nan), Population(MAX_ROWS))
        assert helped
        assert alone
        covers, error = helped.ci95[0] <= job.good.mean() <= helped.ci95[1], helped.estimate - job.good.mean()
        found.append([covers, error, np.ptp(helped.ci95), np.ptp(alone.ci95), helped.worth_reviews - len(sample)])
    return dict(zip(("coverage", "bias", "width", "width alone", "saved"), np.mean(found, axis=0), strict=True))


def measure(source: str, rows: Job) -> list[Target]:
    ranked = auroc(np.nan_to_num(rows.scores, nan=1), rows.good == 1)
    print(f"\n{source}: {len(rows.good)} rows, {rows.good.mean():.1%} good, AUROC {ranked:.3f}")
    jobs = dict(variants(rows))
    cases = [(name, job, 0) for name, job in jobs.items()] + [("The worst fifth by hand", jobs["The judge"], 800)]
    lines, targets = [], []
    for name, job, by_hand in cases:
        for reviews in REVIEWS:
            found = play(job, reviews, by_hand)
            figures = [f"{found['coverage']:.1%}", f"{found['bias']:+.3f}", f"{found['width']:.3f}"]
            lines.append([name, str(reviews), *figures, f"{found['width alone']:.3f}", f"{found['saved']:.1f}"])
            case = f"{source}, {name.lower()}, {reviews}"
            targets.append(Target(f"Coverage: {case}", found["coverage"], "at least", LEAST_COVERAGE))
            if name == "The judge":
                targets.append(
                    Target(f"Width to reviews alone: {case}", found["width"] / found["width alone"], "at most", 1)
                )
    print_table(["Case", "Reviews", "Covered", "Bias", "Width", "Reviews alone", "Reviews saved"], lines)
    return targets


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reviews", description=__doc__)
    parser.add_argument("folder", type=Path, help="the `support` folder that docs/embedded-judge.md describes")
    parser.add_argument("--cache", type=Path, default=Path(".venv/judge-cache"), help="keeps the classifier's outputs")
    parser.add_argument("--sources", nargs="+", choices=list(SOURCES), default=["answers", "expert_claims"])
    options = parser.parse_args()
    print_machine()
    progress("Reading the labelled rows")
    examples = asyncio.run(read_examples(options.folder, options.cache, options.sources))
    fits = {fold: held_out_fit(examples, fold) for fold in REPORTED_FOLDS}
    targets = []
    for source in options.sources:
        held_out = [example for example in examples if example.source == source and example.row.fold in fits]
        good = np.array([example.row.good for example in held_out], dtype=float)
        targets += measure(source, Job(good, np.array([faithfulness(each, fits[each.row.fold]) for each in held_out])))
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
