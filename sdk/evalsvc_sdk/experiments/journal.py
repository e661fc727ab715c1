"""Keeps each answer on disk from the moment it arrives until it has been scored."""

import json
import os
import tempfile
import threading
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from evalsvc_sdk.experiments.answers import Answer
from evalsvc_sdk.experiments.values import Columns, json_line
from evalsvc_sdk.replies.shared import Param


class Journal:
    """One line of JSON for each answer. A call that failed leaves none, and so is made again."""

    def __init__(self, params: Mapping[str, Param], resume: str | os.PathLike[str] | None) -> None:
        self._params = dict(params)
        self._lock = threading.Lock()
        self._is_open = True
        self._is_ours = resume is None
        self._earlier: defaultdict[bytes, deque[Answer]] = defaultdict(deque)
        self.path = None if resume is None else Path(resume)
        if self.path:
            self._read(self.path)

    def take(self, asked: Columns) -> Answer | None:
        """An earlier run's answer to the same question under the same params. Each is given out once."""
        answers = self._earlier.get(_key(asked, self._params))
        return answers.popleft() if answers else None

    def add(self, asked: Columns, answer: Answer) -> None:
        entry = {"asked": asked, "params": self._params, "answer": answer.columns, "latency_ms": answer.latency_ms}
        with self._lock:
            if self._is_open:
                self.path = self.path or _new_file()
                with self.path.open("ab") as file:
                    file.write(json_line(entry))

    def discard(self) -> None:
        """A call that ran out of time may still answer after this. A file that the user named stays."""
        with self._lock:
            self._is_open = False
            if self.path and self._is_ours:
                self.path.unlink(missing_ok=True)

    def _read(self, path: Path) -> None:
        for line in path.read_bytes().splitlines():
            # A full disk may have cut one line short, which must not cost the others.
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                answer = Answer(entry["latency_ms"], entry["answer"])
                self._earlier[_key(entry["asked"], entry["params"])].append(answer)
        if not self._earlier:
            raise ValueError(f"`resume` must be a file of answers that `evaluate` kept, and {path} is not.")


def _key(asked: Columns, params: Mapping[str, Param]) -> bytes:
    return json_line([sorted(asked.items()), sorted(params.items())])


def _new_file() -> Path:
    descriptor, name = tempfile.mkstemp(prefix="evalsvc-answers-", suffix=".jsonl")
    os.close(descriptor)
    return Path(name)
