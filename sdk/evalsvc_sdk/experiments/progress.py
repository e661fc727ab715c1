"""Shows on stderr how far a run has come."""

import sys
from dataclasses import dataclass
from typing import NoReturn

from tqdm import tqdm

from evalsvc_sdk.experiments.tables import safe_line


@dataclass(frozen=True)
class Progress:
    shown: bool

    def bar(self, label: str, total: int, done: int = 0) -> "tqdm[NoReturn]":
        # A log keeps every drawing of a bar. A notebook is no terminal either, but does draw over the last one.
        pause = 0.1 if sys.stderr.isatty() or "ipykernel" in sys.modules else 10
        return tqdm(
            desc=label, total=total, initial=done, unit="row", leave=False, mininterval=pause, disable=not self.shown
        )

    def note(self, line: str) -> None:
        if self.shown:
            tqdm.write(safe_line(line), file=sys.stderr)
