import pytest

from filinglake.errors import UsageError
from filinglake.settings.root import PROFILES, Choices, Settings, read_assignments


def test_each_source_wins_over_those_before_it(tmp_path, monkeypatch):
    config = tmp_path / "settings.toml"
    config.write_bytes(
        b"\xef\xbb\xbf[build]\r\nbatch_filings = 2\r\nkeep_releases = 2\r\nworkers = 2"
    )
    monkeypatch.setenv("FILINGLAKE_BUILD__KEEP_RELEASES", "3")
    monkeypatch.setenv("FILINGLAKE_BUILD__WORKERS", "3")
    remembered = {"build": {"batch_filings": 1}, "chunking": {"max_tokens": 64}}

    settings = Choices.gather(config, None, {"build.workers": "4"}).over(remembered)

    assert settings.chunking.max_tokens == 64
    build = settings.build
    assert (build.batch_filings, build.keep_releases, build.workers) == (2, 3, 4)


@pytest.mark.parametrize("earlier", PROFILES)
def test_a_profile_undoes_the_one_that_the_lake_remembers(earlier):
    remembered = Choices.gather(profile=earlier).over().remembered()
    assert Choices.gather(profile="default").over(remembered) == Settings()
    assert Choices().over(remembered) == Choices.gather(profile=earlier).over()


def test_a_lake_remembers_no_secret():
    given = {"storage.secret_access_key": "hunter2", "index.api_key": "hunter2"}
    remembered = Choices.gather(overrides=given).over().remembered()
    assert "hunter2" not in str(remembered)
    assert "*" not in str(remembered)


def test_a_reader_cannot_change_what_a_release_holds():
    remembered = Choices.gather(profile="lexical").over().remembered()
    choices = Choices.gather(profile="multilingual").keeping(remembered)
    assert choices.over(remembered).encoder.model is None


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("build.worker=2", "Did you mean build.workers"),
        ("bild.workers=2", "Did you mean build.workers"),
        ("build.workers=many", "build.workers: Input should be a valid integer"),
        ("build.workers", "section.key=value"),
        ("retrieval.skip=[heavy", "not valid JSON"),
    ],
)
def test_a_wrong_setting_is_named(assignment, message):
    with pytest.raises(UsageError, match=message):
        Choices.gather(overrides=read_assignments([assignment])).over()


def test_model_folders_are_remembered_whole_and_hub_names_as_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("tuned", "features"):
        (tmp_path / folder).mkdir()
    names = ("encoder.model", "retrieval.heavy_model", "retrieval.splade_model")
    overrides = dict(zip(names, ("tuned", "./tuned", "maker/tuned"), strict=True))
    settings = Choices.gather(overrides=overrides | {"retrieval.light_model": "features"}).over()
    assert settings.remembered() == {
        "encoder": {"model": str(tmp_path / "tuned")},
        "retrieval": {"heavy_model": str(tmp_path / "tuned"), "splade_model": "maker/tuned"},
    }
