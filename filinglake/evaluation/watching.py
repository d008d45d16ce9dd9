"""The scheduled evaluation: it holds nothing back, and reports a drop in the live release."""

from dataclasses import dataclass

from filinglake.errors import UsageError
from filinglake.evaluation.gate import describe, one_sided_test
from filinglake.evaluation.rerank_batches import BatchScorer
from filinglake.evaluation.results import Result
from filinglake.evaluation.running import USUAL_EXTRAS, evaluate
from filinglake.evaluation.suites.loading import load_path
from filinglake.evaluation.summary import Summary, summarise
from filinglake.evaluation.tracking import Tracker
from filinglake.lake import Lake
from filinglake.storage.hashing import recipe_hash


@dataclass(frozen=True, slots=True)
class Watched:
    summary: Summary
    drop: str | None
    """What fell and why, if the fall is significant."""


def watch(lake: Lake, scorer: BatchScorer | None = None) -> Watched:
    """Scores the live release against the reference run on the same questions.

    A run becomes the reference if it is no worse, or once its drop has been reported. So small
    losses add up until they count, and each drop is reported once.
    """
    settings = lake.settings.evaluation
    if settings.questions is None:
        raise UsageError("There is nothing to evaluate. Set evaluation.questions.")
    questions = load_path(settings.questions)
    tracker = Tracker(lake.local_folder, settings)
    (result,) = evaluate(lake, questions, extras=USUAL_EXTRAS, scorer=scorer)
    # Several lakes may share one tracking server.
    series = recipe_hash(lake.files.uri, questions.fingerprint)
    drop, is_reference = None, True
    if reference := tracker.latest("reference", series):
        test = one_sided_test(reference, result, settings)
        if test.p_value < settings.significance:
            drop = f"{_cause(reference, result)}: {describe(test, settings)}."
        is_reference = bool(drop) or test.change.mean >= 0
    (summary,) = summarise([result])
    tags = {"scheduled": "drop" if drop else "steady", "reference": series if is_reference else ""}
    tracker.log([result], [summary], USUAL_EXTRAS, tags)
    return Watched(summary, drop)


def _cause(before: Result, after: Result) -> str:
    was, now = before.provenance, after.provenance
    changed = "its filings have changed"
    if was["fingerprint.filings"] == now["fingerprint.filings"]:
        changed = "its filings are the same"
    return (
        f"Release {now['release']} finds less than release {was['release']} did, and {changed}"
        f" ({was['filings']} then, {now['filings']} now)"
    )
