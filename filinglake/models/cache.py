"""The user's cache of exported models, and the subprocess that fills it."""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from filinglake.errors import FilinglakeError
from filinglake.models.files import folder_stamp, local_folder
from filinglake.models.spec import EncoderSpec
from filinglake.settings.encoder import EncoderSettings

Role = Literal["encoder", "reranker"]

GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
# In the folder that the subprocess works in: its result, and its message if it fails.
SPEC = "spec.json"
FAILURE = "failure.txt"

# Raised when the export changes, so that machines make it again.
_EXPORT_VERSION = 1

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    return user_cache_path("filinglake") / f"encoders-{_EXPORT_VERSION}"


def export_folder(fingerprint: str) -> Path:
    """It exists only once it is complete, and never changes."""
    return cache_folder() / fingerprint


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def resolve(settings: EncoderSettings, role: Role = "encoder") -> EncoderSpec:
    """The model that the settings name, with its export in the cache."""
    assert settings.model is not None
    folder = local_folder(settings.model)
    source = [str(folder), folder_stamp(folder)] if folder else [settings.model, settings.revision]
    key = digest(source, settings.query_prompt, settings.document_prompt, role)
    record = cache_folder() / f"{key}.json"
    if spec := _recorded(record):
        return spec

    from filelock import FileLock

    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(cache_folder() / f"{role}.lock"):
            return _recorded(record) or _export(settings, record, role)
    except OSError as error:
        raise FilinglakeError(
            f"Could not write to the model cache {cache_folder()} ({error.strerror}). "
            "Set XDG_CACHE_HOME to a folder that you can write to and that has room."
        ) from error


def ensure_export(spec: EncoderSpec) -> Path:
    """The export of exactly this encoder, made now if this machine has none."""
    folder = export_folder(spec.fingerprint)
    if not folder.exists():
        source = spec.model_dump(include={"model", "revision", "query_prompt", "document_prompt"})
        require_same(spec, resolve(EncoderSettings(**source)).fingerprint)
    return folder


def require_same(spec: EncoderSpec, fingerprint: str) -> None:
    if fingerprint != spec.fingerprint:
        raise FilinglakeError(
            f"The model {spec.model} has changed since it made this lake's vectors. "
            "Put the earlier model back, or run `filinglake build` to embed with the new one."
        )


def _recorded(record: Path) -> EncoderSpec | None:
    if not record.exists():
        return None
    spec = EncoderSpec.model_validate_json(record.read_bytes())
    return spec if export_folder(spec.fingerprint).exists() else None


def _export(settings: EncoderSettings, record: Path, role: Role) -> EncoderSpec:
    """Runs under the role's lock. A subprocess keeps torch out of the caller."""
    logger.info("Preparing %s. This is done once on each machine.", settings.model)
    for abandoned in cache_folder().glob(f"staging-{role}-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    staging = cache_folder() / f"staging-{role}-{os.urandom(6).hex()}"
    staging.mkdir()
    try:
        _run_exporter(settings, staging, role)
        spec = EncoderSpec.model_validate_json((staging / SPEC).read_bytes())
        for file in staging.iterdir():
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        folder = export_folder(spec.fingerprint)
        # A record is believed only once its export exists, so it may come first.
        (staging / SPEC).replace(record)
        if not folder.exists():
            staging.rename(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    if not (folder / GRAPH).exists():
        logger.warning(
            "%s has no faithful ONNX export, so it runs on sentence-transformers, "
            "which is several times slower on a CPU.",
            spec.model,
        )
    return spec


def _run_exporter(settings: EncoderSettings, staging: Path, role: Role) -> None:
    command = [sys.executable, "-P", "-m", "filinglake.models.export", role]
    process = subprocess.run(
        [*command, settings.model_dump_json(), str(staging)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    logger.debug("The exporter said: %s", process.stderr)
    if (staging / FAILURE).exists():
        raise FilinglakeError((staging / FAILURE).read_text(encoding="utf-8"))
    if process.returncode:
        last_line = process.stderr.strip().rpartition("\n")[2]
        raise FilinglakeError(
            f"Preparing the model {settings.model} ended with status {process.returncode} "
            f"({last_line}). Check that memory and disk have room for it, or build without a "
            "model: --profile lexical."
        )
