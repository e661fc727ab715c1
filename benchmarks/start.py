"""How long a newcomer waits for a first score, and what a short command costs, beside the first release."""

import argparse
import os
import re
import resource
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness.processes import ROOT, BenchmarkError, Env, output_of, running, scratch_folder
from benchmarks.harness.release import RELEASE, source_tree
from benchmarks.harness.report import MIB, Target, conclude, print_machine, print_table, progress
from benchmarks.harness.service import service_env, stand_in_judge

SCORE = re.compile(r"faithfulness +[01]\.\d+")


@dataclass(frozen=True)
class Start:
    seconds: float
    installed_bytes: int


def first_score(tree: Path) -> Start:
    """From `make run` in a new checkout to the demo's report. The models are on disk already, and no library is."""
    env = {**service_env(data_dir=str(tree / "data")), "PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1"}
    began = time.perf_counter()
    with running(["make", "run", "PORT=0"], env, cwd=tree) as process:
        if not any(map(SCORE.match, process.stdout or ())):
            raise BenchmarkError(f"`make run` gave no score in {tree.name}.")
        seconds = time.perf_counter() - began
    return Start(seconds, sum(path.lstat().st_size for path in (tree / ".venv").rglob("*")))


def cpu_of_eval(tree: Path, dataset: Path, judge: Env) -> float:
    env = {**service_env(data_dir=str(tree / "data-of-eval")), **judge}
    before = _cpu_of_children()
    report = output_of([tree / ".venv/bin/evalsvc", "eval", dataset, "--no-reuse"], env)
    if not SCORE.search(report):
        raise BenchmarkError(f"`evalsvc eval` gave no score in {tree.name}.")
    return _cpu_of_children() - before


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def median_cpu(trees: list[Path], dataset: Path, judge: Env, rounds: int) -> list[float]:
    """The trees take turns. The first round is left out, since it creates the database."""
    runs = [[cpu_of_eval(tree, dataset, judge) for tree in trees] for _ in range(rounds + 1)]
    return [statistics.median(of_tree) for of_tree in zip(*runs[1:], strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.start", description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="of the one-row command")
    rounds = parser.parse_args().rounds
    print_machine()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with scratch_folder() as folder:
        trees = [source_tree(folder, revision) for revision in (RELEASE, "HEAD")]
        progress("Installing each.")
        old, new = map(first_score, trees)
        dataset = folder / "one.jsonl"
        dataset.write_text((ROOT / "examples/ferry.jsonl").read_text().splitlines()[0])
        progress("Scoring one row.")
        embedded = median_cpu(trees, dataset, {}, rounds)
        with stand_in_judge() as judge:
            llm = service_env(judge_model="stub", judge_base_url=judge.url, embedding_model="stub-embeddings")
            provider = median_cpu(trees, dataset, llm, rounds)
    figures = {
        "Seconds from `make run` to the first score": [old.seconds, new.seconds],
        "CPU seconds for one row, embedded judge": embedded,
        "CPU seconds for one row, LLM judge": provider,
    }
    rows = [[name, *(f"{value:.1f}" for value in pair)] for name, pair in figures.items()]
    rows.append(["MiB installed", *(f"{each.installed_bytes / MIB:,.0f}" for each in (old, new))])
    print_table(["Figure", "0.1.0", "This commit"], rows)
    return conclude([Target(name, now / then, "at most", 0.5) for name, (then, now) in figures.items()])


if __name__ == "__main__":
    sys.exit(main())
