import pytest

from dagster_project.instance import open_instance
from filinglake.settings.root import Settings
from filinglake.storage.files import LakeFiles


@pytest.fixture
def lake(tmp_path, monkeypatch):
    """Where the definitions will keep a keyword-only lake."""
    monkeypatch.setenv("FILINGLAKE_LAKE", str(tmp_path / "lake"))
    monkeypatch.setenv("FILINGLAKE_PROFILE", "lexical")
    monkeypatch.setenv("FILINGLAKE_BUILD__WORKERS", "1")
    return tmp_path / "lake"


@pytest.fixture
def instance(lake):
    with open_instance(LakeFiles.at(lake), Settings()) as instance:
        yield instance
