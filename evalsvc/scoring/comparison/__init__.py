"""Compares and ranks scored datasets. `docs/decisions.md` gives the rules."""

from evalsvc.scoring.comparison.errors import ComparisonError
from evalsvc.scoring.comparison.pairing import PairingError
from evalsvc.scoring.comparison.report import compare
from evalsvc.scoring.comparison.runs import Run, RunRow
from evalsvc.scoring.comparison.standings import Standing

MAX_RUNS = 20

__all__ = ["MAX_RUNS", "ComparisonError", "PairingError", "Run", "RunRow", "Standing", "compare"]
