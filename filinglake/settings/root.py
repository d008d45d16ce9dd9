"""All settings, and the order in which their sources win."""

import json
import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from filinglake.errors import UsageError
from filinglake.settings.answering import AnsweringSettings
from filinglake.settings.building import (
    BuildSettings,
    ChecksSettings,
    ChunkingSettings,
    DagsterSettings,
    StorageSettings,
)
from filinglake.settings.edgar import EdgarSettings
from filinglake.settings.encoder import EncoderSettings
from filinglake.settings.evaluation import EvaluationSettings
from filinglake.settings.index import IndexSettings
from filinglake.settings.language import LanguageSettings
from filinglake.settings.operations import OperationsSettings
from filinglake.settings.parsing import ParsingSettings
from filinglake.settings.retrieval import RetrievalSettings
from filinglake.settings.serving import ServingSettings
from filinglake.settings.spark import SparkSettings
from filinglake.settings.training import TrainingSettings

Values = dict[str, Any]
"""Settings as nested plain values, by section."""

PROFILES: Values = tomllib.loads(Path(__file__).with_name("profiles.toml").read_text("utf-8"))

# These describe the machine or one run, so a lake doesn't carry them to the next.
_NOT_REMEMBERED: Values = {
    "storage": True,
    "spark": True,
    "dagster": True,
    "operations": True,
    "serving": True,
    "training": True,
    "language": True,  # A lake from elsewhere must not decide where questions are sent.
    "build": {"engine", "workers"},
    "encoder": {"device"},
    "retrieval": {"trust_remote_code", "allow_noncommercial"},  # Each user's own decision.
}
CONTENT_SETTINGS: Values = {
    "parsing": {"ocr"},
    "chunking": True,
    "encoder": {"model", "revision", "query_prompt", "document_prompt"},
    "index": {"backend"},
}
"""These decide what a release holds, so they can't be changed by reading it."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FILINGLAKE_", env_nested_delimiter="__", extra="forbid", frozen=True
    )

    parsing: ParsingSettings = ParsingSettings()
    chunking: ChunkingSettings = ChunkingSettings()
    encoder: EncoderSettings = EncoderSettings()
    index: IndexSettings = IndexSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    answering: AnsweringSettings = AnsweringSettings()
    language: LanguageSettings = LanguageSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    training: TrainingSettings = TrainingSettings()
    build: BuildSettings = BuildSettings()
    spark: SparkSettings = SparkSettings()
    checks: ChecksSettings = ChecksSettings()
    storage: StorageSettings = StorageSettings()
    dagster: DagsterSettings = DagsterSettings()
    edgar: EdgarSettings = EdgarSettings()
    operations: OperationsSettings = OperationsSettings()
    serving: ServingSettings = ServingSettings()

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, *_: Any, **sources: Any) -> Any:
        # `Choices` merges the environment itself, since a profile sits between the sources.
        return (sources["init_settings"],)

    def remembered(self) -> Values:
        """What a lake keeps: all that differs from the defaults, and no secret."""
        secrets = {
            name: {key for key, value in section if isinstance(value, SecretStr)}
            for name, section in self
        }
        values = self.model_dump(mode="json", exclude_defaults=True, exclude=_NOT_REMEMBERED)
        values = {
            name: {key: value for key, value in section.items() if key not in secrets[name]}
            for name, section in values.items()
        }
        # A later version's default model must not make an old lake embed everything again.
        values = merge(values, {"encoder": {"model": self.encoder.model}})
        return {name: section for name, section in values.items() if section}


@dataclass(frozen=True)
class Choices:
    """The settings that a user gave, in two layers over what the lake remembers."""

    standing: Values = field(default_factory=dict, repr=False)
    """From the settings file and the environment."""
    explicit: Values = field(default_factory=dict, repr=False)
    """From this call."""

    @classmethod
    def gather(
        cls,
        config: Path | None = None,
        profile: str | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> "Choices":
        """`overrides` are keyed `section.key`."""
        config = config or Path(os.environ.get("FILINGLAKE_CONFIG", ""))
        from_file = _read_file(config) if config.name else {}
        standing_profile = os.environ.get("FILINGLAKE_PROFILE") or None
        file_profile = from_file.pop("profile", None)
        try:
            from_environment = EnvSettingsSource(Settings)()
        except SettingsError as error:
            raise UsageError(f"A FILINGLAKE_ variable is not valid JSON: {error}") from error
        return cls(
            standing=merge(
                _profile(file_profile), from_file, _profile(standing_profile), from_environment
            ),
            explicit=merge(_profile(profile), *map(_nested, (overrides or {}).items())),
        )

    def overriding(self, overrides: Mapping[str, Any]) -> "Choices":
        return Choices(self.standing, merge(self.explicit, *map(_nested, overrides.items())))

    def keeping(self, remembered: Values) -> "Choices":
        """The same choices, but for any that would change what a release holds."""
        built = Settings(**remembered).model_dump(mode="json", include=CONTENT_SETTINGS)
        return Choices(self.standing, merge(self.explicit, built))

    def over(self, remembered: Values | None = None) -> Settings:
        try:
            return Settings(**merge(remembered or {}, self.standing, self.explicit))
        except ValidationError as error:
            raise UsageError(" ".join(map(_explain, error.errors()))) from None


def merge(*layers: Values) -> Values:
    """Later layers win, key by key."""
    merged: Values = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = merge(merged[key], value) if both else value
    return merged


def read_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`section.key=value` strings as overrides. Lists and tables are written in JSON."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or "." not in name:
            raise UsageError(f"--set takes section.key=value, not {assignment!r}.")
        try:
            overrides[name] = json.loads(text) if text.startswith(("[", "{")) else text or None
        except json.JSONDecodeError:
            raise UsageError(f'{name} is not valid JSON. Write a list as ["a", "b"].') from None
    return overrides


def setting_fields() -> dict[str, Any]:
    """Every setting's pydantic field, by `section.key`."""
    return {
        f"{name}.{key}": info
        for name, section in Settings.model_fields.items()
        if isinstance(section.default, BaseModel)
        for key, info in type(section.default).model_fields.items()
    }


def _nested(override: tuple[str, Any]) -> Values:
    name, value = override
    return reduce(lambda inner, key: {key: inner}, reversed(name.split(".")), value)


def _profile(name: str | None) -> Values:
    if name is None:
        return {}
    if name not in PROFILES:
        raise UsageError(f"There is no profile {name!r}. Choose from: {', '.join(PROFILES)}.")
    # A profile undoes any other that the lake remembers.
    fields = setting_fields()
    resets = [
        {section: {key: fields[f"{section}.{key}"].get_default(call_default_factory=True)}}
        for profile in PROFILES.values()
        for section, values in profile.items()
        for key in values
    ]
    return merge(*resets, PROFILES[name])


def _read_file(path: Path) -> Values:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read the settings file {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"The settings file {path} is not valid UTF-8 TOML: {error}.") from error


def _explain(error: Any) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"Setting {name}: {error['msg']}."
    if isinstance(error["input"], dict) and error["input"]:
        name = f"{name}.{next(iter(error['input']))}"
    close = get_close_matches(name, setting_fields(), n=1)
    advice = f"Did you mean {close[0]}?" if close else "docs/settings.md lists them all."
    return f"There is no setting {name}. {advice}"
