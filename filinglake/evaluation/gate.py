"""The promotion gate: a candidate that is significantly worse than the live release stays out."""

import logging
from pathlib import Path

from filinglake.errors import FilinglakeError, UsageError
from filinglake.evaluation.conditions import Condition
from filinglake.evaluation.results import Result, compare
from filinglake.evaluation.running import evaluate
from filinglake.evaluation.statistics import Paired
from filinglake.evaluation.suites.loading import load_path
from filinglake.evaluation.summary import summarise
from filinglake.lake import Lake, lake_files
from filinglake.pipeline.progress import Progress, silent
from filinglake.settings.evaluation import EvaluationSettings
from filinglake.settings.root import Choices, merge
from filinglake.storage.releases import Releases

logger = logging.getLogger(__name__)


class WorseCandidateError(FilinglakeError):
    pass


def guard_promotion(
    location: str | Path, choices: Choices, name: str, progress: Progress = silent
) -> Paired | None:
    """Raises if the candidate is worse. Returns the comparison, or None if none can be made.

    Both releases are searched within the filings that they share, so that filings which only one
    of them holds neither block a candidate nor hide its faults.
    """
    releases = Releases(lake_files(location, choices))
    if (live_release := releases.live()) is None:
        return None
    candidate = Lake(location, choices, name)
    # The live release's questions come first: a candidate does not set its own exam.
    settings = choices.over(merge(candidate.release.settings, live_release.settings)).evaluation
    if settings.questions is None:
        logger.warning("%s was not compared with the live release: set evaluation.questions.", name)
        return None
    # What this call sets is published with the candidate, and so is no part of the baseline.
    explicit = {key: value for key, value in choices.explicit.items() if key != "retrieval"}
    live = Lake(location, Choices(choices.standing, explicit), live_release.number)
    try:
        questions, shared = load_path(settings.questions), _shared_filings(live, candidate)
        before, after = (
            evaluate(
                lake,
                questions,
                [Condition(name=f"gate, {label}")],
                filing_ids=shared,
                progress=progress,
            )[0]
            for lake, label in ((live, "live"), (candidate, name))
        )
        test = one_sided_test(before, after, settings)
    except FilinglakeError as error:
        raise type(error)(
            f"{error} To promote {name} without a comparison, add --force."
        ) from error

    from filinglake.evaluation.tracking import Tracker  # MLflow takes seconds to import.

    worse = test.p_value < settings.significance
    Tracker(live.local_folder, settings).log(
        [before, after], summarise([before, after]), tags={"gate": "refused" if worse else "passed"}
    )
    if worse:
        raise WorseCandidateError(
            f"{name} was not promoted: on the same filings, {describe(test, settings)}. See"
            f" `filinglake eval ... --release live --release {name} --misses`, or add --force."
        )
    logger.warning("%s passed the gate: %s.", name, describe(test, settings))
    return test


def one_sided_test(before: Result, after: Result, settings: EvaluationSettings) -> Paired:
    if (test := compare(before, after, settings.metric, "less")) is None:
        raise UsageError(
            f"No question of {before.suite} names a page, which {settings.metric} needs."
            " Label pages, or set evaluation.metric to doc_recall_at_5."
        )
    return test


def describe(test: Paired, settings: EvaluationSettings) -> str:
    return (
        f"{settings.metric} goes from {test.baseline:.3f} to {test.value:.3f} ({test.better}"
        f" better and {test.worse} worse, p = {test.p_value:.3g})"
    )


def _shared_filings(live: Lake, candidate: Lake) -> set[str] | None:
    """None if that is all of them, which spares each search a long filter."""
    ours, theirs = (
        {
            tuple(row.values())
            for row in lake.table("filings", ["filing_id", "content_hash"]).to_pylist()
        }
        for lake in (live, candidate)
    )
    return None if ours == theirs else {filing_id for filing_id, _ in ours & theirs}
