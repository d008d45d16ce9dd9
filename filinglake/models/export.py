"""The subprocess that downloads a model and exports it: `export SETTINGS_JSON FOLDER`."""

import sys
import traceback
from pathlib import Path

from filinglake.errors import FilinglakeError
from filinglake.models.cache import FAILURE, GRAPH, SPEC, TOKENIZER, export_folder
from filinglake.models.files import fetch_model
from filinglake.settings.encoder import EncoderSettings


def export(settings: EncoderSettings, staging: Path) -> None:
    """Writes the spec, the tokenizer and, if it is faithful, the ONNX graph."""
    assert settings.model is not None
    folder, revision = fetch_model(settings.model, settings.revision)

    # Imported late, so that a failed download is reported at once.
    from filinglake.models.graph import write_graph
    from filinglake.models.reference import describe, open_model, tokenizer_of

    model = open_model(folder, "cpu")
    spec = describe(model, folder, revision, settings)
    if not export_folder(spec.fingerprint).exists():
        tokenizer_of(model).save(str(staging / TOKENIZER), pretty=False)
        try:
            write_graph(model, spec, staging)
        except (OSError, MemoryError):
            raise  # The machine's fault, not the model's: the next attempt may succeed.
        except Exception:  # Tracing an unusual architecture can fail in any way.
            traceback.print_exc()
            for file in staging.glob(f"{GRAPH}*"):
                file.unlink()
    (staging / SPEC).write_text(spec.model_dump_json(), encoding="utf-8")


if __name__ == "__main__":
    try:
        export(EncoderSettings.model_validate_json(sys.argv[1]), Path(sys.argv[2]))
    except FilinglakeError as error:
        Path(sys.argv[2], FAILURE).write_text(str(error), encoding="utf-8")
        sys.exit(1)
