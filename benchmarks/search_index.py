"""Times the search index on copies of a lake's pages.

    python -m benchmarks.search_index LAKE --pages 100000 [--elasticsearch URL]

LAKE is a folder built with an encoder. Each copy gets other filing ids and company names, and its
vectors are rotated so that they differ. Its text is the same.
"""

import argparse
import itertools
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from benchmarks.corpus import data_folder
from filinglake.index.backends import begin_update, drop_unused, open_index
from filinglake.index.embedded.part import Part
from filinglake.index.embedded.store import PartStore
from filinglake.index.entries import Entry
from filinglake.index.interface import Filter, IndexState, SearchIndex
from filinglake.index.rows import INDEX_ROWS
from filinglake.index.terms import terms
from filinglake.lake import Lake
from filinglake.models.encoder import load_encoder
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles

K = 100
ROUTED_FILINGS = 3


@dataclass
class Source:
    filings: list[list[Entry]]
    questions: list[tuple[dict[str, float], NDArray[np.float32]]]
    dimension: int

    @classmethod
    def read(cls, location: str) -> "Source":
        snapshot = Lake.open(location).snapshot()
        if not snapshot.encoder:
            sys.exit("Build the lake with an encoder.")
        store = PartStore(snapshot.files, snapshot.settings.index)
        parts = [Part(store, part["name"]) for part in snapshot.release.index["parts"]]
        filings: dict[str, list[Entry]] = {}
        for entry in itertools.chain.from_iterable(part.entries(set()) for part in parts):
            filings.setdefault(entry.page.key.filing_id, []).append(entry)
        labelled = data_folder() / "financebench" / "data" / "financebench_open_source.jsonl"
        texts = [json.loads(line)["question"] for line in labelled.read_text().splitlines()]
        encode = load_encoder(snapshot.encoder).encode_query
        questions = [(dict.fromkeys(terms(text), 1.0), encode(text)) for text in texts]
        return cls(list(filings.values()), questions, snapshot.encoder.dimension)

    def copies(self) -> Iterator[pa.RecordBatch]:
        """One filing at a time, without end."""
        batches = [_batch(entries) for entries in self.filings]
        for copy in itertools.count():
            yield from (_copy(batch, copy, self.dimension) for batch in batches)


def _batch(entries: list[Entry]) -> pa.RecordBatch:
    rows = []
    for page, vector, chunk_vectors in entries:
        row = asdict(page) | asdict(page.filing) | page.key._asdict()
        for part, values in zip([row, *row["chunks"]], [vector, *chunk_vectors], strict=True):
            part["vector"] = values.astype(np.float32) if values.any() else None
        rows.append(row)
    return pa.RecordBatch.from_pylist(rows, INDEX_ROWS)


def _copy(batch: pa.RecordBatch, copy: int, dimension: int) -> pa.RecordBatch:
    def rotated(column: pa.ListArray) -> pa.ListArray:
        values = np.roll(column.values.to_numpy().reshape(-1, dimension), copy, axis=1)
        return pa.ListArray.from_arrays(column.offsets, values.ravel(), mask=column.is_null())

    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
    for name in ("filing_id", "company"):
        columns[name] = pa.repeat(f"{batch[name][0]} {copy}", len(batch))
    *described, vectors = batch["chunks"].values.flatten()
    layout = batch["chunks"].type.value_type
    chunks = pa.StructArray.from_arrays([*described, rotated(vectors)], fields=list(layout))
    columns["chunks"] = pa.ListArray.from_arrays(batch["chunks"].offsets, chunks)
    columns["vector"] = rotated(batch["vector"])
    return pa.RecordBatch.from_pydict(columns, INDEX_ROWS)


def report(name: str, calls: Iterable[Callable[[], Any]], clock: Any = time.process_time) -> None:
    times = []
    for call in calls:
        started = clock()
        call()
        times.append(1000 * (clock() - started))
    slow = f", p95 {np.percentile(times, 95):.1f}" if len(times) > 1 else ""
    print(f"{name:40}{statistics.median(times):10.1f} ms{slow}", flush=True)


def report_import(module: str) -> None:
    """In a new process, after what `search` imports anyway."""
    script = (
        "import time, filinglake.settings.index, filinglake.storage.files, numpy\n"
        f"started = time.thread_time()\nimport {module}\nprint(time.thread_time() - started)"
    )
    seconds = float(subprocess.check_output([sys.executable, "-c", script]))
    print(f"{'import':40}{1000 * seconds:10.1f} ms")


def time_queries(index: SearchIndex, source: Source, clock: Any) -> None:
    ids = [filing.filing_id for filing in index.filings(Filter())]
    draw = np.random.default_rng(0)
    routes = [Filter(draw.choice(ids, ROUTED_FILINGS).tolist()) for _ in source.questions]
    asked = list(zip(source.questions, routes, strict=True))
    for scope, level in itertools.product(("routed", "unfiltered"), ("page", "chunk")):
        cases = [(*pair, route if scope == "routed" else Filter()) for pair, route in asked]
        for name, search, at in (("keyword", index.keyword, 0), ("vector", index.vector, 1)):
            calls = [partial(search, level, case[at], case[2], K) for case in cases]  # type: ignore[arg-type]
            for call in calls:
                call()
            report(f"{scope} {name}, {level}s", calls, clock)
    best = [index.vector("page", vector, route, K) for (_, vector), route in asked]
    keys = [[match.key for match in matches] for matches in best]
    report(f"read {K} pages", (partial(index.pages, each) for each in keys), clock)
    within = (
        partial(index.keyword, "chunk", words, Filter(pages=each), K)
        for (words, _), each in zip(source.questions, keys, strict=True)
    )
    report(f"keyword, chunks of {K} pages", within, clock)
    report("companies", [index.companies], clock)


def run(source: Source, pages: int, files: LakeFiles, settings: IndexSettings) -> None:
    # A server's work shows only on the wall clock.
    clock = time.process_time if settings.backend == "embedded" else time.perf_counter
    copies = source.copies()
    first = next(copies)
    memory, started = _peak_megabytes(), clock()
    update = begin_update(files, settings, None, source.dimension)
    loaded = 0
    for batch in itertools.chain([first], copies):
        update.loader()(batch)
        loaded += len(batch)
        if loaded >= pages:
            break
    state = update.finish(loaded)
    print(
        f"{loaded:,} pages at {loaded / (clock() - started):,.0f} a second; "
        f"peak memory rose by {_peak_megabytes() - memory} MB"
    )
    if parts := state.get("parts"):
        print(
            f"{len(parts)} parts, {sum(part['bytes'] for part in parts) / loaded:,.0f} bytes a page"
        )

    def add() -> IndexState:
        update = begin_update(files, settings, state, source.dimension)
        update.remove(["new"])
        update.loader()(first.set_column(0, "filing_id", pa.repeat("new", len(first))))
        return update.finish(loaded + len(first))

    def remove() -> IndexState:
        update = begin_update(files, settings, state, source.dimension)
        update.remove([first["filing_id"][0].as_py()])
        return update.finish(loaded - len(first))

    report("open", [partial(open_index, files, settings, state)], clock)
    time_queries(open_index(files, settings, state), source, clock)
    report(f"add a filing of {len(first)} pages", [add], clock)
    report("remove it", [remove], clock)


def _peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--elasticsearch", metavar="URL")
    arguments = parser.parse_args()
    backend = "elasticsearch" if arguments.elasticsearch else "embedded"
    settings = IndexSettings.model_validate({"backend": backend, "url": arguments.elasticsearch})
    source = Source.read(arguments.lake)
    report_import(f"filinglake.index.{'elastic' if settings.url else 'embedded'}.backend")
    with tempfile.TemporaryDirectory() as folder:
        files = LakeFiles.at(Path(folder))
        try:
            run(source, arguments.pages, files, settings)
        finally:
            drop_unused(files, settings, [])


if __name__ == "__main__":
    main()
