"""The files that make up a model, in a folder or on the hub."""

import hashlib
from fnmatch import fnmatchcase
from pathlib import Path

from filinglake.errors import FilinglakeError, UsageError, first_line
from filinglake.settings.encoder import existing_folder

# Repositories also hold notes and other frameworks' weights, which change no vector.
_MODEL_FILES = (
    "*.safetensors",
    "*.index.json",
    "*.model",
    "added_tokens.json",
    "config.json",
    "config_sentence_transformers.json",
    "merges.txt",
    "modules.json",
    "router_config.json",
    "sentence_*_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.*",
)
_OLDER_WEIGHTS = "pytorch_model*.bin"
_OTHER_FOLDERS = ("onnx", "openvino", "checkpoint-*", ".*")


def local_folder(model: str) -> Path | None:
    """The folder that `model` names, or None if it is a hub name."""
    if folder := existing_folder(model):
        return folder
    if Path(model).expanduser().is_absolute() or model.startswith("."):
        raise UsageError(
            f"The model folder {model} does not exist. Put the model there, or set "
            "encoder.model to another folder or a hub name."
        )
    return None


def _files_in(folder: Path) -> list[str]:
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    with_safetensors = {path.parent for path in paths if path.suffix == ".safetensors"}

    def is_needed(path: Path) -> bool:
        if any(fnmatchcase(part, other) for part in path.parts for other in _OTHER_FOLDERS):
            return False
        if fnmatchcase(path.name, _OLDER_WEIGHTS):
            return path.parent not in with_safetensors
        return any(fnmatchcase(path.name, pattern) for pattern in _MODEL_FILES)

    return sorted(path.as_posix() for path in paths if is_needed(path))


def folder_stamp(folder: Path) -> list[tuple[str, int, int, int]]:
    """Changes whenever the model may have, without reading it."""
    stats = {name: (folder / name).stat() for name in _files_in(folder)}
    return [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()]


def file_hashes(folder: Path) -> dict[str, str]:
    hashes = {}
    for name in _files_in(folder):
        with (folder / name).open("rb") as file:
            hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes


def fetch_model(model: str, revision: str | None) -> tuple[Path, str | None]:
    """The folder that holds the model, and its commit if it came from the hub."""
    if folder := local_folder(model):
        return folder, None

    from huggingface_hub import snapshot_download

    def download(*extra: str) -> Path:
        # The hub's patterns match whole paths, and its `*` crosses folders.
        wanted = [*_MODEL_FILES, *(f"*/{name}" for name in (*_MODEL_FILES, _OLDER_WEIGHTS)), *extra]
        unwanted = [f"{other}/*" for other in _OTHER_FOLDERS]
        return Path(
            snapshot_download(
                model, revision=revision, allow_patterns=wanted, ignore_patterns=unwanted
            )
        )

    try:
        folder = download()
        if not any(folder.glob("*.safetensors")):
            folder = download(_OLDER_WEIGHTS)
    except Exception as error:  # The client raises its own, its HTTP library's and the system's.
        raise FilinglakeError(
            f"Could not download the model {model} ({first_line(error)}). Check the name and the "
            "connection, set encoder.model to a folder that holds the model, or build "
            "without one: --profile lexical."
        ) from error
    return folder, folder.name
