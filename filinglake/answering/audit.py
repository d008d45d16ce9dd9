"""The record of every answer: a Delta table that stands outside the releases.

Appends don't conflict in Delta, so many processes may ask at once, without the writer lock.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any

import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, write_deltalake
from deltalake.exceptions import DeltaError, TableNotFoundError
from pyarrow.json import ParseOptions, ReadOptions, read_json
from pydantic import TypeAdapter
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_random

from filinglake.answering.evidence.passages import Passage
from filinglake.answering.results import Answer, Inquiry
from filinglake.errors import UsageError
from filinglake.storage.delta import WRITER, Query, Warehouse, sql_list
from filinglake.storage.files import LakeFiles
from filinglake.storage.schemas import Table

_TEXT = pa.string()
_CANDIDATE = pa.struct(
    {
        "filing_id": _TEXT,
        "sequence": pa.int32(),
        "page": pa.int32(),
        "chunk": pa.int32(),
        "section": _TEXT,
        "relevant": pa.bool_(),
        "supporting": pa.bool_(),
        "utility": pa.float64(),
        "signals": _TEXT,
    }
)
AUDIT = Table(
    "audit",
    "Each answer, with all that went into it.",
    key=("id",),
    partition_by=("day",),
    replaced_by=None,
    columns={
        "id": (_TEXT, "The day, and a random number."),
        "day": (_TEXT, "As in the id, which so leads to its partition."),
        "asked": (pa.timestamp("us", "UTC"), "When."),
        "release": (pa.int32(), "The release that was read."),
        "question": (_TEXT, "As it was asked."),
        "inquiry": (_TEXT, "JSON: the question, those it follows, its statement and filters."),
        "settings": (_TEXT, "JSON: the settings that shape an answer. No address or key."),
        "method": (_TEXT, "`calculator`, `extracts` or `language model`."),
        "abstained": (pa.bool_(), "It gave no answer."),
        "value": (pa.float64(), "In the unit that was asked for."),
        "answer": (_TEXT, "JSON, as `ask --json` printed it."),
        "candidates": (pa.list_(_CANDIDATE), "Each passage, with the decisions and scores."),
        "calls": (_TEXT, "JSON: each prompt, with its model and reply."),
    },
)
_ID = re.compile(r"(\d{8})-[0-9a-f]{12}")
_JSON_COLUMNS = ("inquiry", "settings", "answer", "calls")
# Each try follows another process's commit, so this many may ask at the same moment.
_COMMIT = CommitProperties(max_commit_retries=200)


@dataclass(slots=True)
class Trail:
    """What came between a question and its answer."""

    passages: list[Passage] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Record:
    release: int
    inquiry: Inquiry
    settings: dict[str, dict[str, Any]]
    answer: dict[str, Any]
    calls: list[dict[str, Any]]

    def as_answer(self, why: str) -> Answer:
        """The stored answer, for when it can't be worked out again."""
        answer = TypeAdapter(Answer).validate_python(self.answer)
        answer.notes.append(f"This is the recorded answer. It was not worked out again: {why}")
        return answer


class Audit:
    def __init__(self, files: LakeFiles) -> None:
        self._files = files
        self._uri = files.uri_of(AUDIT.name)

    def add(self, inquiry: Inquiry, settings: dict[str, Any], answer: Answer, trail: Trail) -> None:
        """Gives the answer its id; or, if the lake can't be written to, a note that says so."""
        now = datetime.now(UTC)
        answer.id = f"{now:%Y%m%d}-{token_hex(6)}"
        documents = asdict(inquiry), settings, answer.to_dict(), trail.calls
        row = dict(zip(_JSON_COLUMNS, map(json.dumps, documents), strict=True)) | {
            "id": answer.id,
            "day": f"{now:%Y%m%d}",
            "asked": now.isoformat(),
            "release": answer.release,
            "question": inquiry.question,
            "method": answer.method,
            "abstained": answer.abstained,
            "value": answer.value,
            "candidates": list(map(_candidate, trail.passages)),
        }
        try:
            self._append(_as_table(row))
        except (OSError, DeltaError) as error:
            answer.id = None
            cause = " ".join(re.sub(r"\x1b\[[\d;]*m", "", str(error)).split())[:200]
            answer.notes.append(
                f"The answer was not recorded, so it cannot be replayed or followed up ({cause})."
                " On a read-only lake, set answering.audit=false."
            )

    def get(self, id: str) -> Record:
        match = _ID.fullmatch(id := id.strip())
        found = []
        if match:
            where = f"WHERE day = '{match[1]}' AND id IN {sql_list([id])}"
            found = self._select(["release", *_JSON_COLUMNS], where).to_pylist()
        if not found:
            raise UsageError(
                f"This lake has no answer {id[:40]!r}. Give an id as `ask` printed it,"
                " such as 20240131-0123456789ab."
            )
        inquiry, *others = (json.loads(found[0][name]) for name in _JSON_COLUMNS)
        return Record(found[0]["release"], Inquiry(**inquiry), *others)

    def read(self, columns: list[str]) -> pa.Table:
        return self._select(columns, "")

    def compact(self) -> int:
        """Each answer adds a small file. Returns how many files fewer there are."""
        try:
            table = DeltaTable(self._uri, storage_options=self._files.options)
        except TableNotFoundError:
            return 0
        result = table.optimize.compact(writer_properties=WRITER, commit_properties=_COMMIT)
        # Delta's usual week of grace protects the files of appends that are under way.
        table.vacuum(dry_run=False)
        return int(result["numFilesRemoved"] - result["numFilesAdded"])

    def _select(self, columns: list[str], where: str) -> pa.Table:
        schema = pa.schema(map(AUDIT.schema.field, columns))
        if not self._files.list(f"{AUDIT.name}/_delta_log"):
            return schema.empty_table()
        warehouse = Warehouse(self._files, {AUDIT.name: AUDIT.name})
        sql = f"SELECT {', '.join(columns)} FROM {AUDIT.name} {where}"
        rows = warehouse.stream(Query(sql, {AUDIT.name: warehouse.version(AUDIT)}))
        return rows.read_all().cast(schema)

    # Only the very first answers can collide: each would create the table.
    @retry(
        retry=retry_if_exception(lambda e: bool(re.search("exist|conflict|changed", str(e), re.I))),
        stop=stop_after_attempt(4),
        wait=wait_random(0.01, 0.1),
        reraise=True,
    )
    def _append(self, rows: pa.Table) -> None:
        write_deltalake(
            self._uri,
            rows,
            mode="append",
            partition_by=list(AUDIT.partition_by),
            storage_options=self._files.options,
            writer_properties=WRITER,
            commit_properties=_COMMIT,
        )


def _as_table(row: dict[str, Any]) -> pa.Table:
    """By way of JSON, because Arrow imports pandas to convert Python objects, which is slow."""
    line = json.dumps(row).encode()
    whole, typed = ReadOptions(block_size=len(line)), ParseOptions(AUDIT.schema)
    return read_json(pa.BufferReader(line), whole, typed)


def _candidate(passage: Passage) -> dict[str, Any]:
    signals = {name: round(score, 4) for name, score in passage.signals.items()}
    return passage.page.key._asdict() | {
        "chunk": passage.chunk.number,
        "section": passage.section,
        "relevant": passage.relevant,
        "supporting": passage.supporting,
        "utility": passage.utility,
        "signals": json.dumps(signals | {"ranks": passage.ranks, "cosine": passage.cosine}),
    }
