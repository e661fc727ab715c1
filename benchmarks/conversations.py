"""How the embedded judge does on follow-ups, with people's answers and passages and with wrong ones."""

import argparse
import asyncio
import hashlib
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.harness.measures import auroc
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.conversation import REWRITE, standalone
from evalsvc.scoring.diagnosis import Diagnosis, diagnose
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.samples import Assignment, Sample

RELEVANCE, RELEVANCY = "context_relevance", "response_relevancy"
BLAME = (Diagnosis.RETRIEVAL_MISS, Diagnosis.OFF_TOPIC)


@dataclass(frozen=True)
class FollowUp:
    held_out: bool
    right: Assignment
    # With the passages of another conversation of the same domain.
    elsewhere: Assignment
    # From an app that is one turn behind: the previous answer, which is also its only passage.
    behind: Assignment


def is_held_out(sample: Sample) -> bool:
    """A conversation is known by its first message. The judge was tuned on the others."""
    return hashlib.sha256(sample.history[0].content.encode()).digest()[0] % 2 == 1


def read_follow_ups(path: Path, with_history: bool) -> list[FollowUp]:
    rows = [row for row in map(json.loads, path.read_bytes().splitlines()) if row["answerable"] and row["history"]]
    samples = [
        Sample(row["user_input"], row["reference"], tuple(row["retrieved_contexts"])).with_metadata(row) for row in rows
    ]
    found = []
    for place, sample in enumerate(samples):
        other = next(each for each in samples[place + 1 :] + samples[:place] if _may_lend_passages(each, sample))
        previous, held_out = sample.history[-1].content, is_held_out(sample)
        shown = sample if with_history else replace(sample, history=())
        right = Assignment(shown, (RELEVANCE, RELEVANCY))
        elsewhere = Assignment(replace(shown, retrieved_contexts=other.retrieved_contexts), (RELEVANCE,))
        behind = Assignment(replace(shown, response=previous, retrieved_contexts=(previous,)), (RELEVANCE, RELEVANCY))
        found.append(FollowUp(held_out, right, elsewhere, behind))
    return found


def _may_lend_passages(other: Sample, sample: Sample) -> bool:
    alike = other.metadata["domain"] == sample.metadata["domain"] and is_held_out(other) == is_held_out(sample)
    return alike and other.history[0] != sample.history[0]


async def score(follow_ups: Sequence[FollowUp]) -> None:
    async with aclosing(Engine(JudgeConfig())) as engine:
        for done, each in enumerate(follow_ups, start=1):
            assignments = dict(enumerate((each.right, each.elsewhere, each.behind)))
            rewrites = standalone.rewrites_for(assignments, METRICS)
            await engine.score(list(rewrites.values()), "benchmark", catalogue={REWRITE: standalone.REWRITING})
            standalone.adopt(assignments, rewrites)
            await engine.score(list(assignments.values()), "benchmark")
            if done % 20 == 0:
                progress(f"{done} of {len(follow_ups)}")


def is_blamed(assignment: Assignment) -> bool:
    return diagnose(assignment.sample, assignment.cells) in BLAME


def is_off_topic(assignment: Assignment) -> bool:
    return diagnose(assignment.sample, {RELEVANCY: assignment.cells[RELEVANCY]}) == Diagnosis.OFF_TOPIC


def is_irrelevant(assignment: Assignment) -> bool:
    """By the score alone, as for an answer that was reworded."""
    return is_off_topic(replace(assignment, sample=replace(assignment.sample, history=())))


def is_miss(assignment: Assignment) -> bool:
    return diagnose(assignment.sample, assignment.cells) == Diagnosis.RETRIEVAL_MISS


def blamed(follow_ups: Sequence[FollowUp]) -> float:
    return fmean(is_blamed(each.right) for each in follow_ups)


def separation(follow_ups: Sequence[FollowUp]) -> float:
    """A null counts as the lowest score."""
    cells = [assignment.cells[RELEVANCE] for each in follow_ups for assignment in (each.right, each.elsewhere)]
    return auroc(np.array([cell.value or 0 for cell in cells], float), np.tile([True, False], len(follow_ups)))


FIGURES: dict[str, Callable[[Sequence[FollowUp]], float]] = {
    "Right answers blamed on retrieval or the prompt": blamed,
    "AUROC, own passages against another conversation's": separation,
    "Another conversation's passages called a miss": lambda some: fmean(is_blamed(each.elsewhere) for each in some),
    "The previous answer called off topic": lambda some: fmean(is_off_topic(each.behind) for each in some),
    "The same, by its score alone": lambda some: fmean(is_irrelevant(each.behind) for each in some),
    "That answer as the only passage called a miss": lambda some: fmean(is_miss(each.behind) for each in some),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.conversations", description=__doc__)
    parser.add_argument("dataset", type=Path, help="a JSONL file of MTRAG's turns, with history, answerable and domain")
    parser.add_argument("--without-history", action="store_true", help="judge the bare words, for comparison")
    options = parser.parse_args()
    follow_ups = read_follow_ups(options.dataset, with_history=not options.without_history)

    print_machine()
    asyncio.run(score(follow_ups))
    parts = {
        "Tuned on": [each for each in follow_ups if not each.held_out],
        "Held out": [each for each in follow_ups if each.held_out],
        "All": follow_ups,
    }
    heading = ["Figure", *(f"{name} ({len(part)})" for name, part in parts.items())]
    print_table(heading, [[name, *(f"{of(part):.3f}" for part in parts.values())] for name, of in FIGURES.items()])
    targets = [
        Target("Blamed, held out", blamed(parts["Held out"]), "at most", 0.1),
        Target("AUROC, held out", separation(parts["Held out"]), "at least", 0.95),
    ]
    return 0 if options.without_history else conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
