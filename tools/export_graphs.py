"""Writes the embedded judge's ONNX graphs, without their weights.

The judge's models are published as safetensors, and with these graphs onnxruntime can run them. Run this from the
repository's root after a change of model:

    uv run --with onnx python -m tools.export_graphs

With `--stock`, and `--with torch --with 'transformers<5'`, it also traces the stock models for the tests.
"""

import io
import sys
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from evalsvc.scoring.judges.embedded import catalog
from evalsvc.scoring.judges.embedded.download import fetch
from evalsvc.scoring.judges.embedded.weights import (
    HEADS,
    NORM_EPSILON,
    Array,
    count_layers,
    is_deberta,
    map_file,
    quantised,
)

STOCK_GRAPHS = Path("tests/scoring/stock_graphs")

OPSET = 17
# The domain of onnxruntime's own operators.
RUNTIME = "com.microsoft"
END = np.iinfo(np.int64).max
# DeBERTa tells near distances apart exactly, and far ones on a log scale.
NEAR, FAR, BUCKETS = 128, 511, 512
# The byte that stands for zero. A GELU's output is never far below zero, so it leaves more room above.
CENTRED, MOSTLY_POSITIVE = 128, 32


class Graph:
    """Collects nodes. Values and weights are known by their names, and a repeated node is added once."""

    def __init__(self) -> None:
        self.nodes: dict[bytes, onnx.NodeProto] = {}

    def add(self, kind: str, *inputs: str | ArrayLike, **attributes: object) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        node = helper.make_node(kind, names, [], **attributes)
        key = node.SerializeToString()
        node.output.append(f"v{len(self.nodes)}")
        return str(self.nodes.setdefault(key, node).output[0])

    def _constant(self, value: ArrayLike) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.asarray(value)))


class Bert(Graph):
    """BERT for one unpadded input, on the weights of `weights.quantised`. Values have a row for each token."""

    # How many scores are added up for a pair of tokens.
    scores_added = 1

    def __init__(self, layers: int, width: int) -> None:
        super().__init__()
        self.layers = layers
        self.head_size = width // HEADS

    def encode(self, only_first: bool) -> str:
        tokens = self.norm("vectors", "words")
        for layer in range(self.layers):
            tokens = self.add("Add", tokens, self.attention(tokens, layer))
            if only_first and layer == self.layers - 1:
                tokens = self.add("Slice", tokens, [0], [1], [0])
            tokens = self.norm(tokens, f"{layer}.attended")
            tokens = self.norm(self.add("Add", tokens, self.feed_forward(tokens, layer)), f"{layer}.output")
        return tokens

    def pool(self, first: str) -> str:
        return self.add("Tanh", self.exact(first, "pooler"))

    def attention(self, tokens: str, layer: int) -> str:
        queries, keys, values = (self.heads(tokens, f"{layer}.{part}") for part in ("query", "key", "value"))
        shares = self.add("Softmax", self.scores(queries, keys, layer))
        attended = self.add("Transpose", self.add("MatMul", shares, values), perm=[1, 0, 2])
        return self.rounded(self.add("Reshape", attended, [0, -1]), f"{layer}.attended")

    def scores(self, queries: str, keys: str, layer: int) -> str:
        return self.dot(queries, keys)

    def feed_forward(self, tokens: str, layer: int) -> str:
        loud = self.gelu(self.exact(tokens, f"{layer}.loud.up"))
        quiet = self.gelu(self.rounded(tokens, f"{layer}.quiet.up"))
        return self.add(
            "Add", self.exact(loud, f"{layer}.loud.down"), self.rounded(quiet, f"{layer}.quiet.down", MOSTLY_POSITIVE)
        )

    def rounded(self, tokens: str, name: str, zero: int = CENTRED) -> str:
        """A linear layer in 8 bits. Each token has a scale of its own, so that a loud one does not drown the rest."""
        above = self.add("Div", self.add("ReduceMax", tokens, axes=[1]), np.float32(255 - zero))
        below = self.add("Div", self.add("ReduceMin", tokens, axes=[1]), np.float32(-zero))
        scales = self.add("Max", above, below)
        zeros = self.add("Expand", np.uint8(zero), self.add("Shape", scales, end=1))
        rounded = self.add("QuantizeLinear", tokens, self.add("Squeeze", scales, [1]), zeros, axis=0)
        factors = (rounded, f"{name}.weight", np.float32(1), f"{name}.scale", np.uint8(zero))
        product = self.add("MatMulIntegerToFloat", *factors, domain=RUNTIME)
        return self.add("Add", self.add("Mul", product, scales), f"{name}.bias")

    def exact(self, tokens: str, name: str) -> str:
        return self.add("Gemm", tokens, f"{name}.weight", f"{name}.bias")

    def heads(self, tokens: str, name: str) -> str:
        split = self.add("Reshape", self.rounded(tokens, name), [-1, HEADS, self.head_size])
        return self.add("Transpose", split, perm=[1, 0, 2])

    def dot(self, left: str, right: str) -> str:
        scale = (self.scores_added * self.head_size) ** -0.5
        return self.add("FusedMatMul", left, right, transB=1, alpha=scale, domain=RUNTIME)

    def norm(self, tokens: str, name: str) -> str:
        return self.add("LayerNormalization", tokens, f"{name}.norm.weight", f"{name}.norm.bias", epsilon=NORM_EPSILON)

    def gelu(self, tokens: str) -> str:
        return self.add("Gelu", tokens, domain=RUNTIME)


class Deberta(Bert):
    """DeBERTa-v3, which also scores each token against its distance from the other."""

    scores_added = 3

    @property
    def length(self) -> str:
        return self.add("Shape", "vectors", end=1)

    def pool(self, first: str) -> str:
        return self.gelu(self.exact(first, "pooler"))

    def scores(self, queries: str, keys: str, layer: int) -> str:
        from_queries = self.by_distance(queries, f"{layer}.distance_keys", sign=1)
        from_keys = self.add("Transpose", self.by_distance(keys, f"{layer}.distance_queries", sign=-1), perm=[0, 2, 1])
        return self.add("Add", self.add("Add", self.dot(queries, keys), from_queries), from_keys)

    def by_distance(self, vectors: str, table: str, sign: int) -> str:
        """At [head, i, j], token i's vector times the table's for the distance `sign * (i - j)`.

        Only the distances that fit in this input are scored, from `length` down to `1 - length`. Reading those scores
        in rows that are one shorter shifts each row by one more than the last, which lines them up with j.
        """
        most = catalog.ENTAILMENT.max_tokens
        buckets = distance_buckets(sign * np.arange(most, -most, -1))
        used = self.add("Slice", buckets, self.add("Sub", most, self.length), self.add("Add", most, self.length))
        scores = self.add("Reshape", self.dot(vectors, self.add("Gather", table, used, axis=1)), [HEADS, -1])
        shape = self.add("Concat", [HEADS], self.length, [-1], axis=0)
        shifted = self.add("Reshape", self.add("Slice", scores, self.length, [END], [1]), shape)
        return self.add("Slice", shifted, [0], self.length, [2])


def distance_buckets(distances: Array) -> Array:
    far = np.ceil(np.log(np.maximum(abs(distances), NEAR) / NEAR) / np.log(FAR / NEAR) * (NEAR - 1)) + NEAR
    buckets = np.where(abs(distances) <= NEAR, distances, np.sign(distances) * far)
    return np.asarray(np.clip(buckets + BUCKETS // 2, 0, BUCKETS - 1), np.int32)


def build(model: catalog.Model) -> onnx.ModelProto:
    """A classifier gives its scores and the first token's vector. An embedding model gives every token's vector."""
    published = map_file(fetch(model, model.weights, None))
    weights = quantised(published)
    width, classifies = len(weights["words.norm.bias"]), "classifier.weight" in weights
    network = (Deberta if is_deberta(published) else Bert)(count_layers(published), width)
    tokens = network.encode(only_first=classifies)
    outputs = [network.exact(network.pool(tokens), "classifier"), tokens] if classifies else [tokens]
    graph = helper.make_graph(
        list(network.nodes.values()),
        type(network).__name__,
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, ["tokens", width])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)


def trace(model: catalog.Model, inputs: list[str]) -> onnx.ModelProto:
    import torch
    from transformers import AutoModelForSequenceClassification

    classifier = AutoModelForSequenceClassification.from_pretrained(
        model.name, revision=model.revision, dtype=torch.float32, attn_implementation="eager"
    )
    traced = io.BytesIO()
    torch.onnx.export(
        classifier.eval(),
        (),
        traced,
        kwargs={name: torch.ones(1, 16, dtype=torch.long) for name in inputs},
        input_names=inputs,
        output_names=["logits"],
        dynamic_axes={name: {1: "tokens"} for name in inputs},
        # Folding would transpose and rename the weights, which must stay as they are in the published file.
        do_constant_folding=False,
        dynamo=False,
        opset_version=OPSET,
    )
    return onnx.load_from_string(traced.getvalue())


def save_without_weights(model: onnx.ModelProto, path: Path | None) -> None:
    """Leave each weight's name and shape, and mark its values as supplied from outside."""
    assert path is not None
    for weight in model.graph.initializer:
        if weight.data_type != TensorProto.INT64:
            onnx.external_data_helper.set_external_data(weight, location="weights")
            weight.ClearField("raw_data")
    path.write_bytes(model.SerializeToString())
    print(path)


if __name__ == "__main__":
    for each in (catalog.ENTAILMENT, catalog.RELEVANCE, catalog.MULTILINGUAL_RELEVANCE, catalog.MULTILINGUAL_EMBEDDING):
        save_without_weights(build(each), each.graph)
    if "--stock" in sys.argv:
        save_without_weights(trace(catalog.ENTAILMENT, ["input_ids"]), STOCK_GRAPHS / "entailment.onnx")
        columns = ["input_ids", "attention_mask", "token_type_ids"]
        save_without_weights(trace(catalog.RELEVANCE, columns), STOCK_GRAPHS / "relevance.onnx")
