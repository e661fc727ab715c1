"""Runs one model on onnxruntime."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
import onnxruntime
from tokenizers import CompiledTokenizer, Tokenizer

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.errors import CellError, JudgeRefusedError
from evalsvc.scoring.judges.embedded.catalog import MULTILINGUAL, MULTILINGUAL_RELEVANCE, Model
from evalsvc.scoring.judges.embedded.download import fetch
from evalsvc.scoring.judges.embedded.prepared import prepared_weights
from evalsvc.scoring.judges.embedded.weights import Array, Weights, look_up, map_file
from evalsvc.scoring.text import storable

logger = logging.getLogger(__name__)

# After a multilingual model could not be had, its cells are null for this long before the next try.
RETRY_SECONDS = 120


@dataclass(frozen=True)
class Loaded:
    tokenizer: CompiledTokenizer
    session: onnxruntime.InferenceSession
    # Empty where the ONNX file has the weights, and looks up its tokens itself.
    published: Weights


class Network:
    """A tokenizer and a model of the BERT family, loaded on first use. Any number of threads may use it at once.

    A call reads one input on one core. Nothing is padded, and no output can depend on its neighbours in a batch.
    """

    def __init__(self, model: Model, model_dir: Path | None) -> None:
        self.model = model
        self._model_dir = model_dir
        self._loading = threading.Lock()
        self._loaded: Loaded | None = None
        self._next_try = 0.0

    def tokens(self, text: str) -> list[int]:
        """All of the text's tokens. A literal "[SEP]" in it is text like any other."""
        encoding = self._load().tokenizer.encode(
            storable(text), add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        return list(encoding.ids)

    def run(self, *segments: Sequence[int]) -> list[Array]:
        """The model's outputs for `[CLS] first segment [SEP] second segment [SEP]`, each with a row for a token."""
        loaded = self._load()
        opening, closing = (cast(int, loaded.tokenizer.token_to_id(mark)) for mark in self.model.marks)
        ids, types = [opening], [0]
        for number, segment in enumerate(segments):
            # RoBERTa has two marks between segments.
            ids += [closing] * (number > 0 and self.model == MULTILINGUAL_RELEVANCE) + [*segment, closing]
            types += [number] * (len(ids) - len(types))
        if len(ids) > self.model.max_tokens:
            raise CellError(NullReason.TOO_LONG, f"{self.model.name} reads {self.model.max_tokens} tokens at most.")
        if loaded.published:
            return list(loaded.session.run(None, {"vectors": look_up(loaded.published, ids, types)}))
        columns = {"input_ids": ids, "token_type_ids": types, "attention_mask": [1] * len(ids)}
        inputs = {name: np.array([column], np.int64) for name, column in columns.items()}
        return [output[0] for output in loaded.session.run(None, inputs)]

    def _load(self) -> Loaded:
        with self._loading:
            if not self._loaded and time.monotonic() >= self._next_try:
                try:
                    self._loaded = _load(self.model, self._model_dir)
                except JudgeRefusedError as error:
                    if self.model not in MULTILINGUAL:
                        raise
                    # English rows can still be scored, so this must not stop the job.
                    logger.warning("Text that is not English cannot be scored. %s", error)
                    self._next_try = time.monotonic() + RETRY_SECONDS
        if not self._loaded:
            raise CellError(
                NullReason.UNREADABLE_LANGUAGE,
                f"The text is not English, and {self.model.name} could not be loaded. The server's log says why.",
            )
        return self._loaded


def _load(model: Model, model_dir: Path | None) -> Loaded:
    options = onnxruntime.SessionOptions()
    # Inputs are too short to share out among cores. Each core reads its own.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    vocabulary, path = fetch(model, model.tokenizer, model_dir), fetch(model, model.weights, model_dir)
    if model.graph:
        # onnxruntime copies the weights while it builds the session, so they must live until then.
        arrays = prepared_weights(model, path)
        weights = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array) for name, array in arrays.items()}
        options.add_external_initializers(list(weights), list(weights.values()))
    session = onnxruntime.InferenceSession(model.graph or path, options, providers=["CPUExecutionProvider"])
    return Loaded(Tokenizer.from_file(str(vocabulary)).compile(), session, map_file(path) if model.graph else {})
