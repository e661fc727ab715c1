"""How well the embedded judge tells refusals from answers, on questions whose references are right responses."""

import argparse
import asyncio
import json
import sys
from contextlib import aclosing
from pathlib import Path

from benchmarks.harness.report import print_machine, print_table
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.refusals import is_bare_refusal, is_plain_refusal
from evalsvc.scoring.samples import Assignment, Sample

METRIC = "refusal_accuracy"


async def score(assignments: list[Assignment]) -> None:
    async with aclosing(Engine(JudgeConfig())) as engine:
        await engine.score(assignments, "benchmark")


def figures(name: str, assignments: list[Assignment]) -> list[str]:
    responses = [each.sample.response or "" for each in assignments]
    cells = [each.cells[METRIC] for each in assignments]
    counts = [
        len(cells),
        sum(cell.value == 1 for cell in cells),
        sum(cell.value is None for cell in cells),
        sum(map(is_plain_refusal, responses)),
        sum(map(is_bare_refusal, responses)),
    ]
    return [name, *map(str, counts)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.refusals", description=__doc__)
    parser.add_argument("dataset", type=Path, help="a JSONL file with user_input, reference and answerable")
    rows = map(json.loads, parser.parse_args().dataset.read_bytes().splitlines())
    samples = [Sample(row["user_input"], row["reference"], answerable=row["answerable"]) for row in rows]
    assignments = [Assignment(sample, (METRIC,)) for sample in samples]

    print_machine()
    asyncio.run(score(assignments))
    groups = {
        "Answerable": [each for each in assignments if each.sample.answerable],
        "Unanswerable": [each for each in assignments if not each.sample.answerable],
        "All": assignments,
    }
    heading = ["Questions", "Rows", "Scored 1", "Null", "Refusals by the words alone", "Bare refusals"]
    print_table(heading, [figures(name, group) for name, group in groups.items()])
    return 0


if __name__ == "__main__":
    sys.exit(main())
