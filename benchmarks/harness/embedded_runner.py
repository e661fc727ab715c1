"""Scores rows with the evalsvc that is on `PYTHONPATH`, so that two releases can be measured by the same code.

Each line of input is `{"metrics": [...], "samples": [...]}`, and is answered by one line of scores and costs.
"""

import asyncio
import json
import resource
import sys
import time
from typing import Any

from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.samples import Assignment, Sample


async def answer(engine: Engine, request: dict[str, Any], owner: str) -> dict[str, Any]:
    samples = [
        Sample(**fields | {"retrieved_contexts": tuple(fields["retrieved_contexts"])}) for fields in request["samples"]
    ]
    assignments = [Assignment(sample, tuple(request["metrics"])) for sample in samples]
    cpu, clock = time.process_time(), time.perf_counter()
    await engine.score(assignments, owner)
    return {
        "scores": [{name: cell.null_reason or cell.value for name, cell in each.cells.items()} for each in assignments],
        "cpu_seconds": time.process_time() - cpu,
        "seconds": time.perf_counter() - clock,
        "peak_memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    }


async def main() -> None:
    engine = Engine(JudgeConfig())
    # The judge remembers its work by owner, so a new owner for each request has nothing for free.
    for number, line in enumerate(sys.stdin):
        print(json.dumps(await answer(engine, json.loads(line), f"owner {number}")), flush=True)
    await engine.aclose()


if __name__ == "__main__":
    asyncio.run(main())
