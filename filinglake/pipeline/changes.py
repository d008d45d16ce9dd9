"""Changed settings that a build keeps out of the live release: rolled back, or yet to be gated."""

import logging
from typing import Any

from filinglake.settings.root import Choices, Settings, merge
from filinglake.storage.releases import Head, Release, Releases

logger = logging.getLogger(__name__)

PROPOSED = "proposed"
"""The candidate in which `build` tries a gated change."""

_GATED: dict[str, Any] = {
    "chunking": True,
    "encoder": True,
    "index": {"backend", "shards", "vector_index"},
    "retrieval": True,
}


def for_live_release(choices: Choices, head: Head, live: Release) -> Choices:
    undone = _rolled_back(choices, head, live)
    for name in undone:
        logger.warning(
            "%s was rolled back, so its value in the settings file or environment is ignored. "
            "Give it with --set to apply it again.",
            name,
        )
    choices = choices.overriding(undone)
    if waiting := _awaiting_gate(choices, live):
        logger.warning(
            "A change of %s must pass the gate, so new filings are published without it. "
            "`filinglake build` tries it as the candidate `%s`.",
            *(", ".join(waiting), PROPOSED),
        )
    return choices.overriding(waiting)


def proposal(releases: Releases, choices: Choices) -> Choices | None:
    """The choices for the candidate, if `for_live_release` would hold some back for the gate."""
    if not (live := releases.live() if releases.exist() else None):
        return None
    choices = choices.overriding(_rolled_back(choices, releases.head(), live))
    if not _awaiting_gate(choices, live):
        return None
    # All are named, so that nothing is inherited from an earlier proposal that was refused.
    sections = choices.over(live.settings).model_dump(mode="json", include=_GATED)
    return Choices(choices.standing, merge(choices.explicit, sections))


def _rolled_back(choices: Choices, head: Head, live: Release) -> dict[str, Any]:
    """The live value of each setting that a file or the environment would bring back."""
    wanted = choices.over(live.settings).model_dump(mode="json")
    serving = Settings(**live.settings).model_dump(mode="json")
    return {
        f"{section}.{key}": serving[section][key]
        for section, values in head.rolled_back.items()
        for key, value in values.items()
        if wanted[section][key] == value != serving[section][key]
        and key not in choices.explicit.get(section, {})
    }


def _awaiting_gate(choices: Choices, live: Release) -> dict[str, Any]:
    """The live value of each gated setting that would change. With no questions, none is gated."""
    settings = choices.over(live.settings)
    if settings.evaluation.questions is None:
        return {}
    wanted, serving = _gated(settings), _gated(Settings(**live.settings))
    return {name: value for name, value in serving.items() if value != wanted[name]}


def _gated(settings: Settings) -> dict[str, Any]:
    """As a release would remember them, by `section.key`."""
    sections = Settings(**settings.remembered()).model_dump(mode="json", include=_GATED)
    return {f"{name}.{key}": values[key] for name, values in sections.items() for key in values}
