"""Prints figures and targets as Markdown, ready for the docs."""

import os
import platform
import sqlite3
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import psutil

MIB = 1 << 20
GIB = 1 << 30


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    side: Literal["at least", "at most"]
    bound: float

    @property
    def met(self) -> bool:
        return self.measured >= self.bound if self.side == "at least" else self.measured <= self.bound


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_machine() -> None:
    """Call this first: the load says whether anything else was competing for the cores."""
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / GIB:.0f} GiB, load {psutil.getloadavg()[0]:.1f}; "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}",
        flush=True,
    )


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    print()
    for row in (heading, ["-" * width for width in widths], *rows):
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")


def conclude(targets: Sequence[Target]) -> int:
    """Print the targets, and return the exit status."""
    rows = [
        [each.name, f"{each.measured:#.3g}", f"{each.side} {each.bound:g}", "yes" if each.met else "NO"]
        for each in targets
    ]
    print_table(["Figure", "Measured", "Target", "Met"], rows)
    return 0 if all(target.met for target in targets) else 1
