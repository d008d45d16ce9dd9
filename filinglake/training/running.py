"""One training, from questions to a registered model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Literal

from filinglake.errors import FilinglakeError, UsageError
from filinglake.evaluation.questions import QuestionSet
from filinglake.evaluation.running import labels_of
from filinglake.evaluation.statistics import Paired
from filinglake.lake import Lake
from filinglake.models.encoder import best_device
from filinglake.models.files import fetch_model
from filinglake.pipeline.progress import Progress, silent
from filinglake.settings.encoder import EncoderSettings
from filinglake.settings.root import Settings
from filinglake.storage.releases import MODELS_FOLDER
from filinglake.training.examples import Example, Pairing, make_examples
from filinglake.training.generating import generate
from filinglake.training.validation import RIVALS, Ranker, cross_validate, split

if TYPE_CHECKING:
    from filinglake.training.learners import Learner

Kind = Literal["page-scorer", "reranker"]

_USUAL_GENERATED = 2000


@dataclass(frozen=True, slots=True)
class Trained:
    name: str
    """In MLflow's registry."""
    version: int
    run_id: str
    settings: dict[str, str | None]
    """What puts the model to use, keyed `section.key`."""
    folder: Path
    labelled: int
    generated: int
    unused: dict[str, str]
    """Why a labelled question was left out, by its id."""
    held_out: dict[str, Paired]
    """Empty without cross-validation."""


def train(
    lake: Lake,
    kind: Kind = "page-scorer",
    sets: Sequence[QuestionSet] = (),
    progress: Progress = silent,
) -> Trained:
    """It reads one release and takes no lock, so builds and searches go on meanwhile."""
    lake = Lake(lake.files.uri, lake.choices, lake.release.number)
    settings = lake.settings.training
    labelled, unused = _labelled(lake, sets)
    wanted = (0 if sets else _USUAL_GENERATED) if settings.generated is None else settings.generated
    generated = generate(lake, wanted, settings.seed)
    validating = bool(labelled and settings.folds)
    depth = max(settings.negatives, RIVALS if validating else 0)
    with progress("examples", len(labelled) + len(generated)) as advance:
        given = _examples(lake, kind, labelled, depth, advance)
        made = _examples(lake, kind, generated, settings.negatives, advance)
    if not any(example.negatives for example in (*given, *made)):
        raise FilinglakeError(
            "There is nothing to learn from: no question has both a right and a wrong page. Build"
            " filings with tables or headings, or give questions labelled with `page` or `anchor`."
        )
    folds = list(split(given, made, settings.folds, settings.seed)) if validating else []

    # MLflow and PyTorch take seconds to import, which a wrong call shouldn't have to wait for.
    from filinglake.evaluation.tracking import Tracker
    from filinglake.training.fitting import fit, ranks
    from filinglake.training.registry import register

    tracker = Tracker(lake.local_folder, lake.settings.evaluation)
    base = _base(lake, kind)

    def ranker(examples: Sequence[Example]) -> Ranker:
        learner = _learner(kind, base, lake.settings)
        if examples:
            fit(learner, examples, settings, progress)
        return partial(ranks, learner, settings=settings)

    held_out = cross_validate(folds, ranker([]), ranker) if folds else {}
    learner = _learner(kind, base, lake.settings)
    losses = fit(learner, given + made, settings, progress)
    name = f"{lake.settings.evaluation.experiment}-{kind}"
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{token_hex(2)}"
    folder = lake.local_folder / MODELS_FOLDER / f"{kind}-{stamp}"
    learner.model.save(str(folder), create_model_card=False)
    provenance: dict[str, Any] = {
        **{f"training.{key}": value for key, value in settings},
        "training.base_model": base.model,
        "release": lake.release.number,
        "questions.labelled": len(labelled),
        "questions.generated": len(generated),
        "fingerprint.questions": [questions.fingerprint for questions in sets],
    }
    run_id, version = register(tracker, name, folder, provenance, losses, held_out)
    use = _settings_for(kind, folder)
    return Trained(
        name, version, run_id, use, folder, len(labelled), len(generated), unused, held_out
    )


def _labelled(lake: Lake, sets: Sequence[QuestionSet]) -> tuple[list[Pairing], dict[str, str]]:
    pairings, unused = list[Pairing](), dict[str, str]()
    for questions in sets:
        labels = labels_of(lake, questions)
        unused |= labels.unscored
        for gold in labels.gold:
            if gold.pages:
                question = gold.question
                pairings.append(Pairing(question.text, tuple(gold.pages), tuple(question.wrong)))
            else:
                unused[gold.question.id] = "it names no page"
    return pairings, unused


def _examples(
    lake: Lake, kind: Kind, pairings: list[Pairing], depth: int, advance: Callable[[float], None]
) -> list[Example]:
    tools, examples = lake.snapshot().searcher.tools, list[Example]()
    embedded = lake.settings.chunking if kind == "page-scorer" else None
    for pairing in pairings:
        examples += make_examples(tools, pairing, depth, embedded)
        advance(1)
    return examples


def _base(lake: Lake, kind: Kind) -> EncoderSettings:
    settings, spec = lake.settings, lake.snapshot().encoder
    if settings.training.base_model:
        return EncoderSettings(model=settings.training.base_model)
    if kind == "reranker":
        return EncoderSettings(model=settings.retrieval.heavy_model)
    if spec:
        return EncoderSettings(**spec.model_dump(include=set(EncoderSettings.model_fields)))
    return EncoderSettings()


def _learner(kind: Kind, base: EncoderSettings, settings: Settings) -> "Learner":
    from filinglake.training.learners import PageScorer, Reranker

    if not base.model:
        raise UsageError("There is no model to start from. Set training.base_model.")
    folder, revision = fetch_model(base.model, base.revision)
    device = best_device() if settings.encoder.device == "auto" else settings.encoder.device
    if kind == "reranker":
        return Reranker(folder, device)
    return PageScorer(folder, revision, base, device)


def _settings_for(kind: Kind, folder: Path) -> dict[str, str | None]:
    if kind == "reranker":
        return {"retrieval.heavy_model": str(folder)}
    return {"encoder.model": str(folder), "encoder.revision": None}
