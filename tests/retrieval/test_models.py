"""The default cross-encoder is real. The others are tiny, with random weights: they prove the
wiring, and nothing about quality."""

import json
import re

import numpy as np
import pytest

from filinglake.errors import FilinglakeError, UsageError
from filinglake.index.interface import Filter
from filinglake.models.reranker import OnnxReranker, load_reranker
from filinglake.settings.retrieval import RetrievalSettings
from filinglake.settings.root import Choices
from tests.retrieval.filings import searcher

pytestmark = pytest.mark.slow

SETTINGS = RetrievalSettings()
QUESTION = "how much did net sales rise"
PASSAGES = [
    "net sales rose by 12 percent to $4.1 billion on higher prices",
    "| Net sales | 4,100 | 3,660 |\n| Cost of sales | 2,000 | 1,900 |",
    "plaintiffs filed a lawsuit on patents",
]
WORDS = [*re.findall(r"[a-z]+", " ".join([QUESTION, *PASSAGES])), "yes", "no", "assistant"]
TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "initializer_range": 0.5,
    "pad_token_id": 0,
}
LISTWISE = """
from transformers import Qwen3Model

class TinyForRanking(Qwen3Model):
    def rerank(self, query, documents):
        results = [{"index": at, "relevance_score": 1 / len(d)} for at, d in enumerate(documents)]
        return sorted(results, key=lambda result: -result["relevance_score"])
"""


def tiny(folder, architecture, **config):
    import torch
    import transformers

    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])
    tokenizer = transformers.BertTokenizer(
        {piece: number for number, piece in enumerate(pieces)},
        model_max_length=128,
        model_input_names=["input_ids", "attention_mask"],
    )
    torch.manual_seed(0)
    kind = getattr(transformers, architecture)
    model = kind(kind.config_class(vocab_size=len(pieces), **TINY | config)).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model.requires_grad_(False), tokenizer


def on_torch(folder, settings=SETTINGS):
    from filinglake.models.reranker_reference import open_reranker

    return open_reranker(str(folder), "cpu", settings)


def test_the_int8_export_scores_as_sentence_transformers_does():
    exported = load_reranker(SETTINGS.heavy_model, SETTINGS)
    assert isinstance(exported, OnnxReranker)
    passages = [*PASSAGES, PASSAGES[0] * 80]
    expected = on_torch(SETTINGS.heavy_model).score(QUESTION, passages)
    assert expected[0] > expected[2] + 10
    assert exported.score(QUESTION, passages) == pytest.approx(expected, abs=0.6)


def test_a_classifier_like_bge_reranker_gives_its_logits(tmp_path):
    model, tokenizer = tiny(tmp_path, "XLMRobertaForSequenceClassification", num_labels=1)
    pairs = (tokenizer(QUESTION, text, return_tensors="pt") for text in PASSAGES)
    expected = [model(**pair).logits.item() for pair in pairs]
    assert on_torch(tmp_path).score(QUESTION, PASSAGES) == pytest.approx(expected, abs=1e-4)


def test_a_judge_like_qwen3_reranker_gives_yes_against_no(tmp_path):
    from filinglake.models.reranker_reference import JUDGE_CUE, JUDGE_PROMPT

    model, tokenizer = tiny(tmp_path, "Qwen3ForCausalLM", num_key_value_heads=1, head_dim=8)
    yes, no = tokenizer.convert_tokens_to_ids(["yes", "no"])
    expected = []
    for passage in PASSAGES:
        prompt = JUDGE_PROMPT.format(question=QUESTION, passage=passage) + JUDGE_CUE
        last = model(**tokenizer(prompt, add_special_tokens=False, return_tensors="pt")).logits
        expected.append(float(last[0, -1, yes] - last[0, -1, no]))
    assert np.ptp(expected) > 0.01
    assert on_torch(tmp_path).score(QUESTION, PASSAGES) == pytest.approx(expected, abs=1e-3)


def test_a_listwise_model_runs_its_own_code_only_if_trusted(tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "c"))
    folder = tmp_path / "listwise"
    tiny(folder, "Qwen3Model", num_key_value_heads=1, head_dim=8)
    (folder / "modeling.py").write_text(LISTWISE)
    config = json.loads((folder / "config.json").read_text())
    config |= {
        "architectures": ["TinyForRanking"],
        "auto_map": {"AutoModel": "modeling.TinyForRanking"},
    }
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(UsageError, match="trust_remote_code"):
        on_torch(folder)
    trusted = on_torch(folder, RetrievalSettings(trust_remote_code=True))
    assert trusted.score(QUESTION, ["aa", "aaaa", "a"]).argsort().tolist() == [1, 0, 2]


def test_an_encoder_like_bge_m3_gives_its_first_token(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    from filinglake.models.reference import ReferenceRuntime, describe, open_model, tokenizer_of
    from filinglake.models.tokens import PromptedTokenizer
    from filinglake.settings.encoder import EncoderSettings

    model, tokenizer = tiny(tmp_path / "base", "XLMRobertaModel")
    folder = tmp_path / "encoder"
    modules = [Transformer(str(tmp_path / "base")), Pooling(16, "cls")]
    SentenceTransformer(modules=modules).save(str(folder), create_model_card=False)
    opened = open_model(folder, "cpu")
    spec = describe(opened, folder, None, EncoderSettings(model=str(folder)))
    tokenizer_of(opened).save(str(tmp_path / "tokenizer.json"))
    runtime = ReferenceRuntime.load(spec, "cpu", PromptedTokenizer(spec, tmp_path))
    first = model(**tokenizer(QUESTION, return_tensors="pt"))[0][0, 0]
    expected = (first / first.norm()).numpy()
    assert runtime.embed([QUESTION], query=True)[0] == pytest.approx(expected, abs=1e-4)


def test_splade_ranks_by_the_product_of_its_vectors(tmp_path, index):
    model, tokenizer = tiny(tmp_path, "BertForMaskedLM")

    def vector(text):
        return model(**tokenizer(text, return_tensors="pt")).logits.relu().log1p().amax(dim=1)[0]

    found = searcher(index, retrieval__splade_model=str(tmp_path)).search(
        "lawsuit", 50, strategy="splade", within=Filter(fiscal_years=[2021])
    )
    scores = [float(vector("lawsuit") @ vector(hit.text)) for hit in found.hits]
    assert scores == sorted(scores, reverse=True)
    assert any("lawsuit" not in hit.text for hit in found.hits), "the question was not expanded"


def test_the_gpu_profile_asks_before_it_downloads_a_noncommercial_model():
    settings = Choices.gather(profile="gpu").over().retrieval
    with pytest.raises(UsageError, match="allow_noncommercial"):
        load_reranker(settings.light_model, settings)


def test_a_lake_does_not_remember_what_a_user_allowed():
    allowed = {"retrieval.trust_remote_code": True, "retrieval.allow_noncommercial": True}
    assert "retrieval" not in Choices().overriding(allowed).over().remembered()


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(UsageError, match="heavy_model"):
        load_reranker(str(tmp_path / "absent"), SETTINGS)
    with pytest.raises(FilinglakeError, match="Could not get the reranker"):
        load_reranker(str(tmp_path), SETTINGS)
