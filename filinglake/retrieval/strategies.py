"""Named strategies: lists of stages, as configuration."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from pydantic import ValidationError

from filinglake.errors import UsageError
from filinglake.retrieval.stages.base import Stage
from filinglake.retrieval.stages.fusion import Fuse, Parents, Prefer
from filinglake.retrieval.stages.reranking import Rerank
from filinglake.retrieval.stages.retrievers import Dense, Keyword, Statements
from filinglake.retrieval.stages.rewriting import Rewrite
from filinglake.retrieval.stages.sparse import Sparse
from filinglake.retrieval.stages.spreading import Cover, Renditions
from filinglake.retrieval.stages.understanding import RouteQuestion, Understand
from filinglake.retrieval.stages.wording import Wording
from filinglake.settings.retrieval import RetrievalSettings

STAGES: dict[str, type[Stage]] = {
    "understand": Understand,
    "rewrite": Rewrite,
    "route": RouteQuestion,
    "keyword": Keyword,
    "dense": Dense,
    "splade": Sparse,
    "statements": Statements,
    "fuse": Fuse,
    "parents": Parents,
    "prefer": Prefer,
    "rerank": Rerank,
    "wording": Wording,
    "renditions": Renditions,
    "cover": Cover,
}

STRATEGIES: dict[str, list[dict[str, Any]]] = tomllib.loads(
    files(__package__).joinpath("strategies.toml").read_text("utf-8")
)


def build_strategy(name: str, settings: RetrievalSettings, *, has_model: bool) -> list[Stage]:
    known = STRATEGIES | settings.strategies
    names = {_name(entry) for strategy in known for entry in _entries(known, strategy)}
    if unknown := sorted({*settings.skip, *settings.stages} - names):
        raise UsageError(
            f"No strategy has a stage named {unknown[0]!r}. In retrieval.skip and"
            f" retrieval.stages, choose from: {', '.join(sorted(names))}."
        )
    stages = [_stage(entry, name, settings) for entry in _entries(known, name)]
    if len({stage.name for stage in stages}) < len(stages):
        raise UsageError(f"Two stages of strategy {name!r} share a name. Give each its own `name`.")
    return [
        stage
        for stage in stages
        if stage.name not in settings.skip and (has_model or not stage.optional)
    ]


def _entries(
    known: dict[str, list[dict[str, Any]]], name: str, outer: tuple[str, ...] = ()
) -> Iterator[dict[str, Any]]:
    if name not in known:
        raise UsageError(f"There is no strategy {name!r}. Choose from: {', '.join(known)}.")
    if name in outer:
        raise UsageError(f"Strategy {name!r} includes itself. Give your own another name.")
    for entry in known[name]:
        if "include" in entry:
            yield from _entries(known, str(entry["include"]), (*outer, name))
        else:
            yield entry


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
