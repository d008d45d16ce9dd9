"""Retrieval quality on Elasticsearch beside the embedded index.

    python -m benchmarks.search_index_recall LAKE ELASTICSEARCH_URL [--strategy S]...

LAKE holds FinanceBench's filings and has the embedded index. A copy of it is loaded into
Elasticsearch, whose indices are deleted afterwards.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.corpus import data_folder
from filinglake.evaluation.conditions import Condition
from filinglake.evaluation.running import evaluate
from filinglake.evaluation.suites.loading import load_path
from filinglake.index.backends import drop_unused
from filinglake.lake import Lake
from filinglake.pipeline.build import open_build
from filinglake.pipeline.indexing import stage_index
from filinglake.pipeline.local import LocalEngine
from filinglake.settings.root import Choices

METRIC = "page_recall_at_5"


def load_elasticsearch(folder: Path, url: str) -> None:
    """Publishes the same tables with another index, even if a newer parser would redo them."""
    choices = Choices.gather(overrides={"index.backend": "elasticsearch", "index.url": url})
    with open_build(folder, choices, lambda plan: LocalEngine(plan.warehouse())) as build:
        assert build.plan.base
        build.checked = dict(build.plan.base.tables)
        build.record("search_index", stage_index(build.plan, build.engine, build.progress))
        build.publish()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path)
    parser.add_argument("url")
    parser.add_argument("--strategy", action="append")
    arguments = parser.parse_args()
    questions = load_path(data_folder() / "financebench")
    with tempfile.TemporaryDirectory() as temporary:
        folder = shutil.copytree(arguments.lake, Path(temporary) / "lake")
        embedded = Lake.open(folder).release.number
        load_elasticsearch(folder, arguments.url)
        lake = Lake.open(folder)
        try:
            for strategy in arguments.strategy or [lake.settings.retrieval.strategy]:
                both = [Condition(strategy=strategy, release=each) for each in (embedded, None)]
                ours, theirs = (each.scores[METRIC] for each in evaluate(lake, questions, both))
                print(
                    f"{strategy}: PageRec@5 {ours.mean():.3f} embedded, {theirs.mean():.3f} on "
                    f"Elasticsearch; {(ours != theirs).sum()} of {len(ours)} questions differ",
                    flush=True,
                )
        finally:
            drop_unused(lake.files, lake.settings.index, [])


if __name__ == "__main__":
    main()
