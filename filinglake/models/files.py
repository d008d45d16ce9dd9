"""The files that make up a model, in a folder or on the hub."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from filinglake.errors import FilinglakeError, UsageError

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
    path = Path(model).expanduser()
    if path.is_dir():
        return path.resolve()
    if path.is_absolute() or model.startswith("."):
        raise UsageError(
            f"The model folder {model} does not exist. Put the model there, or set "
            "encoder.model to another folder or a hub name."
        )
    return None


def _model_files(names: Collection[str]) -> list[str]:
    paths = [PurePosixPath(name) for name in names]
    with_safetensors = {path.parent for path in paths if path.suffix == ".safetensors"}

    def is_needed(path: PurePosixPath) -> bool:
        if any(fnmatchcase(part, other) for part in path.parts for other in _OTHER_FOLDERS):
            return False
        if fnmatchcase(path.name, _OLDER_WEIGHTS):
            return path.parent not in with_safetensors
        return any(fnmatchcase(path.name, pattern) for pattern in _MODEL_FILES)

    return sorted(str(path) for path in paths if is_needed(path))


def _files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return _model_files([path.relative_to(folder).as_posix() for path in files])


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

    from huggingface_hub import HfApi, snapshot_download, try_to_load_from_cache

    try:
        listing = HfApi().model_info(model, revision=revision)
        names = _model_files([file.rfilename for file in listing.siblings or []])
        # A branch is asked for by its name, so that the hub's cache can resolve it offline.
        folder = Path(snapshot_download(model, revision=revision, allow_patterns=names))
    except Exception as error:  # The client raises its own, its HTTP library's and the system's.
        cached = None
        with suppress(ValueError):  # Not a name that the hub could hold.
            cached = try_to_load_from_cache(model, "config.json", revision=revision)
        if not isinstance(cached, str):
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise FilinglakeError(
                f"Could not download the model {model} ({cause}). Check the name and the "
                "connection, set encoder.model to a folder that holds the model, or build "
                "without one: --profile lexical."
            ) from error
        folder = Path(cached).parent
    return folder, folder.name
