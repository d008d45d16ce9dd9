"""Small models in folders, on machines that have exported nothing."""

import shutil
import string
import subprocess
import sys

import numpy as np
import pytest

from filinglake.errors import FilinglakeError, UsageError
from filinglake.models.cache import GRAPH, cache_folder, export_folder
from filinglake.models.encoder import EncoderSpec, load_encoder, prepare_encoder, token_counter
from filinglake.models.files import file_hashes
from filinglake.settings.encoder import EncoderSettings

pytestmark = pytest.mark.usefixtures("empty_cache")

TEXTS = ["net income rose", "debt", "a much longer passage"]
PREPARE = """
import sys
from filinglake.models.encoder import prepare_encoder
from filinglake.settings.encoder import EncoderSettings
print(prepare_encoder(EncoderSettings(model=sys.argv[1])).model_dump_json())
assert "torch" not in sys.modules
"""


def save_small_model(folder, seed=0, **pooling):
    """A one-layer BERT over letters, with prompts, a projection and a window of 32 tokens."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase + ":"
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    torch.manual_seed(seed)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=1, initializer_range=0.2, **sizes)
    parts = folder.with_name("parts")
    BertModel(config).save_pretrained(parts)
    BertTokenizer({word: index for index, word in enumerate(words)}).save_pretrained(parts)
    modules = [Transformer(str(parts), max_seq_length=32), Pooling(32, **pooling), Dense(32, 16)]
    prompts = {"query": "ask: ", "passage": "x: "}
    model = SentenceTransformer(modules=modules, prompts=prompts, device="cpu")
    model.save(str(folder), create_model_card=False)
    return model


def assert_agrees(spec, model):
    encoder = load_encoder(spec, "cpu")
    documents = model.encode(TEXTS, prompt="x: ", normalize_embeddings=True)
    question = model.encode(TEXTS[0], prompt="ask: ", normalize_embeddings=True)
    np.testing.assert_allclose(encoder.encode_documents(TEXTS), documents, atol=0.03)
    np.testing.assert_allclose(encoder.encode_query(TEXTS[0]), question, atol=0.03)
    assert np.abs(question - documents[0]).max() > 0.06, "the check must tell the prompts apart"


@pytest.mark.slow
def test_two_processes_share_one_export_of_a_folder(tmp_path):
    model = save_small_model(tmp_path / "model", pooling_mode="cls")
    abandoned = cache_folder() / "staging-encoder-killed"
    abandoned.mkdir(parents=True)

    command = [sys.executable, "-c", PREPARE, "model"]
    runs = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (EncoderSpec.model_validate_json(run.communicate()[0]) for run in runs)

    assert [run.returncode for run in runs] == [0, 0]
    assert first == second
    assert (first.model, first.revision) == (str(tmp_path / "model"), None)
    assert (first.dimension, first.max_tokens) == (16, 32 - 2 - 2)
    assert [path.name for path in cache_folder().iterdir() if path.is_dir()] == [first.fingerprint]
    assert (export_folder(first.fingerprint) / GRAPH).exists()
    assert token_counter(first)(["debt"]) == [4]
    assert_agrees(first, model)


@pytest.mark.slow
def test_a_model_without_a_faithful_export_still_gives_its_own_vectors(tmp_path, caplog):
    model = save_small_model(tmp_path / "model", include_prompt=False)
    spec = prepare_encoder(EncoderSettings(model=str(tmp_path / "model")))
    assert "runs on sentence-transformers" in caplog.text
    assert_agrees(spec, model)


@pytest.mark.slow
def test_another_machine_exports_the_same_model_and_refuses_a_changed_one(tmp_path):
    from filinglake.models.reference import describe

    folder = tmp_path / "model"
    model = save_small_model(folder, seed=1)
    spec = describe(model, folder, None, EncoderSettings(model=str(folder)))
    other_prompt = describe(model, folder, None, EncoderSettings(model="m", query_prompt="q "))
    assert other_prompt.fingerprint != spec.fingerprint

    shutil.move(folder, tmp_path / "earlier")
    save_small_model(folder, seed=2)
    with pytest.raises(FilinglakeError, match="has changed"):
        load_encoder(spec)

    shutil.copytree(tmp_path / "earlier", folder, dirs_exist_ok=True)
    assert_agrees(spec, model)


@pytest.mark.slow
def test_a_folder_without_a_model_is_named(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(FilinglakeError, match=r"could not load the model in .*empty"):
        prepare_encoder(EncoderSettings(model=str(tmp_path / "empty")))


@pytest.mark.slow
def test_a_failed_download_names_the_fixes(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(FilinglakeError, match=r"download .*nobody/none.*folder.*--profile lexical"):
        prepare_encoder(EncoderSettings(model="nobody/none"))
    assert [path.name for path in cache_folder().iterdir() if path.suffix != ".lock"] == []


@pytest.mark.parametrize(("model", "message"), [("./gone", "does not exist"), ("", "No encoder")])
def test_a_missing_model_is_refused(model, message):
    with pytest.raises(UsageError, match=message):
        prepare_encoder(EncoderSettings(model=model))


def test_an_unwritable_cache_names_the_fix(empty_cache):
    empty_cache.write_text("a file where the folder should be")
    with pytest.raises(FilinglakeError, match="XDG_CACHE_HOME"):
        prepare_encoder(EncoderSettings())


def test_only_files_that_shape_vectors_are_fingerprinted(tmp_path):
    needed = ["1_Pooling/config.json", "2_Dense/pytorch_model.bin", "model.safetensors"]
    others = ["README.md", "pytorch_model.bin", "onnx/config.json", "checkpoint-5/config.json"]
    for name in needed + others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    assert list(file_hashes(tmp_path)) == needed
