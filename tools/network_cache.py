"""Keeps the classifier's outputs on disk, so that fitting and measuring pay for each pair of texts once."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evalsvc.scoring.judges.embedded.catalog import Model
from evalsvc.scoring.judges.embedded.network import Network
from evalsvc.scoring.judges.embedded.weights import Array


class RememberingNetwork(Network):
    def __init__(self, model: Model, cache: Path) -> None:
        super().__init__(model, None)
        cache.mkdir(parents=True, exist_ok=True)
        self._lock = threading.Lock()
        self._store = sqlite3.connect(cache / "outputs.sqlite3", 60, isolation_level=None, check_same_thread=False)
        self._store.execute("PRAGMA journal_mode = WAL")
        self._store.execute("PRAGMA synchronous = OFF")
        self._store.execute("CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, scores BLOB, vector BLOB)")

    def run(self, *segments: Sequence[int]) -> list[Array]:
        key = hashlib.sha256(json.dumps([self.model.weights.sha256, segments]).encode()).digest()
        with self._lock:
            stored = self._store.execute("SELECT scores, vector FROM outputs WHERE key = ?", [key]).fetchone()
        if not stored:
            stored = [output.tobytes() for output in super().run(*segments)]
            with self._lock:
                self._store.execute("INSERT OR IGNORE INTO outputs VALUES (?, ?, ?)", [key, *stored])
        return [np.frombuffer(output, np.float32)[np.newaxis] for output in stored]
