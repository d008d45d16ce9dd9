"""Tiny models with random weights go through every step, and can be seen to learn in seconds."""

from dataclasses import replace
from pathlib import Path

import pytest

from filinglake.index.interface import PageKey
from filinglake.lake import Lake
from filinglake.pipeline.progress import silent
from filinglake.settings.encoder import EncoderSettings
from filinglake.settings.training import TrainingSettings
from filinglake.training.examples import Example, Text
from tests.lakes import call

pytestmark = pytest.mark.slow

WORDS = ["sales", "debt", "leases", "taxes", "goodwill", "pensions"]
ASKED = ["revenue", "loans", "rent", "levy", "premium", "retirement"]


def text(number):
    return Text(PageKey("a", 1, number), WORDS[number])


EXAMPLES = [
    Example(ASKED[n], text(n), (text((n + 1) % 6),), frozenset([text(n).page])) for n in range(6)
]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The folders of an encoder and of a cross-encoder."""
    import torch
    from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification, BertModel

    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(EncoderSettings().model)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = BertConfig(num_hidden_layers=1, num_labels=1, initializer_range=0.2, **sizes)
    folders = {}
    for kind, model in (("page-scorer", BertModel), ("reranker", BertForSequenceClassification)):
        folders[kind] = tmp_path_factory.mktemp(kind)
        model(config).save_pretrained(folders[kind])
        tokenizer.save_pretrained(folders[kind])
    return folders


def learner_of(tiny, kind):
    from filinglake.training.learners import PageScorer, Reranker

    if kind == "reranker":
        return Reranker(tiny[kind], "cpu")
    return PageScorer(tiny[kind], None, EncoderSettings(model=str(tiny[kind])), "cpu")


def test_the_loss_is_that_of_sentence_transformers(tiny):
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    learner, batch = learner_of(tiny, "page-scorer"), EXAMPLES[::2]
    model = learner.model.eval()
    rows = [(one.question, one.positive.text, one.negatives[0].text) for one in batch]
    columns = [model.preprocess(list(column)) for column in zip(*rows, strict=True)]
    expected = MultipleNegativesRankingLoss(model)(columns, None).item()
    assert learner.loss(batch).item() == pytest.approx(expected, rel=0.03)


def test_another_text_of_the_gold_page_is_no_negative(tiny):
    first = replace(EXAMPLES[0], negatives=())
    second = replace(first, question="cash", positive=Text(first.positive.page, "loans"))
    assert learner_of(tiny, "page-scorer").loss([first, second]).item() == 0


@pytest.mark.parametrize("kind", ["page-scorer", "reranker"])
def test_training_puts_the_right_text_first(tiny, kind):
    from filinglake.training.fitting import fit, ranks

    learner = learner_of(tiny, kind)
    settings = TrainingSettings(epochs=60, learning_rate=0.01, max_tokens=16)
    window = learner.model.max_seq_length
    assert ranks(learner, EXAMPLES, settings) != [1] * 6
    fit(learner, EXAMPLES, settings, silent)
    assert ranks(learner, EXAMPLES, settings) == [1] * 6
    assert learner.model.max_seq_length == window


def test_a_trained_model_is_registered_and_serves_a_candidate(
    tiny, own_lake, demo_folder, monkeypatch
):
    from mlflow import MlflowClient

    from jobs.training import training_job

    monkeypatch.setenv("FILINGLAKE_LAKE", str(own_lake))
    monkeypatch.setenv("FILINGLAKE_TRAINING__BASE_MODEL", str(tiny["page-scorer"]))
    trained = call("train", demo_folder, "--folds=2", "--candidate=tuned", "--json").json
    assert (trained["labelled"], trained["generated"], trained["version"]) == (10, 0, 1)
    candidate = Lake.open(own_lake, release="tuned")
    assert candidate.snapshot().encoder.model == trained["folder"]
    assert len(candidate.search("tax rate", strategy="dense").hits) == 5
    assert Lake.open(own_lake).snapshot().encoder is None

    monkeypatch.setenv("FILINGLAKE_TRAINING__GENERATED", "40")
    unlabelled = Path(training_job.execute_in_process().output_for_node("train_model"))
    uri = f"sqlite:///{own_lake}/mlflow/mlflow.db"
    client = MlflowClient(uri, registry_uri=uri)
    first, second = (client.get_model_version(trained["name"], n) for n in ("1", "2"))
    held_out = client.get_run(first.run_id).data.metrics["held_out/mrr"]
    assert held_out == trained["held_out"]["mrr"]["value"]
    assert client.get_run(second.run_id).data.params["questions.generated"] == "40"
    stored = Path(second.source.removeprefix("file://")) / "model.safetensors"
    assert stored.read_bytes() == (unlabelled / "model.safetensors").read_bytes()

    moved = own_lake.rename(own_lake.with_name("moved"))
    candidate = Lake.open(moved, release="tuned")
    folder = str(moved / "models" / Path(trained["folder"]).name)
    assert candidate.snapshot().encoder.model == candidate.settings.encoder.model == folder


def test_questions_without_pages_teach_nothing(lexical_lake, tmp_path):
    path = tmp_path / "questions.csv"
    path.write_text("question,document\nWhat was the tax rate?,quillhaven_2024_10k.pdf\n")
    called = call("train", path, "--lake", lexical_lake)
    assert called.status == 1
    assert "nothing to learn from" in called.err
