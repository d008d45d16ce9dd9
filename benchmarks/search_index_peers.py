"""The embedded index beside LanceDB and a USearch graph, on the chunks of one lake.

    python -m benchmarks.search_index_peers LAKE

Recall is the share of the nearest 100 chunks, by exact cosine, that an unfiltered query finds.
"""

import argparse
import itertools
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from unittest.mock import patch

import lancedb
import numpy as np
import pyarrow as pa
from usearch.index import Index

from benchmarks.search_index import ROUTED_FILINGS, K, Source, report, report_import, run
from filinglake.index.embedded import vectors
from filinglake.index.entries import query_vector
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles


def chunk_table(source: Source) -> pa.Table:
    entries = list(itertools.chain.from_iterable(source.filings))
    matrix = np.concatenate([entry.chunk_vectors for entry in entries]).astype(np.float32)
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1)
    chunks = [
        (entry.page.key.filing_id, chunk.text) for entry in entries for chunk in entry.page.chunks
    ]
    filings, texts = zip(*chunks, strict=True)
    column = pa.FixedSizeListArray.from_arrays(matrix.ravel(), source.dimension)
    return pa.table(
        {"row": range(len(texts)), "filing_id": filings, "text": texts, "vector": column}
    )


def report_recall(
    name: str, source: Source, matrix: Any, search: Callable[[Any], Iterable[int]]
) -> None:
    recalls = []
    for _, vector in source.questions:
        cosines = matrix @ vector
        # Equal texts have equal vectors, and any of them will do.
        floor = np.partition(cosines, -K)[-K] - 1e-6
        recalls.append(min(np.count_nonzero(cosines[list(search(vector))] >= floor) / K, 1))
    print(f"{'recall, ' + name:40}{np.mean(recalls):10.3f}")


def time_lancedb(source: Source, chunks: pa.Table, matrix: Any, folder: str) -> None:
    def build() -> None:
        table = lancedb.connect(folder).create_table("chunks", chunks)
        table.create_fts_index("text")
        table.create_scalar_index("filing_id")
        table.create_index(metric="cosine", index_type="IVF_SQ")

    def search(target: Any, where: str | None) -> pa.Table:
        score = "_score" if isinstance(target, str) else "_distance"
        query = table.search(target).select(["row", score]).limit(K)
        return (query.where(where, prefilter=True) if where else query).to_arrow()

    report_import("lancedb")
    report("build", [build])
    report("open", [lambda: lancedb.connect(folder).open_table("chunks")])
    table = lancedb.connect(folder).open_table("chunks")
    ids = chunks["filing_id"].unique().to_pylist()
    draw = np.random.default_rng(0)
    routes = [
        f"filing_id IN {tuple(draw.choice(ids, ROUTED_FILINGS).tolist())}" for _ in source.questions
    ]
    for scope in ("routed", "unfiltered"):
        for name in ("keyword", "vector"):
            calls = [
                partial(
                    search,
                    " ".join(words) if name == "keyword" else vector,
                    route if scope == "routed" else None,
                )
                for (words, vector), route in zip(source.questions, routes, strict=True)
            ]
            for call in calls:
                call()
            report(f"{scope} {name}, chunks", calls)
    report_recall("IVF_SQ", source, matrix, lambda vector: search(vector, None)["row"].to_pylist())
    first = chunks.slice(0, sum(len(entry.page.chunks) for entry in source.filings[0]))
    report("remove a filing", [lambda: table.delete(f"filing_id = '{ids[0]}'")])
    report("add it and index it", [lambda: (table.add(first), table.optimize())])


def time_graph(source: Source, matrix: Any) -> None:
    graph = Index(ndim=source.dimension, metric="cos", dtype="i8")
    report_import("usearch.index")
    report("build", [lambda: graph.add(np.arange(len(matrix)), matrix, threads=1)])
    report("unfiltered vector, chunks", [partial(graph.search, v, K) for _, v in source.questions])
    report_recall("HNSW", source, matrix, lambda vector: graph.search(vector, K).keys)


def report_shortlists(source: Source, matrix: Any) -> None:
    """A shortlist that is a small share of these chunks stands in for a larger lake."""
    codes = np.concatenate([entry.chunk_vectors for entries in source.filings for entry in entries])
    held = vectors.Vectors(codes, vectors.signs(codes), codes.any(axis=1))

    def search(vector: Any) -> list[int]:
        found = vectors.nearest(query_vector(vector, source.dimension), [(held, None)], K)
        return [row for _, row, _ in found]

    report_recall("exact scan", source, matrix, search)
    for size in (4096, 1024, 400):
        with patch.multiple(vectors, EXACT_UP_TO=0, _SHORTLIST=size, _SHORTLIST_PER_RESULT=1):
            report_recall(f"shortlist of {size}", source, matrix, search)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    source = Source.read(parser.parse_args().lake)
    chunks = chunk_table(source)
    matrix = chunks["vector"].combine_chunks().values.to_numpy().reshape(-1, source.dimension)
    with tempfile.TemporaryDirectory() as folder:
        print(f"{len(chunks):,} chunks\n\nEmbedded index, which holds the pages as well")
        report_import("filinglake.index.embedded.backend")
        run(source, sum(map(len, source.filings)), LakeFiles.at(folder), IndexSettings())
        report_shortlists(source, matrix)
        print("\nLanceDB")
        time_lancedb(source, chunks, matrix, f"{folder}/lancedb")
        print("\nUSearch graph")
        time_graph(source, matrix)


if __name__ == "__main__":
    main()
