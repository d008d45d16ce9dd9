"""What is compared in one evaluation, and the file that lists it."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from filinglake.errors import UsageError
from filinglake.lake import Lake


class Condition(BaseModel):
    """One way to search. What it leaves out is as the lake has it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str | None = None
    strategy: str | None = None
    release: int | str | None = None
    retrieval: dict[str, Any] = {}
    """Settings of that section."""

    def applied_to(self, lake: Lake) -> Lake:
        """At a fixed release, so that a build that publishes meanwhile changes nothing."""
        choices = lake.choices.overriding({"retrieval": self.retrieval})
        release = lake.release.number if self.release is None else self.release
        return Lake(lake.files.uri, choices, release)


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    condition: list[Condition] = Field(min_length=1)


def combinations(strategies: Sequence[str], releases: Sequence[str]) -> list[Condition]:
    several = len(set(releases)) > 1
    return [
        Condition(
            name=", ".join(filter(None, [_called(release), strategy])) if several else None,
            strategy=strategy,
            release=None if release == "live" else release,
        )
        for release in _distinct(releases)
        for strategy in _distinct(strategies)
    ]


def _called(release: str | None) -> str | None:
    return f"release {release}" if release and release.isdecimal() else release


def _distinct(names: Sequence[str]) -> list[str | None]:
    return [*dict.fromkeys(names)] if names else [None]


def read_conditions(path: Path) -> list[Condition]:
    """The `[[condition]]` tables of a TOML file. The first is the baseline."""
    try:
        return _File.model_validate(tomllib.loads(path.read_text("utf-8-sig"))).condition
    except OSError as error:
        raise UsageError(f"Cannot read the conditions file {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"The conditions file {path} is not UTF-8 TOML: {error}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise UsageError(
            f"{path}: {place}: {first['msg']}. Write [[condition]] tables with any of:"
            f" {', '.join(Condition.model_fields)}."
        ) from None
