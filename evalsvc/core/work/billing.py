"""Counts what a batch spends, for its job or track and for the operator's monitoring."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from django.db.models import F

from evalsvc.core.data.db import writing
from evalsvc.core.models import Tally
from evalsvc.core.work.presence import this_worker
from evalsvc.scoring.cells import JUDGE_FAULTS
from evalsvc.scoring.errors import JudgeUnavailableError
from evalsvc.scoring.samples import Assignment
from evalsvc.scoring.usage import Usage


@dataclass
class Bill:
    """`add_usage` runs inside a write transaction."""

    assignments: Mapping[int, Assignment]
    add_usage: Callable[[dict[int, Usage]], None]
    _counted: dict[int, Usage] = field(default_factory=dict, init=False)

    def save(self) -> None:
        """Add what has been spent since the last time."""
        totals = {item: replace(assignment.usage) for item, assignment in self.assignments.items()}
        spent = {item: total - self._counted.get(item, Usage()) for item, total in totals.items()}
        if spent := {item: usage for item, usage in spent.items() if usage != Usage()}:
            with writing():
                self.add_usage(spent)
                _tally(**vars(sum(spent.values(), Usage())))
            self._counted = totals

    def count_faults(self, error: BaseException | None) -> None:
        cells = (cell for assignment in self.assignments.values() for cell in assignment.cells.values())
        failed = sum(cell.null_reason in JUDGE_FAULTS for cell in cells)
        if failed or error:
            with writing():
                _tally(failed_cells=failed, judge_outages=int(isinstance(error, JudgeUnavailableError)))


def _tally(**counts: int) -> None:
    ours = Tally.objects.filter(worker=this_worker.uid)
    increments = {name: F(name) + count for name, count in counts.items() if count}
    if increments and not ours.update(**increments):
        Tally.objects.get_or_create(worker=this_worker.uid)
        ours.update(**increments)
