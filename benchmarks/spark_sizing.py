"""The tables of docs/sizing.md: costs per page, extrapolated to all of EDGAR.

    python -m benchmarks.spark_sizing LAKE ELASTICSEARCH_URL

LAKE is a folder built from EDGAR's own files with an encoder. Sizes are those of the whole lake.
Each stage's function is timed, in CPU time, on a sample of its filings.
"""

import argparse
import math
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

import pyarrow as pa
from elasticsearch import Elasticsearch

from filinglake.garbage import collect_rarely
from filinglake.index.backends import begin_update, drop_unused
from filinglake.index.rows import INDEX_ROWS
from filinglake.lake import Lake
from filinglake.pipeline.engine import Stage, Work
from filinglake.pipeline.indexing import index_rows
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.stages.chunk import chunk_pages, chunk_stage
from filinglake.pipeline.stages.embed import embed_texts
from filinglake.pipeline.stages.parse import parse_stage
from filinglake.pipeline.stages.reading import read_input
from filinglake.pipeline.steps import most_filings
from filinglake.settings.index import IndexSettings
from filinglake.storage.delta import Query
from filinglake.storage.files import LakeFiles
from filinglake.storage.raw import get_raw
from filinglake.storage.schemas import EMBEDDINGS
from spark_jobs.engine import COMMIT_SCALE

# Assumptions, rounded from published counts.
YEARS = 32
NIGHTS_A_YEAR = 250
REPORTS_A_YEAR = {"10-K": 8_000, "10-Q": 19_000, "8-K": 70_000, "20-F": 1_000}
ALL_FILINGS = 20_000_000
PAGES_OF_OTHER_FORMS = 5  # Many are XML, and have none.
SHARD_BYTES = 40e9
CLUSTER_CORES = 256

_EVERY_NTH_FILING = 6
_TEXTS_TIMED = 500
# The page index, the check of the embeddings and the search index each join the vectors.
_VECTOR_SCANS = 3


class Sample:
    """Costs per page of the lake."""

    def __init__(self, lake: Lake) -> None:
        snapshot = lake.snapshot()
        self.plan = Plan(lake.files, snapshot.settings, snapshot.encoder, None, {})
        self.filings = sorted(lake.table("filings").to_pylist(), key=lambda row: row["filing_id"])
        chosen = self.filings[::_EVERY_NTH_FILING]
        self.work = Work([row["filing_id"] for row in chosen], [], 0)
        self.pages = sum(row["pages"] for row in chosen)
        self.all_pages = sum(row["pages"] for row in self.filings)
        self.seconds: dict[str, float] = {}
        self.bytes: dict[str, float] = {}

    def measure_stages(self) -> None:
        plan = self.plan
        assert plan.encoder, "Build the lake with an encoder."
        inputs = self._source(parse_stage(plan)).to_pylist()
        with self._timed("Parsing", self.pages):
            for row in inputs:
                read_input(get_raw(plan.files, row["content_hash"]), row, plan.settings.parsing, "")
        pages = self._source(chunk_stage(plan))
        chunk_pages(plan, pages[:1])  # Loads the tokenizer.
        with self._timed("Chunking", self.pages):
            chunk_pages(plan, pages)
        texts = self._rows(f"""
            SELECT DISTINCT text_hash, encoder_text AS text FROM chunks WHERE text_hash IS NOT NULL
            ORDER BY text_hash LIMIT {_TEXTS_TIMED}""")
        embed_texts(plan.encoder, texts[:1], "cpu")  # Loads the model.
        share = len(texts) / plan.warehouse().handle(EMBEDDINGS).count()
        with self._timed("Embedding", share * self.all_pages):
            embed_texts(plan.encoder, texts, "cpu")
        with self._timed("One scan of the vectors", self.all_pages):
            self._rows("SELECT SUM(vector[1]) AS total FROM embeddings")

    def measure_files(self) -> None:
        def per_page(path: str) -> float:
            files = Path(self.plan.files.uri, path).rglob("*")
            return sum(file.stat().st_size for file in files if file.is_file()) / self.all_pages

        vectors = per_page("tables/embeddings")
        self.bytes |= {"Raw store": per_page("raw"), "Embeddings": vectors}
        self.bytes["Other tables"] = per_page("tables") - vectors

    def measure_elasticsearch(self, url: str, folder: str) -> None:
        assert self.plan.encoder
        files, settings = LakeFiles.at(folder), IndexSettings(backend="elasticsearch", url=url)
        rows = self._rows(index_rows(self.plan, self.work)).cast(INDEX_ROWS)
        update = begin_update(files, settings, None, self.plan.encoder.dimension)
        try:
            with self._timed("Sending to Elasticsearch", self.pages):
                update.loader()(rows)
            indices = f"{update.finish(self.pages)['name']}-*"
            with Elasticsearch(url, request_timeout=300) as client:
                client.indices.flush(index=indices)
                stored = client.indices.stats(index=indices)["_all"]["primaries"]
            self.bytes["Elasticsearch, one copy"] = stored["store"]["size_in_bytes"] / self.pages
            vectors = stored["dense_vector"]["value_count"] / self.pages
            self.bytes["Its int8 vectors, to keep in memory"] = (
                vectors * self.plan.encoder.dimension
            )
        finally:
            drop_unused(files, settings, [])

    def pages_by_form(self) -> dict[str, float]:
        pages = defaultdict(list)
        for row in self.filings:
            pages[row["form"]].append(row["pages"])
        return {form: mean(pages[form]) for form in REPORTS_A_YEAR}

    def _source(self, stage: Stage) -> pa.RecordBatch:
        return self._rows(stage.source(self.work))

    def _rows(self, sql: str) -> pa.RecordBatch:
        return pa.concat_batches(list(self.plan.warehouse().stream(Query(sql))))

    @contextmanager
    def _timed(self, name: str, pages: float) -> Iterator[None]:
        started = time.process_time()
        yield
        self.seconds[name] = (time.process_time() - started) / pages


def report(sample: Sample) -> None:
    by_form = sample.pages_by_form()
    print(f"Timed on {sample.pages:,} of {sample.all_pages:,} pages. Pages a filing: {by_form}\n")
    reports = YEARS * sum(REPORTS_A_YEAR.values())
    pages = YEARS * sum(count * by_form[form] for form, count in REPORTS_A_YEAR.items())
    everything = pages + (ALL_FILINGS - reports) * PAGES_OF_OTHER_FORMS
    scopes = [(reports, pages), (ALL_FILINGS, everything)]

    def row(name: str, measured: str, *values: float) -> None:
        rounded = (f"{float(f'{value:.2g}'):,.10g}" for value in values)
        print(f"| {' | '.join([name, measured, *rounded])} |")

    print("| | For each page | Reports | Every form |\n|---|--:|--:|--:|")
    row("Filings, millions", "", *(filings / 1e6 for filings, _ in scopes))
    row("Pages, millions", "", *(pages / 1e6 for _, pages in scopes))
    for name, seconds in sample.seconds.items():
        row(
            f"{name}, core-hours",
            f"{seconds * 1e3:.2g} ms",
            *(seconds * p / 3600 for _, p in scopes),
        )
    scan = _VECTOR_SCANS * sample.seconds["One scan of the vectors"] / 3600
    work = sum(sample.seconds.values()) / 3600 - scan / _VECTOR_SCANS
    at_a_time = most_filings(CLUSTER_CORES * COMMIT_SCALE)
    # The table grows as the backfill goes, so on average half of it is read.
    scans = [filings / at_a_time * scan * pages / 2 for filings, pages in scopes]
    row("All scans of a backfill, core-hours", "", *scans)
    row(
        "Backfill, core-hours", "", *(s + work * p for s, (_, p) in zip(scans, scopes, strict=True))
    )
    nights = YEARS * NIGHTS_A_YEAR
    row("A night, pages", "", *(pages / nights for _, pages in scopes))
    row("A night, core-hours", "", *((work / nights + scan) * pages for _, pages in scopes))
    for name, size in sample.bytes.items():
        row(f"{name}, TB", f"{size / 1e3:.1f} kB", *(size * pages / 1e12 for _, pages in scopes))
    indexed = sample.bytes["Elasticsearch, one copy"]
    row("`index.shards`", "", *(math.ceil(indexed * pages / SHARD_BYTES) for _, pages in scopes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("url")
    arguments = parser.parse_args()
    collect_rarely()
    sample = Sample(Lake.open(arguments.lake))
    sample.measure_stages()
    sample.measure_files()
    with tempfile.TemporaryDirectory() as folder:
        sample.measure_elasticsearch(arguments.url, folder)
    report(sample)


if __name__ == "__main__":
    main()
