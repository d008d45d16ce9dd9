"""A part: some pages and their chunks, sorted by key, in files that never change."""

import mmap
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from tantivy import DocAddress, Searcher

from filinglake.index.embedded.keywords import SegmentWriter, open_segments
from filinglake.index.embedded.store import PartStore
from filinglake.index.embedded.vectors import Vectors, signs
from filinglake.index.entries import Entry, dump_page, load_page, page_tags, page_terms
from filinglake.index.interface import IndexedPage, Level, Match, PageKey

_MANIFEST = "manifest.json"
_ARRAYS = "arrays.bin"
_ALIGNMENT = 64  # A cache line.
# `filing` and `kind` are positions in the manifest's lists.
_ROW = np.dtype([(name, "<i4") for name in ("filing", "sequence", "page", "chunk", "kind")])


def write_part(store: PartStore, entries: list[Entry]) -> dict[str, Any]:
    """Returns what a state records of the part."""
    entries = sorted(entries, key=lambda entry: entry.page.key)
    pages = [entry.page for entry in entries]
    filings = {page.key.filing_id: page.filing for page in pages}
    kinds = list(dict.fromkeys(page.kind for page in pages))
    vectors = {
        "page": np.stack([entry.vector for entry in entries]),
        "chunk": np.concatenate([entry.chunk_vectors for entry in entries]),
    }
    arrays: dict[str, NDArray[Any]] = {}
    for level, rows in _rows(pages, list(filings), kinds).items():
        arrays[f"{level} rows"] = rows.view("<i4")
        arrays[f"{level} starts"] = np.searchsorted(rows["filing"], np.arange(len(filings) + 1))
        arrays[f"{level} vectors"] = vectors[level]
        arrays[f"{level} signs"] = signs(vectors[level])
        arrays[f"{level} present"] = np.asarray(vectors[level].any(axis=1))
    with store.create() as folder:
        manifest = {
            "filings": list(filings.values()),
            "kinds": kinds,
            "segments": _write_segments(folder, pages),
            "arrays": _write_arrays(folder / _ARRAYS, arrays),
        }
        (folder / _MANIFEST).write_bytes(orjson.dumps(manifest))
        size = sum(path.stat().st_size for path in folder.iterdir())
    return {"name": folder.stem, "pages": len(pages), "bytes": size}


def _rows(
    pages: list[IndexedPage], filings: list[str], kinds: list[str]
) -> dict[str, NDArray[Any]]:
    position = {filing_id: at for at, filing_id in enumerate(filings)}
    rows = np.array(
        [(position[page.key[0]], *page.key[1:], 0, kinds.index(page.kind)) for page in pages], _ROW
    )
    chunks = np.repeat(rows, [len(page.chunks) for page in pages])
    chunks["chunk"] = [chunk.number for page in pages for chunk in page.chunks]
    return {"page": rows, "chunk": chunks}


def _write_segments(folder: Path, pages: list[IndexedPage]) -> dict[str, Any]:
    with (
        closing(SegmentWriter("page", folder)) as page_writer,
        closing(SegmentWriter("chunk", folder)) as chunk_writer,
    ):
        for page in pages:
            fields, chunks = page_terms(page)
            tags = page_tags(page)
            page_writer.add(fields, tags, dump_page(page))
            for text in chunks:
                chunk_writer.add({"text": text}, tags)
        return {"page": page_writer.finish(), "chunk": chunk_writer.finish()}


def _write_arrays(path: Path, arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """One file for all, because every memory map holds a file descriptor."""
    layout = {}
    with path.open("wb") as file:
        for name, array in arrays.items():
            file.write(bytes(-file.tell() % _ALIGNMENT))
            layout[name] = (array.shape, array.dtype.str, file.tell())
            file.write(array.tobytes())
    return layout


class Part:
    """Only the manifest is read at first. A row's number is also its Tantivy document's."""

    def __init__(self, store: PartStore, name: str) -> None:
        self._store = store
        self._name = name
        self._manifest = orjson.loads(store.fetch(name, _MANIFEST).read_bytes())
        self.filings: list[dict[str, Any]] = self._manifest["filings"]

    @cached_property
    def _arrays(self) -> dict[str, NDArray[Any]]:
        with self._store.fetch(self._name, _ARRAYS).open("rb") as file:
            buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        arrays = {
            name: np.ndarray(shape, dtype, buffer, offset)
            for name, (shape, dtype, offset) in self._manifest["arrays"].items()
        }
        return arrays | {name: arrays[name].view(_ROW) for name in ("page rows", "chunk rows")}

    def count(self, level: Level) -> int:
        return len(self._arrays[f"{level} rows"])

    def vectors(self, level: Level) -> Vectors:
        return Vectors(*(self._arrays[f"{level} {name}"] for name in Vectors._fields))

    def match(self, level: Level, row: int, score: float) -> Match:
        filing, sequence, page, chunk, _ = self._arrays[f"{level} rows"].item(row)
        key = PageKey(self.filings[filing]["filing_id"], sequence, page)
        return Match(key, chunk if level == "chunk" else None, score)

    def select(
        self,
        level: Level,
        filings: Sequence[int],
        kinds: Sequence[str] | None,
        pages: dict[str, list[PageKey]] | None,
    ) -> NDArray[np.intp]:
        """The rows of the filings at these positions, if they are of the kinds and pages."""
        rows, starts = self._arrays[f"{level} rows"], self._arrays[f"{level} starts"]
        spans = []
        for filing in filings:
            span = np.arange(starts[filing], starts[filing + 1])
            if pages is not None:
                keys = pages[self.filings[filing]["filing_id"]]
                held = rows[starts[filing] : starts[filing + 1]]
                places = held["sequence"].astype(np.int64) << 32 | held["page"]
                span = span[np.isin(places, [key[1] << 32 | key[2] for key in keys])]
            spans.append(span)
        selected = np.concatenate(spans)
        if kinds is None:
            return selected
        wanted = np.array([kind in kinds for kind in self._manifest["kinds"]])
        return selected[wanted[rows["kind"][selected]]]

    def entries(self, without: set[str]) -> Iterator[Entry]:
        """The part's content, less some filings, to be written anew."""
        searcher = open_searcher([self], "page")
        vectors, chunk_vectors = self.vectors("page").vectors, self.vectors("chunk").vectors
        start = 0
        for row in range(self.count("page")):
            page = stored_page(searcher, 0, row)
            stop = start + len(page.chunks)
            if page.key.filing_id not in without:
                yield Entry(page, vectors[row], chunk_vectors[start:stop])
            start = stop

    def segment(self, level: Level) -> tuple[dict[str, Any], list[Path]]:
        segment = self._manifest["segments"][level]
        return segment["meta"], [self._store.fetch(self._name, name) for name in segment["files"]]


def open_searcher(parts: Sequence[Part], level: Level) -> Searcher:
    """Segment `n` of the searcher is that of `parts[n]`. Each part must have rows at the level."""
    metas, files = zip(*(part.segment(level) for part in parts), strict=True)
    return open_segments(metas, (path for paths in files for path in paths))


def stored_page(searcher: Searcher, segment: int, row: int) -> IndexedPage:
    return load_page(searcher.doc(DocAddress(segment, row))["stored"][0])
