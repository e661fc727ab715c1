"""Reads numbers, amounts, dates and times, so that they are compared by value and not by their spelling."""

from evalsvc.scoring.judges.embedded.values.search import find_values, known_from, respelled
from evalsvc.scoring.judges.embedded.values.value import Reading, Value

__all__ = ["Reading", "Value", "find_values", "known_from", "respelled"]
