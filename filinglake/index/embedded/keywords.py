"""BM25 by Tantivy. Each part has one segment for pages and one for chunks.

A reader puts the segments of a state together as one Tantivy index. No segment ever holds a
deleted document, so the term statistics are those of a clean build.
"""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import orjson
from tantivy import Document, Index, Occur, Query, Schema, SchemaBuilder, Searcher

from filinglake.index.entries import TERM_FIELDS
from filinglake.index.interface import Level

# A limit, not an allocation. No part comes near it, so a writer never starts a second segment.
_WRITER_BYTES = 4_000_000_000
_MEMORY_FOLDER = "/dev/shm"  # Where Linux has it, a search works even on a full disk.


def _schema(level: Level) -> Schema:
    builder = SchemaBuilder()
    for field in TERM_FIELDS[level]:
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("tags", tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("stored", stored=True)
    return builder.build()


_SCHEMAS = {level: _schema(level) for level in TERM_FIELDS}


class SegmentWriter:
    """Writes one segment into a part's folder. Documents are numbered in the order added."""

    def __init__(self, level: Level, folder: Path) -> None:
        self._folder = folder
        self._scratch = folder / level
        self._scratch.mkdir()
        index = Index(_SCHEMAS[level], str(self._scratch))
        index.config_reader("manual")
        self._writer = index.writer(_WRITER_BYTES, num_threads=1)

    def add(self, terms: dict[str, str], tags: list[str], stored: bytes | None = None) -> None:
        document = Document()
        for field, text in terms.items():
            document.add_text(field, text)
        for tag in tags:
            document.add_text("tags", tag)
        if stored:
            document.add_bytes("stored", stored)
        self._writer.add_document(document)

    def close(self) -> None:
        """After a failure, keeps Tantivy's thread from writing into a folder being deleted."""
        with suppress(ValueError, RuntimeError):
            self._writer.wait_merging_threads()

    def finish(self) -> dict[str, Any]:
        """Tantivy's description of the segment, and the names of its files."""
        self._writer.commit()
        self._writer.wait_merging_threads()
        meta = orjson.loads((self._scratch / "meta.json").read_bytes())
        assert len(meta["segments"]) <= 1
        names = [path.name for path in self._scratch.glob("[0-9a-f]*")]
        for name in names:
            (self._scratch / name).rename(self._folder / name)
        _remove_index_folder(self._scratch)
        return {"meta": meta, "files": names}


def open_segments(metas: Sequence[dict[str, Any]], files: Iterable[Path]) -> Searcher:
    """One searcher over the segments, which keep their order."""
    segments = [segment for meta in metas for segment in meta["segments"]]
    # Tantivy writes a lock even to read, so it gets a folder of links, which it needs only
    # until it has mapped the files. The lake itself may be read-only.
    in_memory = _MEMORY_FOLDER if os.access(_MEMORY_FOLDER, os.W_OK) else None
    folder = Path(mkdtemp(prefix="filinglake-", dir=in_memory))
    try:
        for path in files:
            (folder / path.name).symlink_to(path)
        (folder / "meta.json").write_bytes(orjson.dumps(metas[0] | {"segments": segments}))
        index = Index.open(str(folder))
        index.config_reader("manual")
        return index.searcher()
    finally:
        _remove_index_folder(folder)


def _remove_index_folder(folder: Path) -> None:
    """It is renamed first, because a thread of Tantivy's may yet write a lock at the old path."""
    shutil.rmtree(folder.rename(folder.with_suffix(".removed")))


def keyword_query(
    level: Level, clauses: list[tuple[str, str, float]], required: list[list[str]]
) -> Query:
    schema = _SCHEMAS[level]
    query = _any_of(
        Query.boost_query(Query.term_query(schema, field, term, "freq"), weight)
        for field, term, weight in clauses
    )
    if not required:
        return query
    filters = [
        Query.const_score_query(Query.term_set_query(schema, "tags", tags), 0.0)
        for tags in required
    ]
    return Query.boolean_query([(Occur.Must, part) for part in (*filters, query)])


def _any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
