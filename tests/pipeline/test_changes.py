import pytest

from filinglake import Lake
from filinglake.pipeline.writer import make_plan
from filinglake.settings.root import Choices
from filinglake.storage.files import LakeFiles
from tests.lakes import call
from tests.pipeline.filings import build, column, report, texts_found, write

# Keyword search with no fusion after it finds no page at all.
BLIND = (
    '--set=retrieval.strategies={"blind": [{"stage": "keyword"}]}',
    "--set=retrieval.strategy=blind",
)


@pytest.fixture(autouse=True)
def gate(demo_folder, monkeypatch):
    monkeypatch.setenv("FILINGLAKE_EVALUATION__QUESTIONS", str(demo_folder))


def test_a_scheduled_run_keeps_the_live_encoder(own_lake, monkeypatch):
    monkeypatch.setenv("FILINGLAKE_ENCODER__MODEL", str(own_lake / "another"))
    assert make_plan(LakeFiles.at(own_lake), Choices.gather()).encoder is None


@pytest.mark.slow
def test_a_change_must_pass_the_gate_and_new_filings_do_not_wait(own_lake, tmp_path):
    given = write(tmp_path / "in", {"a.htm": report("Larkspur")})
    refused = call("build", given, "--lake", own_lake, "--json", *BLIND)
    assert (refused.status, "proposed was not promoted" in refused.err) == (1, True), refused.err
    assert (refused.json["release"], Lake.open(own_lake).release.number) == (2, 2)
    assert texts_found(own_lake, "rope")

    passed = build(own_lake, "--set=chunking.max_tokens=128")
    assert passed["release"] == Lake.open(own_lake).release.number
    assert max(column(own_lake, "chunks", "tokens")) <= 128
    assert Lake.open(own_lake).settings.retrieval.strategy != "blind"
