"""Hub models, against sentence-transformers."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.encoder import sample_passages
from filinglake.errors import FilinglakeError, UsageError
from filinglake.models.cache import GRAPH, export_folder
from filinglake.models.encoder import Encoder, load_encoder, prepare_encoder, token_counter
from filinglake.settings.encoder import EncoderSettings

pytestmark = pytest.mark.slow

PASSAGES = ["Revenue rose 12% to $4,310 million.", "Die Dividende bleibt gleich.", "", "debt " * 90]
QUESTIONS = ["How large was the backlog at the end of 2021?", "quick ratio", "Who is the auditor?"]


@pytest.mark.parametrize(
    ("model", "max_tokens", "query_prompt", "document_prompt"),
    [
        ("sentence-transformers/all-MiniLM-L6-v2", 254, "", ""),
        ("intfloat/e5-small-v2", 508, "query: ", "passage: "),
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 126, "", ""),
    ],
)
@pytest.mark.usefixtures("real_data")
def test_vectors_agree_with_sentence_transformers(model, max_tokens, query_prompt, document_prompt):
    from sentence_transformers import SentenceTransformer

    spec = prepare_encoder(EncoderSettings(model=model))
    assert (spec.model, spec.dimension, spec.max_tokens) == (model, 384, max_tokens)
    assert (spec.query_prompt, spec.document_prompt) == (query_prompt, document_prompt)
    assert len(spec.revision) == 40
    assert (export_folder(spec.fingerprint) / GRAPH).exists()

    passages = sample_passages(spec, 30)
    encoder = load_encoder(spec, "cpu")
    reference = SentenceTransformer(model, revision=spec.revision, device="cpu")
    for actual, texts, prompt in [
        (encoder.encode_documents(passages), passages, document_prompt),
        (np.array([encoder.encode_query(text) for text in QUESTIONS]), QUESTIONS, query_prompt),
    ]:
        expected = reference.encode([prompt + text for text in texts], normalize_embeddings=True)
        assert actual.dtype == np.float32
        np.testing.assert_allclose(np.linalg.norm(actual, axis=1), 1, atol=1e-5)
        assert np.sum(actual * expected, axis=1).mean() >= 0.99


def test_weights_cannot_overflow_a_processor_without_vnni(default_spec):
    import onnx

    graph = onnx.load(export_folder(default_spec.fingerprint) / GRAPH).graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    products = [node for node in graph.node if node.op_type == "DynamicQuantizeMatMul"]
    assert len(products) == 6 * 6
    assert sum(node.op_type == "Attention" for node in graph.node) == 6
    for node in products:
        largest = np.abs(onnx.numpy_helper.to_array(weights[node.input[1]]).astype(int)).max()
        assert 2 * 255 * largest <= np.iinfo(np.int16).max


def test_a_vector_depends_on_neither_batch_nor_thread(default_spec):
    encoder = load_encoder(default_spec, "cpu")
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: encoder.encode_documents([text])[0], PASSAGES * 3))
    np.testing.assert_array_equal(encoder.encode_documents(PASSAGES * 3), alone)


def test_no_texts_give_no_rows(default_spec):
    assert load_encoder(default_spec).encode_documents([]).shape == (0, 384)


def test_a_passage_may_fill_the_window_but_not_pass_it(default_spec):
    encoder = load_encoder(default_spec, "cpu")
    full = ["cash " * 253 + "debt", "cash " * 253 + "fraud"]
    assert token_counter(default_spec)([*full, "cash " * 5000, ""]) == [254, 254, 5000, 0]
    first, second = encoder.encode_documents(full)
    assert not np.array_equal(first, second)
    with pytest.raises(FilinglakeError, match=r"255 tokens.*at most 254"):
        encoder.encode_documents(["cash", "cash " * 255])


def test_a_long_question_loses_its_end(default_spec):
    encoder = load_encoder(default_spec, "cpu")
    np.testing.assert_array_equal(
        encoder.encode_query("cash " * 254 + "debt " * 999), encoder.encode_query("cash " * 254)
    )


@given(text=st.text(max_size=60))
def test_any_text_has_a_unit_vector(default_spec, text):
    assert np.linalg.norm(load_encoder(default_spec).encode_query(text)) == pytest.approx(1, 1e-4)


def test_an_encoder_loads_once_per_process(default_spec):
    sent = type(default_spec).model_validate_json(default_spec.model_dump_json())
    assert load_encoder(sent) is load_encoder(default_spec)


def test_a_warm_cache_needs_neither_torch_nor_the_hub(default_spec):
    script = """
import json, sys
from filinglake.models.encoder import load_encoder, prepare_encoder, token_counter
from filinglake.settings.encoder import EncoderSettings
spec = prepare_encoder(EncoderSettings())
token_counter(spec)(["cash"])
assert "onnxruntime" not in sys.modules
load_encoder(spec).encode_query("cash")
load_encoder(spec, sys.argv[1]).encode_documents(["cash"])
print(json.dumps([spec.fingerprint, list(sys.modules)]))
"""
    device = "cpu" if Path("/dev/nvidiactl").exists() else "auto"
    output = subprocess.check_output([sys.executable, "-c", script, device])
    fingerprint, modules = json.loads(output)
    assert fingerprint == default_spec.fingerprint
    assert not {"torch", "transformers", "huggingface_hub", "httpx"} & set(modules)


def test_the_gpu_path_works_on_a_cpu(default_spec):
    from filinglake.models.reference import ReferenceRuntime
    from filinglake.models.tokens import PromptedTokenizer

    tokenizer = PromptedTokenizer(default_spec, export_folder(default_spec.fingerprint))
    runtime = ReferenceRuntime.load(default_spec, "cpu", tokenizer)
    exported = load_encoder(default_spec, "cpu").encode_documents(PASSAGES)
    assert np.sum(runtime.embed(PASSAGES, query=False) * exported, axis=1).min() > 0.97
    with pytest.raises(FilinglakeError, match="255 tokens"):
        runtime.embed(["cash " * 255], query=False)
    with pytest.raises(FilinglakeError, match="has changed"):
        ReferenceRuntime.load(
            default_spec.model_copy(update={"fingerprint": "0"}), "cpu", tokenizer
        )


@pytest.mark.parametrize("device", ["cuda:99", "gpu"])
def test_a_device_that_is_not_there_is_refused(default_spec, device):
    with pytest.raises(UsageError, match=f"{device}.*cpu"):
        load_encoder(default_spec, device)


@pytest.mark.gpu
@pytest.mark.parametrize("device", ["auto", "cuda", "cuda:0"])
def test_a_gpu_gives_the_same_vectors(default_spec, device):
    import torch

    if not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    on_cpu, on_gpu = load_encoder(default_spec, "cpu"), Encoder(default_spec, device)
    products = on_gpu.encode_documents(PASSAGES) * on_cpu.encode_documents(PASSAGES)
    assert torch.cuda.memory_allocated() > 0
    assert products.sum(axis=1).min() > 0.97
    assert on_gpu.encode_query(QUESTIONS[0]) @ on_cpu.encode_query(QUESTIONS[0]) > 0.97
