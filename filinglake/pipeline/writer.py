"""Opening a lake for writing: creating it, locking it, and settling which settings apply."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filinglake.errors import UsageError
from filinglake.lake import lake_files
from filinglake.models.encoder import EncoderSpec, prepare_encoder
from filinglake.pipeline.changes import for_live_release
from filinglake.pipeline.plan import Plan
from filinglake.retrieval.preparing import prepare_search
from filinglake.settings.root import Choices, Settings
from filinglake.storage.files import LakeFiles
from filinglake.storage.lock import writer_lock
from filinglake.storage.releases import Head, Release, Releases
from filinglake.storage.schemas import CHUNKS, PAGE_INDEX

_OWN_FOLDERS = ("raw", "tables", "index", "releases", "candidates", "data_docs")


@contextmanager
def writing(location: str | Path, choices: Choices, *, create: bool = False) -> Iterator[Releases]:
    files = lake_files(location, choices)
    releases = Releases(files)
    if not create or releases.exist():
        releases.head()  # Refuses a missing or newer lake before anything is written.
    elif files.folder and files.folder.is_file():
        raise UsageError(f"{files.uri} is a file. A lake needs a folder: name one with --lake.")
    elif taken := [name for name in _OWN_FOLDERS if files.list(name)]:
        raise UsageError(
            f"{files.uri} is not a lake, but has a folder `{taken[0]}` that one would write to. "
            "Name another place with --lake."
        )
    with writer_lock(files):
        if not releases.exist():
            releases.save(Head())
        releases.claim()
        yield releases


def make_plan(
    files: LakeFiles, choices: Choices, *, candidate: str | None = None, promote: str | None = None
) -> Plan:
    """It changes nothing in the lake, which need not exist yet."""
    releases = Releases(files)
    head = releases.head() if releases.exist() else Head()
    live = releases.get(head.live) if head.live else None
    if promote is not None and promote not in head.candidates:
        known = ", ".join(head.candidates) or "none"
        raise UsageError(f"There is no candidate {promote!r}. The lake has: {known}.")
    if candidate is not None:
        check_candidate_name(candidate)

    name = candidate or promote
    base = releases.get(head.candidates[name]) if name in head.candidates else live
    remembered = base.settings if base else head.first_settings
    if base and live and live.number > base.number:
        # Companies that were added or dropped since a candidate was built stay so.
        remembered = remembered | {"edgar": live.settings.get("edgar", {})}
    if promote:
        choices = choices.keeping(remembered)
    elif live and not candidate:
        choices = for_live_release(choices, head, live)
    settings = choices.over(remembered)
    # On a new machine both download and export a model, each on a core of its own.
    with ThreadPoolExecutor(1) as beside:
        prepared = beside.submit(prepare_search, settings)
        plan = Plan(files, settings, _encoder(settings, base), base, {})
        prepared.result()
    if candidate and live:
        if settings.parsing.ocr != Settings(**live.settings).parsing.ocr:
            raise UsageError("A candidate shares the live pages, so it cannot change parsing.ocr.")
        if plan.chunk_recipe != live.chunk_recipe:
            own = (CHUNKS.name, PAGE_INDEX.name)
            return replace(
                plan, table_paths={t: f"candidates/{plan.chunk_recipe}/{t}" for t in own}
            )
    return plan


def check_candidate_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][\w.-]{0,63}", name):
        raise UsageError("Name a candidate with a letter, then letters, digits, `.`, `_` or `-`.")
    if name == "live":
        raise UsageError("`live` names the live release. Give the candidate another name.")


def _encoder(settings: Settings, base: Release | None) -> EncoderSpec | None:
    if settings.encoder.model is None:
        return None
    if base and base.encoder:
        before = Settings(**base.settings).encoder
        unchanged = before.model_copy(update={"device": settings.encoder.device})
        # A new commit on the hub must not make the lake embed everything again unasked.
        if unchanged == settings.encoder and not Path(settings.encoder.model).is_dir():
            return EncoderSpec(**base.encoder)
    return prepare_encoder(settings.encoder)
