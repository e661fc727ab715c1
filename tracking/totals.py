"""Sums over queries. They can be added and subtracted, so hours can be kept up to date and merged into days."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalsvc.core.means import interval_of_mean
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.metrics import in_order
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK

# Latencies are counted in bins that are each 2% wider than the last. A bin stands for the mean of what is in it.
BIN_RATIO = 1.02

# What `Totals.of` reads from a trace, beside whether it is `SMALL_TALK`.
FIELDS = ("status", "latency_ms", "tokens", "scores", "diagnosis")
STORED_FIELDS = ("sums", "latencies", "tallies", "metrics")
PERCENTILES = {"p50": 0.5, "p95": 0.95}
TOKEN_KINDS = ("prompt", "completion", "total")
DIAGNOSES = [diagnosis.value for diagnosis in Diagnosis]
UNSCORED, UNSCORED_ERRORS = "unscored", "unscored_errors"
# The tally of those `ok` queries that were only small talk.
SMALL_TALK = "small_talk"
# The tallies of the thumbs on unscored queries, by their score.
THUMBS = {1.0: "thumbs_up", 0.0: "thumbs_down"}

Table = NDArray[np.float64]


@dataclass
class Totals:
    # The first row counts queries and errors, and the second holds the tokens. Stored hours have this layout.
    sums: Table = field(default_factory=lambda: np.zeros((2, 3)))
    # A row for each bin in use: its number, its count and the sum of its latencies.
    latencies: Table = field(default_factory=lambda: np.zeros((0, 3)))
    # Counts by name: of each diagnosis, and of the unscored queries, which are in no other figure.
    tallies: dict[str, int] = field(default_factory=dict)
    # For each metric that has scores, by name: their count, sum and sum of squares.
    metrics: dict[str, list[float]] = field(default_factory=dict)

    @classmethod
    def of(cls, queries: list[dict[str, Any]], unscored: Sequence[dict[str, Any]] = ()) -> "Totals":
        tallies = Counter(query["diagnosis"] for query in queries if query["diagnosis"])
        tallies[SMALL_TALK] = sum(bool(query.get(SMALL_TALK)) for query in queries)
        tallies.update({UNSCORED: len(unscored), UNSCORED_ERRORS: _errors(unscored)})
        tallies.update(THUMBS[each["scores"][USER_FEEDBACK]] for each in unscored if USER_FEEDBACK in each["scores"])
        totals = cls(tallies=+tallies)
        totals.sums[0] = len(queries), _errors(queries), 0
        counts = [query["tokens"] for query in queries if query["tokens"]]
        totals.sums[1] = [sum(tokens[kind] or 0 for tokens in counts) for kind in TOKEN_KINDS]
        for metric in {name for query in queries for name in query["scores"]}:
            scores = [query["scores"][metric] for query in queries if metric in query["scores"]]
            totals.metrics[metric] = [len(scores), sum(scores), sum(score * score for score in scores)]
        times = np.array([query["latency_ms"] for query in queries if query["latency_ms"] is not None])
        bins = np.floor(np.log1p(times) / math.log(BIN_RATIO))
        totals.latencies = _merged(np.column_stack([bins, np.ones_like(times), times]))
        return totals

    @classmethod
    def sum(cls, parts: Sequence["Totals"]) -> "Totals":
        if len(parts) == 1:
            return parts[0]
        tallies: dict[str, int] = defaultdict(int)
        metrics: dict[str, list[list[float]]] = defaultdict(list)
        for part in parts:
            for name, count in part.tallies.items():
                tallies[name] += count
            for name, sums in part.metrics.items():
                metrics[name].append(sums)
        return cls(
            np.sum([part.sums for part in parts], axis=0),
            _merged(np.concatenate([part.latencies for part in parts])),
            dict(tallies),
            {name: list(map(sum, zip(*rows, strict=True))) for name, rows in metrics.items()},
        )

    def __add__(self, other: "Totals") -> "Totals":
        return Totals.sum([self, other])

    def __neg__(self) -> "Totals":
        tallies = {name: -count for name, count in self.tallies.items()}
        metrics = {name: [-each for each in sums] for name, sums in self.metrics.items()}
        return Totals(-self.sums, self.latencies * [1, -1, -1], tallies, metrics)

    @property
    def count(self) -> int:
        return int(self.sums[0, 0])

    @property
    def unscored(self) -> int:
        return self.tallies.get(UNSCORED, 0)

    def to_stored(self) -> dict[str, Any]:
        """The values of `STORED_FIELDS`."""
        return {
            "sums": self.sums.astype("<f8").tobytes(),
            "latencies": self.latencies.astype("<f8").tobytes(),
            "tallies": self.tallies,
            "metrics": {name: sums for name, sums in self.metrics.items() if sums[0]},
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Totals":
        sums, latencies = (np.frombuffer(stored[name], "<f8").reshape(-1, 3) for name in ("sums", "latencies"))
        return cls(sums, latencies, stored["tallies"], stored["metrics"])

    def report(self) -> dict[str, Any]:
        (count, errors, _), tokens = self.sums.tolist()
        thumbs = {name: self.tallies[name] for name in THUMBS.values() if self.tallies.get(name)}
        return {
            "count": int(count),
            "errors": int(errors),
            "diagnoses": {name: self.tallies.get(name, 0) for name in DIAGNOSES},
            **({SMALL_TALK: self.tallies[SMALL_TALK]} if self.tallies.get(SMALL_TALK) else {}),
            "unscored": {"count": self.unscored, "errors": self.tallies.get(UNSCORED_ERRORS, 0), **thumbs},
            "latency_ms": self._percentiles(),
            "tokens": dict(zip(TOKEN_KINDS, map(int, tokens), strict=True)),
            "metrics": {
                name: _mean(name, *self.metrics[name]) for name in in_order(self.metrics) if self.metrics[name][0]
            },
        }

    def _percentiles(self) -> dict[str, float | None]:
        if not len(self.latencies):
            return dict.fromkeys(PERCENTILES)
        _, counts, sums = self.latencies.T
        ends, means = counts.cumsum().tolist(), (sums / counts).tolist()

        def latency_at(rank: float) -> float:
            low, high = (means[bisect_right(ends, whole)] for whole in (math.floor(rank), math.ceil(rank)))
            return float(round(low + (high - low) * (rank % 1), 1))

        return {name: latency_at(share * (ends[-1] - 1)) for name, share in PERCENTILES.items()}


def all_thumbs(bucket: Mapping[str, Any]) -> dict[str, Any] | None:
    """A report's `user_feedback` with the thumbs on its unscored queries, since a thumb needs no judge."""
    scored = bucket["metrics"].get(USER_FEEDBACK, {"count": 0, "mean": 0})
    up, down = (bucket["unscored"].get(name, 0) for name in THUMBS.values())
    count, good = scored["count"] + up + down, round(scored["count"] * scored["mean"]) + up
    return _mean(USER_FEEDBACK, count, good, good) if count else None


def outcomes(bucket: Mapping[str, Any]) -> dict[str, int]:
    """A report's diagnoses with small talk apart from `ok`, since it shows nothing about the app's answers."""
    diagnoses, small_talk = bucket["diagnoses"], bucket.get(SMALL_TALK, 0)
    return {**diagnoses, Diagnosis.OK: diagnoses.get(Diagnosis.OK, 0) - small_talk, SMALL_TALK: small_talk}


def _errors(queries: Sequence[dict[str, Any]]) -> int:
    return sum(query["status"] == "error" for query in queries)


def _merged(latencies: Table) -> Table:
    bins, position = np.unique(latencies[:, 0], return_inverse=True)
    counts, sums = (np.bincount(position, latencies[:, column], len(bins)) for column in (1, 2))
    return np.column_stack([bins, counts, sums])[counts > 0]


def _mean(metric: str, count: float, total: float, squares: float) -> dict[str, Any]:
    mean = min(1.0, max(0.0, total / count))
    variance = max(0.0, squares - total * mean) / max(count - 1, 1)
    ci95 = interval_of_mean(metric, int(count), mean, variance)
    return {"count": int(count), "mean": round(mean, 6), "ci95": ci95}
