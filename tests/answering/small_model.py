"""SmolLM2-135M-Instruct behind llama.cpp's server, on loopback."""

import json
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
from tenacity import Retrying, stop_after_delay, wait_fixed

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def convert(target):
    """The hub has the model as safetensors, and llama.cpp reads GGUF."""
    import gguf
    import numpy as np
    from huggingface_hub import hf_hub_download
    from safetensors import deserialize

    def read(name):
        return json.loads(Path(hf_hub_download(MODEL, name)).read_text("utf-8"))

    config, tokenizer = read("config.json"), read("tokenizer.json")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary, special = tokenizer["model"]["vocab"], len(tokenizer["added_tokens"])
    merges = [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    kinds = [gguf.TokenType.CONTROL] * special + [gguf.TokenType.NORMAL] * (
        len(vocabulary) - special
    )
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(kinds)
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(read("tokenizer_config.json")["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in deserialize(Path(hf_hub_download(MODEL, "model.safetensors")).read_bytes()):
        # A bfloat16 is the upper half of a float32.
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        weights = bits.view(np.float32).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring dimensions, where transformers rotates the two halves.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2)
            weights = weights.reshape(tensor["shape"])
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        own_name = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(own_name, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def serving(program, folder):
    convert(folder / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        program,
        "--model",
        folder / "model.gguf",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    command += ["--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--no-warmup"]
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            patiently = Retrying(stop=stop_after_delay(120), wait=wait_fixed(0.2), reraise=True)
            patiently(lambda: httpx.get(f"http://127.0.0.1:{port}/health").raise_for_status())
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
