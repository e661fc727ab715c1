"""A real llama.cpp server with a very small model."""

import json
import re
from pathlib import Path

import gguf
import httpx
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

from benchmarks.harness.servers import Daemon

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


class LlamaServer(Daemon):
    def __init__(self, model, *options):
        super().__init__(["llama-server", "--model", model, "--host", "127.0.0.1", "--metrics", "--offline", *options])
        self.url = f"http://127.0.0.1:{self.port}"

    def counter(self, name):
        metrics = httpx.get(f"{self.url}/metrics", timeout=60).text
        return int(float(re.search(rf"^llamacpp:{name} (\S+)", metrics, re.MULTILINE)[1]))

    def _is_ready(self):
        return super()._is_ready() and httpx.get(f"{self.url}/health", timeout=60).is_success


def convert_model(path):
    """Write the model in llama.cpp's format. Its own converter needs torch."""
    source = Path(snapshot_download(MODEL, allow_patterns=FILES))
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    _add_sizes(writer, config)
    _add_tokenizer(writer, config, source)
    _add_weights(writer, config, source)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _add_sizes(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer, config, source):
    tokenizer = json.loads((source / "tokenizer.json").read_text())
    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(json.loads((source / "tokenizer_config.json").read_text())["chat_template"])


def _add_weights(writer, config, source):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in safetensors.deserialize((source / "model.safetensors").read_bytes()):
        # A bfloat16 is the upper half of a float32.
        weights = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4").reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows of a head, where Transformers pairs its two halves.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
