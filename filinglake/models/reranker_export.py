"""The subprocess that exports a cross-encoder: `reranker_export SETTINGS_JSON FOLDER`."""

import json
import sys
import traceback
from pathlib import Path

from filinglake.errors import FilinglakeError
from filinglake.models.cache import FAILURE, GRAPH, SPEC, digest, export_folder
from filinglake.models.files import fetch_model, file_hashes
from filinglake.models.spec import EncoderSpec
from filinglake.settings.encoder import EncoderSettings

_FIX = (
    "Check retrieval.heavy_model and retrieval.light_model, or search without the"
    """ cross-encoder: --set 'retrieval.skip=["heavy"]'."""
)


def export(model: str, staging: Path) -> None:
    """To the cache, a reranker is an encoder of pairs with one dimension."""
    try:
        folder, revision = fetch_model(model, None)
        config = json.loads((folder / "config.json").read_bytes())
    except (FilinglakeError, OSError, ValueError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise FilinglakeError(f"Could not get the reranker {model} ({cause}). {_FIX}") from error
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

        try:
            write_graph(folder, staging)
        except (OSError, MemoryError) as error:
            raise FilinglakeError(f"Could not export {model} ({error}). {_FIX}") from error
        except Exception:  # Tracing an unusual architecture can fail in any way.
            traceback.print_exc()
            for file in staging.glob(f"{GRAPH}*"):
                file.unlink()
    (staging / SPEC).write_text(spec.model_dump_json(), encoding="utf-8")


if __name__ == "__main__":
    try:
        export(str(EncoderSettings.model_validate_json(sys.argv[1]).model), Path(sys.argv[2]))
    except FilinglakeError as error:
        Path(sys.argv[2], FAILURE).write_text(str(error), encoding="utf-8")
        sys.exit(1)
