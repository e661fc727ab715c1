"""Scores one metric on one sample. It does not import Ragas, so a metric that needs no model never waits for that."""

import logging
import math

from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.errors import CellError, JudgeUnavailableError
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.planner import reason_not_to_judge
from evalsvc.scoring.samples import Sample
from evalsvc.scoring.text import storable

logger = logging.getLogger(__name__)

DECIMALS = 6


async def score_cell(sample: Sample, metric: Metric, llm: object = None, embeddings: object = None) -> Cell:
    """The models may be left out for a metric that needs none."""
    if reason := reason_not_to_judge(sample, metric):
        if sample.rewrite and reason == sample.rewrite.null_reason:
            return null_cell(reason, f"No standalone question was written. {sample.rewrite.evidence['error']}")
        return Cell(null_reason=reason)
    try:
        cell = await metric.score(llm, embeddings, **metric.read(sample))
    except CellError as error:
        return null_cell(error.reason, str(error))
    except JudgeUnavailableError:
        raise
    except Exception as error:
        # A row that trips up Ragas or a model would do so on every attempt, and take its whole slice with it.
        logger.exception("Scoring %s failed unexpectedly.", metric.name)
        return null_cell(
            NullReason.JUDGE_ERROR, f"Scoring failed with {type(error).__name__}. The server's log has more."
        )
    if cell.value is None or not math.isfinite(cell.value):
        return null_cell(NullReason.INVALID_REPLY, "The judge's replies do not add up to a number.")
    return Cell(round(min(1.0, max(0.0, float(cell.value))), DECIMALS), evidence=cell.evidence)


def null_cell(reason: NullReason, detail: str) -> Cell:
    return Cell(null_reason=reason, evidence={"error": storable(detail)})
