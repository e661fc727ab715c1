"""Samples and shortcuts for the engine's tests."""

import asyncio
from contextlib import aclosing

from evalsvc.scoring.engine import Engine
from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.samples import Assignment, Sample
from tests.support.provider import QUICK_RETRIES

QUESTION = "How long do refunds take?"
REFUNDS = "Refunds take 30 days."
SHIPPING = "Shipping is free."
PARKING = "Visitors park behind the warehouse."

HALF_RIGHT = Sample(QUESTION, f"{REFUNDS} {SHIPPING}", (REFUNDS, PARKING), REFUNDS)
SAMPLES = [
    HALF_RIGHT,
    Sample(QUESTION, REFUNDS, (PARKING, REFUNDS), REFUNDS),
    Sample(QUESTION, f"{REFUNDS} {SHIPPING} {PARKING}", (f"{REFUNDS} {SHIPPING}", PARKING, " "), REFUNDS),
    Sample(QUESTION, "I don't know.", (PARKING,), f"{REFUNDS} They go to the original card."),
    Sample(
        "Où est la gare ?", 'La gare est "près" du port.\nElle ferme tôt.', ("La gare ferme tôt.",), "Près du port."
    ),
    Sample(f"Is this true: {SHIPPING}", "Yes, shipping is free.", (SHIPPING,), SHIPPING),
]


def assign(samples, metrics=STANDARD):
    return [Assignment(sample, tuple(metrics)) for sample in samples]


def run(config, assignments, retries=QUICK_RETRIES):
    async def main():
        async with aclosing(Engine(config, retries)) as engine:
            try:
                await engine.score(assignments, "owner")
            finally:
                assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())
    return assignments


def cell(provider, metric, sample=HALF_RIGHT, retries=QUICK_RETRIES):
    [assignment] = run(provider.config(), assign([sample], [metric]), retries)
    return assignment.cells[metric]


def values(assignments):
    return [{metric: cell.value for metric, cell in assignment.cells.items()} for assignment in assignments]
