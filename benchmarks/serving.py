"""Throughput and latency of `filinglake serve` under 16 clients, at rest and during a publish.

It works on a copy of the lake, and publishes by adding the demo's filings.
"""

import argparse
import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np

from filinglake.evaluation.suites.loading import load_path
from filinglake_app.demo_filings import write_demo_filings

CLIENTS = 16
# Of every ten requests, one asks for an answer, one for a page, and the rest search.
TURNS = ("search",) * 4 + ("ask",) + ("search",) * 4 + ("page",)
COMMAND = [sys.executable, "-m", "filinglake_app"]
_AFTERMATH_SECONDS = 3


@dataclass(frozen=True)
class Reply:
    kind: str
    seconds: float
    release: int | None
    failure: str | None


@contextmanager
def running(name: str, lake: Path, *options: str) -> Iterator[dict[str, str]]:
    """Starts `serve` or `ui` on a free loopback port, and gives the addresses that it prints."""
    command = [*COMMAND, name, "--lake", str(lake), "--port=0", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield json.loads(server.stdout.readline())
        finally:
            server.terminate()


@contextmanager
def serving(lake: Path, *options: str) -> Iterator[str]:
    with running("serve", lake, *options) as printed:
        yield printed["url"]


@contextmanager
def clients(url: str, questions: Sequence[str], pause: float = 0) -> Iterator[list[Reply]]:
    """Keeps the clients busy, each with one request at a time. The list grows meanwhile."""
    replies: list[Reply] = []
    stop, asked = threading.Event(), count()

    def run(client: httpx.Client, number: int) -> None:
        page = None
        for turn in count(number):
            kind = TURNS[turn % len(TURNS)] if page else "search"
            question = {"q": questions[next(asked) % len(questions)]}
            started, body, failure = time.perf_counter(), {}, None
            try:
                reply = client.get(page) if kind == "page" else client.get(kind, params=question)
                body = reply.raise_for_status().json()
            except httpx.HTTPError as error:
                failure = repr(error)
            replies.append(Reply(kind, time.perf_counter() - started, body.get("release"), failure))
            if hits := body.get("hits"):
                page = "pages/{filing_id}/{sequence}/{page}".format(**hits[0])
            if stop.wait(pause):
                return

    client = httpx.Client(base_url=f"{url}/api/", timeout=120, trust_env=False)
    with client, ThreadPoolExecutor(CLIENTS) as pool:
        running = [pool.submit(run, client, number) for number in range(CLIENTS)]
        try:
            yield replies
        finally:
            stop.set()
        for each in running:
            each.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path)
    parser.add_argument("questions", type=Path, help="a FinanceBench folder, or a question file")
    parser.add_argument("--seconds", type=float, default=20, help="at rest (default: 20)")
    arguments = parser.parse_args()
    questions = [question.text for question in load_path(arguments.questions).questions]

    with TemporaryDirectory() as folder:
        lake = shutil.copytree(arguments.lake, Path(folder, "lake"))
        write_demo_filings(Path(folder))
        build = [*COMMAND, "build", str(Path(folder, "filings")), "--lake", str(lake)]

        def publish() -> None:
            subprocess.run(build, check=True, capture_output=True)
            time.sleep(_AFTERMATH_SECONDS)

        rest = partial(time.sleep, arguments.seconds)
        print(f"| {CLIENTS} clients | Requests | Failed | Per second | p50 | p95 | Releases |")
        print("|---|--:|--:|--:|--:|--:|---|")
        for name, phase, *options in (
            ("At rest", rest),
            ("At rest, without the heavy stage", rest, '--set=retrieval.skip=["heavy"]'),
            ("During a publish", publish),
        ):
            with serving(lake, *options) as url:
                started = time.perf_counter()
                with clients(url, questions) as replies:
                    phase()
                _report(name, replies, time.perf_counter() - started)


def _report(name: str, replies: list[Reply], seconds: float) -> None:
    p50, p95 = np.percentile([reply.seconds for reply in replies], [50, 95]) * 1000
    failures = [reply.failure for reply in replies if reply.failure]
    releases = ", ".join(map(str, sorted({reply.release for reply in replies if reply.release})))
    print(
        f"| {name} | {len(replies)} | {len(failures)} | {len(replies) / seconds:.1f}"
        f" | {p50:,.0f} ms | {p95:,.0f} ms | {releases} |"
    )
    for failure in set(failures):
        print(failure, file=sys.stderr)


if __name__ == "__main__":
    main()
