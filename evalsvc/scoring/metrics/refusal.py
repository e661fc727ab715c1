"""Whether the app refused exactly where its documents hold no answer."""

from collections.abc import Iterable
from typing import Any

from evalsvc.scoring.cells import Cell
from evalsvc.scoring.metrics import ragas_costs
from evalsvc.scoring.metrics.metric import Call, Metric
from evalsvc.scoring.refusals import is_plain_refusal
from evalsvc.scoring.samples import Sample


async def _score(llm: Any, _: object, *, response: str, answerable: bool) -> Cell:
    # Imported here so that web processes never load Ragas.
    from evalsvc.scoring.metrics.ragas_scorers import is_noncommittal

    refused = is_plain_refusal(response) or await is_noncommittal(llm, response)
    return Cell(float(refused != answerable), evidence={"refused": refused})


def _calls(sample: Sample) -> Iterable[Call]:
    """It asks what response relevancy asks, so beside that metric it costs nothing."""
    return () if is_plain_refusal(sample.response or "") else ragas_costs.response_relevancy(sample)


METRICS = (
    Metric(
        "refusal_accuracy",
        ("response", "answerable"),
        "Whether the app refused exactly when the question could not be answered.",
        _score,
        calls=_calls,
    ),
)
