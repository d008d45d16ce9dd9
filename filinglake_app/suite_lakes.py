"""The lakes that an evaluation searches, which are built if they are missing."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from filinglake.evaluation.conditions import Condition
from filinglake.evaluation.questions import QuestionSet
from filinglake.lake import Lake, lake_files
from filinglake.settings.root import Choices
from filinglake.storage.hashing import content_hash
from filinglake.storage.releases import Releases
from filinglake_app.output import tell

Trial = tuple[Lake, Sequence[Condition]]
"""A lake, and the conditions to search it under."""


def build_if_missing(location: str, choices: Choices, filings: Path | None) -> None:
    releases = Releases(lake_files(location, choices))
    if filings and filings.exists() and not (releases.exist() and releases.head().last_number):
        _build(location, choices, filings)
    releases.head()  # Refuses a missing lake before MLflow makes a folder for it.


def in_the_lake(location: str, choices: Choices, conditions: Sequence[Condition]) -> Trial:
    """A lake that has only candidates can be evaluated too."""
    live = any(condition.release is None for condition in conditions)
    return Lake(location, choices, None if live else conditions[0].release), conditions


def on_own_corpus(
    location: str, choices: Choices, questions: QuestionSet, conditions: Sequence[Condition]
) -> Iterator[Trial]:
    """In a lake of the set's corpus alone, built with the settings of the release in question."""
    assert questions.filings, "a BEIR set has a corpus"
    releases = Releases(lake_files(location, choices))
    corpus = content_hash(questions.filings.read_bytes())[:8]
    place = releases.files.uri_of(f"suites/{questions.name}-{corpus}")
    for release, group in groupby(conditions, lambda condition: condition.release):
        named = release is not None
        remembered = releases.get(releases.number_of(release)).settings if named else None
        settings = choices.over(remembered or releases.remembered_settings())
        # Every value is given, so nothing that an earlier evaluation chose lives on in that lake.
        _build(
            place, Choices(explicit=settings.model_dump(exclude={"retrieval"})), questions.filings
        )
        yield (
            Lake(place, Choices(explicit=settings.model_dump())),
            [condition.model_copy(update={"release": None}) for condition in group],
        )


def _build(location: str, choices: Choices, filings: Path) -> None:
    from filinglake_app.building import build_lake  # Dagster takes seconds to import.

    tell(f"Building {filings} into {location}.")
    for row in build_lake(location, choices, [filings]).quarantined():
        tell(f"quarantined: {row['location']}: {row['reason']}")
