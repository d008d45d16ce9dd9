"""The Spark engine beside the local one, and its driver's memory.

    python -m benchmarks.spark throughput PATH... [--profile NAME]
    python -m benchmarks.spark memory ELASTICSEARCH_URL [--filings 30]

`throughput` builds the files with each engine on all cores. The process first builds the demo's
filings with that engine, which is the start-up: imports, the JVM and its classes.

`memory` builds some filings, and then ten times as many, on a standalone cluster, with every query
on Spark. Each build is one batch.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.corpus import edgar_filings, read_text
from benchmarks.spark_cluster import standalone_cluster
from filinglake.index.backends import drop_unused
from filinglake.lake import Lake
from filinglake.settings.root import Choices
from filinglake_app.demo_filings import write_demo_filings

_SAMPLE_SECONDS = 0.5
_DISTINCT_FILINGS = 10


@dataclass
class Usage:
    """Of a process and its descendants. It is sampled, since Spark waits for none of its own."""

    cpu: dict[int, float] = field(default_factory=dict)
    peak_bytes: dict[str, int] = field(default_factory=dict)

    def sample(self, root: psutil.Process) -> None:
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                self.cpu[process.pid] = sum(process.cpu_times()[:2])
                name = "Java" if process.name() == "java" else "Python"
                held = process.memory_info().rss
                self.peak_bytes[name] = max(self.peak_bytes.get(name, 0), held)


@contextmanager
def watched(root: psutil.Process) -> Iterator[Usage]:
    usage, done = Usage(), threading.Event()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.wait(_SAMPLE_SECONDS):
                usage.sample(root)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield usage
    finally:
        done.set()
        watcher.join()


def throughput(paths: Sequence[Path], profile: str, folder: Path) -> None:
    from filinglake_app.building import build_lake

    write_demo_filings(folder / "demo")
    measured = {}
    with watched(psutil.Process()) as usage:

        def clocks() -> tuple[float, float]:
            usage.sample(psutil.Process())
            return time.perf_counter(), sum(usage.cpu.values())

        for engine in ("local", "spark"):
            choices = Choices.gather(profile=profile, overrides={"build.engine": engine})
            first = clocks()
            build_lake(folder / f"{engine}-start", choices, [folder / "demo" / "filings"])
            before = clocks()
            build = build_lake(folder / engine, choices, paths)
            wall, cpu = measured[engine] = [b - a for a, b in zip(before, clocks(), strict=True)]
            pages = build.totals["parse"].written["pages"]
            steps = ", ".join(f"{name} {each.seconds:.0f}" for name, each in build.totals.items())
            print(
                f"{engine}: start-up {before[0] - first[0]:.0f} s, {before[1] - first[1]:.0f} CPU-s"
                f"; {pages:,} pages in {wall:.0f} s ({steps}), {cpu:.0f} CPU-s",
                flush=True,
            )
    by_wall, by_cpu = (a / b for a, b in zip(measured["local"], measured["spark"], strict=True))
    print(f"Spark's throughput is {by_wall:.2f} of the local engine's; by CPU time, {by_cpu:.2f}")


def memory(url: str, filings: int, folder: Path) -> None:
    pages = [path for path in edgar_filings() if "_10-Q_" in path.name and ".htm" in path.suffixes]
    smallest = sorted(pages, key=lambda path: path.stat().st_size)[:_DISTINCT_FILINGS]
    texts = list(map(read_text, smallest))
    environment = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"}
    with standalone_cluster(folder, environment, workers=1, cores=2) as cluster:
        for count in (filings, 10 * filings):
            given, lake = folder / f"filings-{count}", folder / f"lake-{count}"
            given.mkdir()
            for number, text in zip(range(count), cycle(texts)):
                (given / f"{number}.htm").write_text(f"{text}<!-- copy {number} -->")
            settings = [
                f"spark.master={cluster.master}",
                "spark.driver_query_mb=0",
                "index.backend=elasticsearch",
                f"index.url={url}",
            ]
            command = [sys.executable, "-m", "filinglake_app", "build", given, "--lake", lake]
            command += ["--engine=spark", "--profile=lexical", "--json"]
            command += [f"--set={setting}" for setting in settings]
            driver = psutil.Popen(command, env=environment, stdout=subprocess.PIPE)
            with watched(driver) as usage:
                counts = json.loads(driver.communicate()[0])["counts"]
            peaks = ", ".join(f"{name} {n / 2**20:,.0f} MB" for name, n in usage.peak_bytes.items())
            print(f"{counts['filings']} filings, {counts['pages']:,} pages: {peaks}", flush=True)
            built = Lake.open(lake)
            drop_unused(built.files, built.settings.index, [])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    measures = parser.add_subparsers(dest="measure", required=True)
    speed = measures.add_parser("throughput")
    speed.add_argument("paths", nargs="+", type=Path)
    speed.add_argument("--profile", default="default")
    size = measures.add_parser("memory")
    size.add_argument("url")
    size.add_argument("--filings", type=int, default=30)
    arguments = parser.parse_args()
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        if arguments.measure == "throughput":
            throughput(arguments.paths, arguments.profile, Path(folder))
        else:
            memory(arguments.url, arguments.filings, Path(folder))


if __name__ == "__main__":
    main()
