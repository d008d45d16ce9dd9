"""The subprocess that downloads a model and exports it: `export ROLE SETTINGS_JSON FOLDER`.

PyTorch is imported late, so that a failed download is reported at once.
"""

import json
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filinglake.errors import FilinglakeError, first_line
from filinglake.models.cache import FAILURE, GRAPH, SPEC, TOKENIZER, digest, export_folder
from filinglake.models.files import fetch_model, file_hashes
from filinglake.models.spec import EncoderSpec
from filinglake.settings.encoder import EncoderSettings


def export_encoder(settings: EncoderSettings, staging: Path) -> EncoderSpec:
    folder, revision = fetch_model(str(settings.model), settings.revision)

    from filinglake.models.graph import write_graph
    from filinglake.models.reference import describe, open_model, tokenizer_of

    model = open_model(folder, "cpu")
    spec = describe(model, folder, revision, settings)
    if not export_folder(spec.fingerprint).exists():
        tokenizer_of(model).save(str(staging / TOKENIZER), pretty=False)
        with _graph_if_faithful(staging):
            write_graph(model, spec, staging)
    return spec


def export_reranker(settings: EncoderSettings, staging: Path) -> EncoderSpec:
    """To the cache, a reranker is an encoder of pairs with one dimension."""
    model = str(settings.model)
    try:
        folder, revision = fetch_model(model, None)
        config = json.loads((folder / "config.json").read_bytes())
    except (FilinglakeError, OSError, ValueError) as error:
        raise FilinglakeError(
            f"Could not get the reranker {model} ({first_line(error.__cause__ or error)}). Check"
            " retrieval.heavy_model and retrieval.light_model, or search without the"
            """ cross-encoder: --set 'retrieval.skip=["heavy"]'."""
        ) from error
    spec = EncoderSpec(
        model=model,
        revision=revision,
        fingerprint=digest("reranker", file_hashes(folder)),
        dimension=1,
        max_tokens=config.get("max_position_embeddings", 0),
    )
    is_classifier = "ForSequenceClassification" in str(config.get("architectures"))
    if is_classifier and "auto_map" not in config and not export_folder(spec.fingerprint).exists():
        from filinglake.models.reranker_graph import write_graph

        with _graph_if_faithful(staging):
            write_graph(folder, staging)
    return spec


@contextmanager
def _graph_if_faithful(staging: Path) -> Iterator[None]:
    """A model that cannot be traced is left without a graph, and runs on PyTorch."""
    try:
        yield
    except (OSError, MemoryError):
        raise  # The machine's fault, not the model's: the next attempt may succeed.
    except Exception:  # Tracing an unusual architecture can fail in any way.
        traceback.print_exc()
        for file in staging.glob(f"{GRAPH}*"):
            file.unlink()


def main(role: str, settings: str, folder: str) -> None:
    export = {"encoder": export_encoder, "reranker": export_reranker}[role]
    try:
        spec = export(EncoderSettings.model_validate_json(settings), Path(folder))
    except FilinglakeError as error:
        Path(folder, FAILURE).write_text(str(error), encoding="utf-8")
        sys.exit(1)
    Path(folder, SPEC).write_text(spec.model_dump_json(), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
