import pytest

from filinglake.models.encoder import prepare_encoder
from filinglake.settings.encoder import EncoderSettings


@pytest.fixture(scope="session")
def default_spec():
    return prepare_encoder(EncoderSettings())


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """A machine that has exported nothing."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"
