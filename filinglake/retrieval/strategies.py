"""Named strategies: lists of stages, as configuration."""

import tomllib
from importlib.resources import files
from typing import Any

from pydantic import ValidationError

from filinglake.errors import UsageError
from filinglake.retrieval.stages.base import Stage
from filinglake.retrieval.stages.fusion import Fuse
from filinglake.retrieval.stages.retrievers import Dense, Keyword
from filinglake.settings.retrieval import RetrievalSettings

STAGES: dict[str, type[Stage]] = {"keyword": Keyword, "dense": Dense, "fuse": Fuse}

STRATEGIES: dict[str, list[dict[str, Any]]] = tomllib.loads(
    files(__package__).joinpath("strategies.toml").read_text("utf-8")
)


def build_strategy(name: str, settings: RetrievalSettings, *, has_model: bool) -> list[Stage]:
    known = STRATEGIES | settings.strategies
    if name not in known:
        raise UsageError(f"There is no strategy {name!r}. Choose from: {', '.join(known)}.")
    names = {_name(entry) for entries in known.values() for entry in entries}
    if unknown := sorted({*settings.skip, *settings.stages} - names):
        raise UsageError(
            f"No strategy has a stage named {unknown[0]!r}. In retrieval.skip and"
            f" retrieval.stages, choose from: {', '.join(sorted(names))}."
        )
    stages = [_stage(entry, name, settings) for entry in known[name]]
    if len({stage.name for stage in stages}) < len(stages):
        raise UsageError(f"Two stages of strategy {name!r} share a name. Give each its own `name`.")
    return [
        stage
        for stage in stages
        if stage.name not in settings.skip and (has_model or not stage.optional)
    ]


def _name(entry: dict[str, Any]) -> str:
    return str(entry.get("name", entry.get("stage")))


def _stage(entry: dict[str, Any], strategy: str, settings: RetrievalSettings) -> Stage:
    name = _name(entry)
    options = {"name": name} | entry | settings.stages.get(name, {})
    kind = str(options.pop("stage", None))
    if kind not in STAGES:
        raise UsageError(
            f"Strategy {strategy!r} has an unknown stage {kind!r}."
            f" Set `stage` to one of: {', '.join(STAGES)}."
        )
    try:
        return STAGES[kind].model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        option = ".".join(map(str, first["loc"]))
        raise UsageError(
            f"Option {option!r} of stage {name!r} in strategy {strategy!r}: {first['msg']}."
            f" Its options are: {', '.join(STAGES[kind].model_fields)}."
        ) from None
