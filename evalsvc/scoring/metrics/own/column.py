"""A score that the user worked out, and sent as a column."""

import math
import re
from typing import Any

from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.columns import META, as_boolean
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.metrics.metric import Metric

# As a spreadsheet saves a score in much of the world. Not 1,000, which may be a thousand.
DECIMAL_COMMA = re.compile(r"0,[0-9]+|1,00?")


def metric(name: str, column: str) -> Metric:
    async def score(*_: object, **inputs: Any) -> Cell:
        value = inputs[META + column]
        if 0 <= (number := _as_number(value)) <= 1:
            return Cell(number)
        error = f"{column} is {value!r:.200}, and must be a boolean or a number from 0 to 1."
        raise CellError(NullReason.INVALID_VALUE, error)

    return Metric(name, (META + column,), f"Your own score, from the column {column}.", score)


def _as_number(value: Any) -> float:
    if (boolean := as_boolean(value)) is not None:
        return float(boolean)
    if isinstance(value, str) and DECIMAL_COMMA.fullmatch(value.strip()):
        value = value.replace(",", ".")
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan
