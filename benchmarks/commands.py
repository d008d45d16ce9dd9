"""The time of every command, of the Python API and of HTTP, on a small and a large lake.

It works on copies. A lake that `filinglake demo` made is asked the demo's questions, and any other
FinanceBench's, so it must hold some of that benchmark's filings.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.corpus import data_folder, pdf_filings
from benchmarks.serving import COMMAND, running
from filinglake import Lake
from filinglake.evaluation.questions import WARM_UP
from filinglake.evaluation.suites.financebench import load_financebench

Row = tuple[str, float]
"""What was timed, and its seconds."""

_QUESTIONS = 10
_QUICK_RUNS = 3
_GENERATED = 64


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def median(work: Callable[..., object], arguments: Iterable[object]) -> float:
    return statistics.median(seconds(work, argument) for argument in arguments)


def filinglake(*arguments: object) -> None:
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stderr}")


def on_a_lake(lake: Path, file: Path) -> Iterator[Row]:
    labelled = lake / "demo" if (lake / "demo").exists() else data_folder() / "financebench"
    texts = [question.text for question in load_financebench(labelled).questions]
    questions = texts[:: len(texts) // _QUESTIONS][:_QUESTIONS]
    yield "`parse`", median(partial(filinglake, "parse", "--json"), [file] * _QUICK_RUNS)
    yield from python_api(lake, questions)  # First, so that no command waits for an export.
    yield from http_api(lake, questions)
    yield from reading(lake, questions)
    yield "`eval`", seconds(filinglake, "eval", "financebench", labelled, f"--lake={lake}")
    yield from writing(lake)


def python_api(path: Path, questions: list[str]) -> Iterator[Row]:
    Lake.open(path).ask(WARM_UP)
    yield "`Lake.open`", median(Lake.open, [path] * _QUICK_RUNS)
    for name in ("search", "ask"):
        # Opened anew, so that neither finds the pages that the other has read.
        yield f"`Lake.{name}`", median(getattr(Lake.open(path), name), questions)
    yield '`Lake.table("pages")`', median(Lake.open(path).table, ["pages"] * _QUICK_RUNS)


def http_api(lake: Path, questions: list[str]) -> Iterator[Row]:
    hits = [Lake.open(lake).search(text, 1, strategy="bm25").hits[0] for text in questions]
    pages = {f"pages/{hit.filing_id}/{hit.sequence}/{hit.page}" for hit in hits}
    started = time.perf_counter()
    with (
        running("serve", lake) as printed,
        httpx.Client(base_url=f"{printed['url']}/api/", timeout=60, trust_env=False) as client,
    ):

        def get(path: str, question: str | None = None) -> None:
            client.get(path, params=question and {"q": question}).raise_for_status()

        get("health")
        yield "`serve`, until it answers", time.perf_counter() - started
        for name in ("search", "ask"):
            yield f"`GET /api/{name}`", median(partial(get, name), questions)
        yield "`GET /api/pages/…`", median(get, sorted(pages))


def reading(lake: Path, questions: list[str]) -> Iterator[Row]:
    here, queries = f"--lake={lake}", lake.with_suffix(".jsonl")
    lines = (json.dumps({"_id": str(n), "text": text}) for n, text in enumerate(questions))
    queries.write_text("\n".join(lines))
    for name in ("search", "ask"):
        yield f"`{name}`", median(partial(filinglake, name, here), questions[:_QUICK_RUNS])
        batch = seconds(filinglake, name, here, "--queries", queries)
        yield f"`{name} --queries`, {_QUESTIONS} questions", batch
    yield "`status`", seconds(filinglake, "status", here)
    yield "`build --dry-run`", seconds(filinglake, "build", "--dry-run", here)


def writing(lake: Path) -> Iterator[Row]:
    filing = min(Lake.open(lake).table("filings", ["filing_id"])["filing_id"].to_pylist())
    for label, *arguments in (
        ("`remove`", "remove", filing),
        ("`rollback`", "rollback"),
        (
            "`build --candidate`, nothing to embed",
            "build",
            "--candidate=next",
            "--set=retrieval.max_k=99",
        ),
        ("`promote`", "promote", "next"),
        (f"`train --generated {_GENERATED}`", "train", f"--generated={_GENERATED}"),
    ):
        yield label, seconds(filinglake, *arguments, f"--lake={lake}")


def whatever_the_lake(lake: Path) -> Iterator[Row]:
    yield "`--help`", median(filinglake, ["--help"] * _QUICK_RUNS)
    yield "`demo`", seconds(filinglake, "demo", f"--lake={lake}")
    started = time.perf_counter()
    with running("ui", lake, "--mlflow-port=0") as printed:
        for address in (f"{printed['dagster']}/server_info", f"{printed['mlflow']}/health"):
            httpx.get(address, timeout=120, trust_env=False).raise_for_status()
        yield "`ui`, until both answer", time.perf_counter() - started


def _shown(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.1f} s"


def _noted(rows: Iterable[Row]) -> dict[str, str]:
    shown = {}
    for name, value in rows:
        shown[name] = _shown(value)
        print(f"{name}: {shown[name]}", file=sys.stderr)
    return shown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakes", nargs=2, type=Path, metavar="LAKE", help="the small, the large")
    lakes = parser.parse_args().lakes
    smallest, *_, largest = sorted(pdf_filings(), key=lambda path: path.stat().st_size)

    with TemporaryDirectory() as folder:
        small, large = (
            _noted(on_a_lake(shutil.copytree(lake, Path(folder, file.stem)), file))
            for lake, file in zip(lakes, (smallest, largest), strict=True)
        )
        general = _noted(whatever_the_lake(Path(folder, "demo")))
    pages = (f"{Lake.open(lake).release.counts['pages']:,} pages" for lake in lakes)
    print(f"| | {' | '.join(pages)} |\n|---|--:|--:|")
    for name, shown in general.items():
        print(f"| {name} | {shown} | |")
    for name in small:
        print(f"| {name} | {small[name]} | {large[name]} |")
    print(f"\n`parse` read {smallest.name} and {largest.name}.")


if __name__ == "__main__":
    main()
