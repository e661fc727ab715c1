"""Compares two scored datasets. `docs/decisions.md` gives the rules."""

from evalsvc.scoring.comparison.pairing import PairingError
from evalsvc.scoring.comparison.report import compare
from evalsvc.scoring.comparison.runs import Run, RunRow

__all__ = ["PairingError", "Run", "RunRow", "compare"]
