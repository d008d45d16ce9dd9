"""How building, adding a filing and searching grow from a tenth of the PDFs to all of them."""

import argparse
import json
import shutil
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import data_folder, inline_xbrl_filings, pdf_filings
from benchmarks.indexing import pdf_pages, sample
from benchmarks.timing import filinglake
from filinglake import Lake
from filinglake.evaluation.suites.financebench import load_financebench

_COLD_RUNS = 3


def distinct_text(lake: Path) -> int:
    texts = Lake.open(lake).table("chunks", ["text"])["text"].unique().to_pylist()
    return sum(map(len, texts))


def measure(lake: Path, paths: list[Path], queries: Path, scratch: Path) -> dict[str, float]:
    first = filinglake("build", *paths, "--lake", lake)
    again = filinglake("build", *paths, "--lake", lake)
    assert again.lines[0]["parsed"] == again.lines[0]["embedded"] == 0
    searches = filinglake("search", "--queries", queries, "--lake", lake)
    question = "What was Boeing's effective tax rate in FY2022?"
    cold = [filinglake("search", question, "--lake", lake).seconds for _ in range(_COLD_RUNS)]

    copy = shutil.copytree(lake, scratch / f"{lake.name}-plus-one")
    (added,) = filinglake("build", inline_xbrl_filings("held-aside")[0], "--lake", copy).lines
    return {
        "pages": first.lines[0]["parsed_pages"],
        "distinct text, MB": distinct_text(lake) / 1e6,
        "first build, s": first.seconds,
        "its peak memory, MB": first.peak_mb,
        "build with nothing new, s": again.seconds,
        "add one filing, s": added["seconds"],
        "median search, ms": statistics.median(line["ms"] for line in searches.lines),
        "cold search, s": statistics.median(cold),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the lakes")
    keep = parser.parse_args().keep
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        queries = scratch / "queries.jsonl"
        questions = load_financebench(data_folder() / "financebench").questions
        queries.write_text(
            "".join(json.dumps({"_id": q.id, "text": q.text}) + "\n" for q in questions)
        )
        everything = pdf_filings()
        tenth = sample(pdf_filings(), pdf_pages, sum(map(pdf_pages, everything)) // 11)
        small = measure((keep or scratch) / "tenth", tenth, queries, scratch)
        large = measure((keep or scratch) / "all", everything, queries, scratch)
    print(f"{'':28}{'a tenth':>10}{'all':>10}{'ratio':>8}")
    for name, value in small.items():
        print(f"{name:28}{value:10,.1f}{large[name]:10,.1f}{large[name] / value:8.2f}")


if __name__ == "__main__":
    main()
