"""One file to the parse stage's result. It runs in a child process, so it imports little."""

import json
from typing import Any

import pyarrow as pa

from filinglake.errors import SkippedInputError, UnreadableInputError
from filinglake.pipeline.stages.filing_rows import filing_rows, report_of
from filinglake.settings.parsing import ParsingSettings
from filinglake.storage.schemas import (
    DOCUMENTS,
    FILINGS,
    OUTCOMES,
    PAGES,
    TABLES,
    result_schema,
)

OUTPUTS = (DOCUMENTS, PAGES, TABLES, OUTCOMES, FILINGS)
_RESULT = result_schema(OUTPUTS)


def read_input(
    data: bytes, row: dict[str, Any], settings: ParsingSettings, recipe: str
) -> pa.RecordBatch:
    # Imported here, so that the parent, which only names this function, need not load the readers.
    from filinglake.parsing.filing import parse_filing

    lineage = {"filing_id": row["filing_id"], "input_hash": row["input_hash"], "recipe": recipe}
    try:
        parsed = parse_filing(data, row["name"], settings, json.loads(row["overrides"] or "{}"))
        rows = filing_rows(parsed, lineage, row["name"], row["content_hash"])
        rows[OUTCOMES.name] = [lineage | {"outcome": "parsed", "report": report_of(parsed.filing)}]
        return result_of(rows)
    except (SkippedInputError, UnreadableInputError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise UnreadableInputError(
            f"The reader failed on it ({type(error).__name__}: {error})."
        ) from error


def result_of(rows: dict[str, list[dict[str, Any]]]) -> pa.RecordBatch:
    return pa.record_batch([[rows.get(table.name, [])] for table in OUTPUTS], schema=_RESULT)
