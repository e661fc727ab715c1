"""Prepares published weights for the graphs that `tools/export_graphs.py` writes."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Weights = dict[str, Array]

TYPES = {"F16": "<f2", "F32": "<f4"}
FAMILY = re.compile(r"^(?:bert|deberta|roberta)\.")
# What the families call the two layers that turn the first token's vector into scores.
CLASSIFIERS = (("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"))

HEADS = 12
NORM_EPSILON = 1e-7
# RoBERTa's table of positions has two rows more, at its start, which are for padding.
BERT_TOKENS = 512

# In each layer a few neurons have weights and outputs up to a hundred times the others'. On a shared 8-bit scale they
# would round the others to nothing, so they stay in floating point.
LOUD_NEURONS = 32
# x86 processors without VNNI add two products of a byte and a weight in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 64


def map_file(path: Path) -> Weights:
    """The arrays of a safetensors file, left on disk: a page takes memory only once it is read."""
    content = np.memmap(path, np.uint8, mode="r")
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    listed = json.loads(content[8:start].tobytes())
    return {
        FAMILY.sub("", name): np.ndarray(each["shape"], TYPES[each["dtype"]], content, start + each["data_offsets"][0])
        for name, each in listed.items()
        if each.get("dtype") in TYPES
    }


def look_up(published: Mapping[str, Array], ids: Sequence[int], segments: Sequence[int]) -> Array:
    """The vectors that a graph starts from. Their table is most of a model, and few of its rows are ever wanted."""
    vectors = published["embeddings.word_embeddings.weight"][list(ids)].astype(np.float32)
    if is_deberta(published):
        return vectors
    kinds = published["embeddings.token_type_embeddings.weight"]
    places = published["embeddings.position_embeddings.weight"][-BERT_TOKENS:]
    return np.asarray(vectors + places[: len(ids)] + kinds[np.minimum(segments, len(kinds) - 1)])


def is_deberta(published: Mapping[str, Array]) -> bool:
    return "encoder.rel_embeddings.weight" in published


def count_layers(published: Mapping[str, Array]) -> int:
    return sum(name.endswith("intermediate.dense.weight") for name in published)


def quantised(published: Mapping[str, Array]) -> Weights:
    """The model with its large matrices in 8 bits. This needs no sample of inputs, so it favours no kind of text."""
    weights = _exact("words.norm", *_read(published, "embeddings.LayerNorm"))
    for pooler, classifier in CLASSIFIERS:
        if f"{classifier}.weight" in published:
            weights |= _exact("pooler", *_read(published, pooler)) | _exact("classifier", *_read(published, classifier))
    attention = _deberta_attention if is_deberta(published) else _bert_attention
    for number in range(count_layers(published)):
        source = f"encoder.layer.{number}"
        layer = attention(published, f"{source}.attention") | _feed_forward(published, source)
        weights |= {f"{number}.{name}": array for name, array in layer.items()}
    return weights


def _bert_attention(published: Mapping[str, Array], source: str, suffix: str = "") -> Weights:
    weights = _rounded("attended", *_read(published, f"{source}.output.dense"))
    for part in ("query", "key", "value"):
        weights |= _rounded(part, *_read(published, f"{source}.self.{part}{suffix}"))
    return weights | _exact("attended.norm", *_read(published, f"{source}.output.LayerNorm"))


def _deberta_attention(published: Mapping[str, Array], source: str) -> Weights:
    distances = _normalised(published, "encoder.rel_embeddings.weight", "encoder.LayerNorm")
    return {
        **_bert_attention(published, source, "_proj"),
        # The stock model works these out anew for every input, though they never change.
        "distance_queries": _by_head(distances, *_read(published, f"{source}.self.query_proj")),
        "distance_keys": _by_head(distances, *_read(published, f"{source}.self.key_proj")),
    }


def _feed_forward(published: Mapping[str, Array], source: str) -> Weights:
    up, up_bias = _read(published, f"{source}.intermediate.dense")
    down, down_bias = _read(published, f"{source}.output.dense")
    loud, quiet = np.split(np.argsort(-np.abs(down).max(axis=0), kind="stable"), [LOUD_NEURONS])
    return {
        **_exact("loud.up", up[loud], up_bias[loud]),
        **_exact("loud.down", down[:, loud], np.zeros_like(down_bias)),
        **_rounded("quiet.up", up[quiet], up_bias[quiet]),
        **_rounded("quiet.down", down[:, quiet], down_bias),
        **_exact("output.norm", *_read(published, f"{source}.output.LayerNorm")),
    }


def _read(published: Mapping[str, Array], name: str) -> tuple[Array, Array]:
    return published[f"{name}.weight"].astype(np.float32), published[f"{name}.bias"].astype(np.float32)


def _exact(name: str, weight: Array, bias: Array) -> Weights:
    return {f"{name}.weight": weight.T, f"{name}.bias": bias}


def _rounded(name: str, weight: Array, bias: Array) -> Weights:
    """Each output has a scale of its own."""
    scale = np.abs(weight).max(axis=1) / LARGEST_WEIGHT
    return {f"{name}.weight": np.rint(weight.T / scale).astype(np.int8), f"{name}.scale": scale, f"{name}.bias": bias}


def _normalised(published: Mapping[str, Array], name: str, norm: str) -> Array:
    rows = published[name].astype(np.float32)
    gain, bias = _read(published, norm)
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.sqrt(rows.var(axis=1, keepdims=True) + NORM_EPSILON) * gain + bias)


def _by_head(rows: Array, weight: Array, bias: Array) -> Array:
    return np.asarray(rows @ weight.T + bias).reshape(len(rows), HEADS, -1).swapaxes(0, 1)
