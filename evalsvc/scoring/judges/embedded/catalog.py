"""The models that the embedded judge uses. Web processes import this, so it imports nothing heavy."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class File:
    name: str
    sha256: str


@dataclass(frozen=True)
class Model:
    """A model on Hugging Face, pinned to the byte."""

    name: str
    revision: str
    weights: File
    tokenizer: File
    max_tokens: int
    # Where the weights are not an ONNX file, this graph computes with them. `tools/export_graphs.py` writes it.
    graph: Path | None = None
    # The tokens that open an input and close each of its segments.
    marks: tuple[str, str] = ("[CLS]", "[SEP]")


GRAPHS = Path(__file__).parent / "graphs"

ENTAILMENT = Model(
    name="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    revision="6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    weights=File("model.safetensors", "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707"),
    tokenizer=File("tokenizer.json", "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
    # Its positions are relative, so it can read past the 512 tokens that it was trained on.
    max_tokens=1536,
    graph=GRAPHS / "entailment.onnx",
)
RELEVANCE = Model(
    name="cross-encoder/ms-marco-MiniLM-L6-v2",
    revision="233902d25c440f23af6f7d6e94d2946bac0bee0a",
    weights=File("model.safetensors", "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
    tokenizer=File("tokenizer.json", "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
    max_tokens=512,
    graph=GRAPHS / "relevance.onnx",
)
EMBEDDING = Model(
    name="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    weights=File("onnx/model_quantized.onnx", "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
    tokenizer=File("tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    max_tokens=256,
)

MULTILINGUAL_ENTAILMENT = Model(
    name="MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    revision="b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    weights=File("model.safetensors", "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541"),
    tokenizer=File("tokenizer.json", "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a"),
    max_tokens=ENTAILMENT.max_tokens,
    graph=ENTAILMENT.graph,
)
MULTILINGUAL_RELEVANCE = Model(
    name="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    revision="1427fd652930e4ba29e8149678df786c240d8825",
    weights=File("model.safetensors", "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4"),
    tokenizer=File("tokenizer.json", "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626"),
    max_tokens=512,
    graph=GRAPHS / "multilingual_relevance.onnx",
    marks=("<s>", "</s>"),
)
MULTILINGUAL_EMBEDDING = Model(
    name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    weights=File("model.safetensors", "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    tokenizer=File("tokenizer.json", "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    max_tokens=128,
    graph=GRAPHS / "multilingual_embedding.onnx",
    marks=("<s>", "</s>"),
)
# These are fetched only when text in another language arrives.
MULTILINGUAL = (MULTILINGUAL_ENTAILMENT, MULTILINGUAL_RELEVANCE, MULTILINGUAL_EMBEDDING)

JUDGE_NAME = ENTAILMENT.name
EMBEDDING_NAME = EMBEDDING.name
