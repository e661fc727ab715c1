"""A trace's steps as a tree, whatever is missing or circular in their parents."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from tracking.extraction.steps import Kind, Step, span_ids


class Tree:
    """Lists the steps depth first, so that what lies under a step is a slice and no walk needs recursion."""

    def __init__(self, steps: Iterable[Step]) -> None:
        by_start = sorted(steps, key=lambda step: (step.span.start_ns, step.span.end_ns, step.span.span_id))
        parents = _parents(by_start)
        children: dict[str | None, list[Step]] = defaultdict(list)
        for step in by_start:
            children[parents[step.span.span_id]].append(step)

        self.tops = children[None]
        self.steps: list[Step] = []
        stack = self.tops[::-1]
        while stack:
            self.steps.append(step := stack.pop())
            stack.extend(reversed(children[step.span.span_id]))

        self._first = {step.span.span_id: position for position, step in enumerate(self.steps)}
        self._last: dict[str, int] = {}
        for span_id, position in reversed(self._first.items()):
            below = children[span_id]
            self._last[span_id] = self._last[below[-1].span.span_id] if below else position

    def of_kind(self, *kinds: Kind) -> list[Step]:
        return [step for step in self.steps if step.kind in kinds]

    def within(self, step: Step) -> list[Step]:
        """The step and all that lies under it."""
        return self.steps[self._position(step) : self._last[step.span.span_id] + 1]

    def outermost(self, steps: Iterable[Step]) -> list[Step]:
        """Those that lie under none of the others, in the order they started."""
        kept: list[Step] = []
        for step in sorted(steps, key=self._position):
            if not kept or self._position(step) > self._last[kept[-1].span.span_id]:
                kept.append(step)
        return sorted(kept, key=lambda step: step.span.start_ns)

    def holding(self, steps: Iterable[Step], inner: Iterable[Step]) -> list[Step]:
        """Those of `steps` that have one of `inner` under them."""
        positions = sorted(map(self._position, inner))
        return [
            step
            for step in steps
            if bisect_left(positions, self._position(step) + 1)
            < bisect_left(positions, self._last[step.span.span_id] + 1)
        ]

    def not_holding(self, steps: list[Step], inner: Iterable[Step]) -> list[Step]:
        """Those of `steps` that have none of `inner` under them."""
        wrappers = span_ids(self.holding(steps, inner))
        return [step for step in steps if step.span.span_id not in wrappers]

    def outside_checks(self, steps: Iterable[Step]) -> list[Step]:
        """Those of `steps` that are no part of a guardrail or an evaluator."""
        return self.outside(steps, self.of_kind(Kind.CHECK))

    def outside(self, steps: Iterable[Step], outer: Iterable[Step]) -> list[Step]:
        """Those of `steps` that are neither one of `outer` nor under one."""
        covered = {step.span.span_id for top in self.outermost(outer) for step in self.within(top)}
        return [step for step in steps if step.span.span_id not in covered]

    def _position(self, step: Step) -> int:
        return self._first[step.span.span_id]


def _parents(steps: list[Step]) -> dict[str, str | None]:
    """Each span's parent, or None where it never arrived or would close a cycle."""
    ids = span_ids(steps)
    parents = {step.span.span_id: step.span.parent_id if step.span.parent_id in ids else None for step in steps}
    reached_from: dict[str, str] = {}
    for start in parents:
        current: str | None = start
        while current is not None and current not in reached_from:
            reached_from[current] = start
            current = parents[current]
        if current is not None and reached_from[current] == start:
            parents[current] = None
    return parents
