"""Runs this checkout's judge, or an earlier release's, in a process of its own."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness.processes import BenchmarkError
from benchmarks.harness.release import RELEASE, source_tree
from evalsvc.scoring.columns import COLUMNS
from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.samples import Sample

CORES = sorted(os.sched_getaffinity(0))
WARM_UP = Sample("When is it open?", "It opens at nine.", ("The shop opens at nine.",), "It is open from nine.")


@dataclass(frozen=True)
class Contender:
    process: "subprocess.Popen[str]"

    def score(self, samples: Sequence[Sample], *metrics: str) -> dict[str, Any]:
        assert self.process.stdin
        assert self.process.stdout
        print(
            json.dumps({"metrics": metrics, "samples": [*map(_columns, samples)]}), file=self.process.stdin, flush=True
        )
        if not (line := self.process.stdout.readline()):
            raise BenchmarkError("The judge's process ended early.")
        return dict(json.loads(line))


def _columns(sample: Sample) -> dict[str, object]:
    return {column: getattr(sample, column) for column in COLUMNS}


@contextmanager
def started(tree: Path, cores: Sequence[int]) -> Iterator[Contender]:
    """The judge of the source tree, with its models loaded, held to these cores."""
    with subprocess.Popen(
        [sys.executable, str(Path(__file__).with_name("embedded_runner.py"))],
        env=os.environ | {"PYTHONPATH": str(tree), "PYTHONSAFEPATH": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    ) as process:
        contender = Contender(process)
        contender.score([WARM_UP], *STANDARD)
        yield contender


def release_scores(samples: Sequence[Sample], metric: str, cache: Path) -> list[float | str]:
    """Each sample's score, or the reason for none. The release never changes, so they are kept between runs."""
    folder = cache / f"{RELEASE}-{metric}"
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / hashlib.sha256(json.dumps(_columns(sample)).encode()).hexdigest() for sample in samples]
    if missing := [(sample, path) for sample, path in zip(samples, paths, strict=True) if not path.exists()]:
        with started(source_tree(cache), CORES) as release:
            for sample, path in missing:
                path.write_text(json.dumps(release.score([sample], metric)["scores"][0][metric]))
    return [json.loads(path.read_text()) for path in paths]
