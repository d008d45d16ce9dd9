"""Routed questions over a million pages: a lake's own, and copies under invented company names.

    python -m benchmarks.million_pages LAKE FOLDER

LAKE holds the FinanceBench PDFs, with an encoder. The index is made in FOLDER, unless it is there.
"""

import argparse
import json
import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.corpus import data_folder
from benchmarks.search_index import Source
from filinglake import Lake
from filinglake.evaluation.gold import Gold, resolve
from filinglake.evaluation.suites.financebench import load_financebench
from filinglake.index.backends import begin_update, open_index
from filinglake.index.interface import IndexState
from filinglake.retrieval.searcher import Searcher
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles


def invented_name(seed: str) -> str:
    chance = random.Random(seed)
    syllables = (chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4))
    return f"{''.join(syllables).title()} {chance.choice(['Inc.', 'Corp.', 'Holdings'])}"


def renamed(source: Source) -> Iterator[pa.RecordBatch]:
    """The first copy gets its own ids and names back."""
    for number, batch in enumerate(source.copies()):
        copy, position = divmod(number, len(source.filings))
        filing = source.filings[position][0].page.filing
        values: dict[str, object] = {"filing_id": filing.filing_id, "company": filing.company}
        if copy:
            name = invented_name(f"{filing.company} {copy}")
            values = {"company": name, "cik": None, "tickers": [], "former_names": []}
        for column, value in values.items():
            at = batch.schema.get_field_index(column)
            repeated = pa.repeat(pa.scalar(value, batch.schema.field(at).type), len(batch))
            batch = batch.set_column(at, column, repeated)
        yield batch


def load(lake: str, files: LakeFiles, pages: int) -> IndexState:
    source, started, loaded = Source.read(lake), time.process_time(), 0
    update = begin_update(files, IndexSettings(), None, source.dimension)
    for batch in renamed(source):
        update.loader()(batch)
        loaded += len(batch)
        if loaded >= pages:
            break
    state = update.finish(loaded)
    print(f"loaded {loaded:,} pages in {time.process_time() - started:,.0f} CPU-seconds")
    return state


def report(searcher: Searcher, labels: list[Gold]) -> None:
    for _ in range(2):  # The first round loads the models and maps the files.
        results = [searcher.search(gold.question.text) for gold in labels]
    recalls = []
    for gold, found in zip(labels, results, strict=True):
        hits = {(hit.filing_id, hit.sequence, hit.page) for hit in found.hits}
        recalls.append(statistics.mean(bool(target.pages & hits) for target in gold.targets))
    median, slow = np.percentile([found.ms for found in results], [50, 95])
    print(
        f"  {len(searcher.tools.index.companies()):,} companies: PageRec@5"
        f" {statistics.mean(recalls):.3f}, median {median:.0f} ms, p95 {slow:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=1_000_000)
    arguments = parser.parse_args()
    files = LakeFiles.at(arguments.folder)
    if not files.exists("state.json"):
        files.write("state.json", json.dumps(load(arguments.lake, files, arguments.pages)).encode())
    state = json.loads(files.read("state.json"))

    lake = Lake.open(arguments.lake)
    snapshot = lake.snapshot()
    labels = resolve(lake, load_financebench(data_folder() / "financebench")).gold
    for each in (snapshot.release.index, state):
        print(
            f"{each['pages']:,} pages, {sum(part['bytes'] for part in each['parts']) / 1e9:.1f} GB"
        )
        index = open_index(files if each is state else lake.files, IndexSettings(), each)
        report(Searcher(index, snapshot.settings, snapshot.encoder), labels)


if __name__ == "__main__":
    main()
