"""How well the embedded judge agrees with people's labels on rows that it was not fitted on, beside its peers."""

import argparse
import asyncio
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.harness.embedded_process import release_scores
from benchmarks.harness.measures import (
    Measure,
    auroc,
    balanced_accuracy,
    calibration_error,
    good_flagged,
    measured,
    overlap_threshold,
    with_interval,
    word_overlap,
)
from benchmarks.harness.release import RELEASE
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from evalsvc.scoring.concurrency import together
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.judges.embedded.classifiers import Models
from evalsvc.scoring.judges.embedded.fit import Fit
from evalsvc.scoring.judges.embedded.judge import EmbeddedJudge
from evalsvc.scoring.samples import Assignment
from tools.fit_judge import fit
from tools.judge_edits import EDITS
from tools.judge_examples import SOURCES, Example, Examples, gather, open_examiner, read_row
from tools.labelled import FOLDS, Labelled, read_labelled

# The features were chosen by their results on the other two folds, so those give no figure.
REPORTED_FOLDS = (2, 3, 4)
FOREIGN = "multilingual"
# For each source, the least balanced accuracy and the most good rows flagged.
TARGETS = {
    "answers": (0.76, 0.22),
    "expert_claims": (0.65, 0.35),
    "summaries": (0.70, 0.25),
    "records": (0.65, 0.40),
    FOREIGN: (0.62, None),
}
# Unless told otherwise, the release scores a random sample of the rows.
RELEASE_ROWS = {"answers": 100, "expert_claims": 200, "summaries": 100, "records": 60}
# The columns that word overlap compares.
OTHER_METRICS = {
    "answer_correctness": ("correctness.jsonl", "reference", "response"),
    "context_relevance": ("context_relevance.jsonl", "user_input", "retrieved_contexts"),
}

# Gives the fit that has not seen the example.
HeldOut = Callable[[Example], Fit]


@dataclass(frozen=True)
class Judged:
    """A judge's view of some rows. One with no claims passes, since nothing in it is flagged."""

    rows: Sequence[Labelled]
    passed: Sequence[float]
    ranks: Sequence[float]


def fit_without(fold: int, examples: Examples) -> Fit:
    return fit(examples, lambda example: example.row.fold != fold)


def confidences(example: Example, fitted: Fit) -> list[float]:
    return [fitted[claim.kind].confidence(claim.features) for claim in example.claims]


def passes(example: Example, fitted: Fit) -> bool:
    return all(fitted[each.kind].confidence(each.features) >= fitted[each.kind].threshold for each in example.claims)


def by_fit(examples: Sequence[Example], held_out: HeldOut) -> Judged:
    least = [min(confidences(each, held_out(each)), default=1) for each in examples]
    return Judged([each.row for each in examples], [passes(each, held_out(each)) for each in examples], least)


def by_fit_without(source: str, examples: Examples, reported: Sequence[Example]) -> Judged:
    unseen = fit(examples, lambda example: example.source != source)
    return by_fit(reported, lambda _: unseen)


def by_release(rows: Sequence[Labelled], cache: Path) -> Judged:
    scores = release_scores([row.sample for row in rows], "faithfulness", cache)
    ranks = [1 if isinstance(score, str) else score for score in scores]
    return Judged(rows, [rank == 1 for rank in ranks], ranks)


def by_overlap(rows: Sequence[Labelled], others: Sequence[Labelled]) -> Judged:
    """Its threshold is chosen on the other folds of `others`."""
    limits = {fold: overlap_threshold([row for row in others if row.fold != fold]) for fold in range(FOLDS)}
    ranks = [word_overlap(row) for row in rows]
    return Judged(rows, [rank >= limits[row.fold] for rank, row in zip(ranks, rows, strict=True)], ranks)


def measure_support(
    examples: Examples, foreign: list[Example], by_fold: HeldOut, cache: Path, release_rows: dict[str, int]
) -> list[Target]:
    lines, targets = [], []
    for source, (least_accuracy, most_flagged) in TARGETS.items():
        progress(f"Measuring {source}")
        nearest_source = "expert_claims" if source == FOREIGN else source
        same_kind = [each for each in examples.english.natural if each.source == nearest_source]
        reported = foreign if source == FOREIGN else [each for each in same_kind if each.row.fold in REPORTED_FOLDS]
        rows = [each.row for each in reported]
        left_out = by_fit_without(source, examples, reported)
        ours = left_out if source == FOREIGN else by_fit(reported, by_fold)
        judges = {
            "Source left out": left_out,
            **({} if source == FOREIGN else {"Held-out folds": ours}),
            RELEASE: by_release(rows[: release_rows.get(source)], cache),
            "Word overlap": by_overlap(rows, [each.row for each in same_kind]),
        }
        lines += [[source, name, str(len(judged.rows)), *_figures(judged)] for name, judged in judges.items()]
        accuracy, flagged = (measured(measure, ours.passed, rows) for measure in (balanced_accuracy, good_flagged))
        targets.append(Target(f"Balanced accuracy, {source}", accuracy, "at least", least_accuracy))
        if most_flagged:
            targets.append(Target(f"Good rows flagged, {source}", flagged, "at most", most_flagged))
        if source == "answers":
            targets.append(Target("AUROC, answers", measured(auroc, ours.ranks, rows), "at least", 0.84))
    print_table(["Source", "Judge", "Rows", "Balanced accuracy", "Good rows flagged", "AUROC"], lines)
    return targets


def _figures(judged: Judged) -> list[str]:
    measures: list[tuple[Measure, Sequence[float]]] = [
        (balanced_accuracy, judged.passed),
        (good_flagged, judged.passed),
        (auroc, judged.ranks),
    ]
    return [with_interval(measure, scores, judged.rows) for measure, scores in measures]


def measure_calibration(examples: Sequence[Example], foreign: Sequence[Example], by_fold: HeldOut) -> Target:
    reported = [each for each in examples if each.row.fold in REPORTED_FOLDS]
    sets = {source: [each for each in reported if each.source == source] for source in SOURCES}
    lines, errors = [], {}
    for name, some in (sets | {"All four": reported, FOREIGN: foreign}).items():
        chances = [chance for each in some for chance in confidences(each, by_fold(each))]
        claims = [replace(each.row, good=claim.good) for each in some for claim in each.claims]
        errors[name] = measured(calibration_error, chances, claims)
        lines.append([name, str(len(claims)), with_interval(calibration_error, chances, claims)])
    print_table(["Source", "Claims", "Calibration error"], lines)
    return Target("Calibration error", errors["All four"], "at most", 0.05)


def measure_edits(examples: Examples, by_fold: HeldOut) -> list[Target]:
    """A pair is won when the copied sentence is supported and the edited one is not."""
    lines, shares = [], {}
    for edit in EDITS:
        pairs = [
            pair for pair in examples.english.pairs if pair.edit == edit and pair.copied.row.fold in REPORTED_FOLDS
        ]
        won = [passes(pair.copied, by_fold(pair.copied)) > passes(pair.edited, by_fold(pair.edited)) for pair in pairs]
        shares[edit] = float(np.mean(won))
        lines.append([edit, f"{sum(won)} of {len(won)}"])
    print_table(["Edit", "Pairs won by the copied sentence"], lines)
    return [Target(f"Pairs won: {edit.lower()}", shares[edit], "at least", 0.95) for edit in list(EDITS)[:2]]


async def scores_of(rows: Sequence[Labelled], metric: str, models: Models, fits: Sequence[Fit]) -> list[float]:
    """Through the service's own metrics. A row with no score counts as 0."""
    judge = EmbeddedJudge(None)
    judge.models = models
    with patch("evalsvc.scoring.judges.embedded.judge.EmbeddedJudge", return_value=judge):
        engine = Engine(JudgeConfig())
    assignments = [Assignment(row.sample, (metric,)) for row in rows]
    for fold, held_out in enumerate(fits):
        judge.fit = held_out
        await engine.score([each for each, row in zip(assignments, rows, strict=True) if row.fold == fold], "benchmark")
    await engine.aclose()
    return [each.cells[metric].value or 0.0 for each in assignments]


async def measure_other_metrics(folder: Path, cache: Path, models: Models, fits: Sequence[Fit]) -> list[Target]:
    lines, targets = [], []
    for metric, (file, sought, searched) in OTHER_METRICS.items():
        progress(f"Measuring {metric}")
        rows = read_labelled(folder / file)
        ours = await scores_of(rows, metric, models, fits)
        before = release_scores([row.sample for row in rows], metric, cache)
        theirs = [0 if isinstance(score, str) else score for score in before]
        peer = [word_overlap(row, sought, searched) for row in rows]
        lines.append([f"{metric}, {len(rows)}", *(with_interval(auroc, each, rows) for each in (ours, theirs, peer))])
        gain = measured(auroc, ours, rows) - measured(auroc, theirs, rows)
        targets.append(Target(f"AUROC gained on {RELEASE}, {metric}", gain, "at least", 0))
    print_table(["AUROC", "Held-out folds", RELEASE, "Word overlap"], lines)
    return targets


async def measure(folder: Path, cache: Path, release_rows: dict[str, int]) -> list[Target]:
    progress("Reading the labelled rows")
    examiner = open_examiner(cache)
    examples = await gather(examiner, folder)
    rows = [row for row in read_labelled(folder / "support" / f"{FOREIGN}.jsonl") if row.language != "en"]
    foreign = await together(read_row(examiner, FOREIGN, row) for row in rows)
    fits = [fit_without(fold, examples) for fold in range(FOLDS)]

    def by_fold(example: Example) -> Fit:
        return fits[example.row.fold]

    return [
        *measure_support(examples, foreign, by_fold, cache, release_rows),
        measure_calibration(examples.english.natural, foreign, by_fold),
        *measure_edits(examples, by_fold),
        *await measure_other_metrics(folder, cache, examiner.models, fits),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.embedded", description=__doc__)
    parser.add_argument("folder", type=Path, help="the data files that docs/embedded-judge.md lists")
    parser.add_argument("--cache", type=Path, default=Path(".venv/judge-cache"), help="keeps the classifier's outputs")
    parser.add_argument("--whole", action="store_true", help="take no samples, which is slow")
    options = parser.parse_args()
    print_machine()
    return conclude(asyncio.run(measure(options.folder, options.cache, {} if options.whole else RELEASE_ROWS)))


if __name__ == "__main__":
    sys.exit(main())
