"""Latency of `search`, with and without the heavy stage, and of `ask`: warm, and from cold."""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from filinglake.evaluation.suites.loading import load_path
from filinglake.lake import Lake

CONDITIONS = {
    "without the heavy stage": (Lake.search, {"retrieval.skip": ["heavy"]}),
    "default": (Lake.search, {}),
    "heavy stage forced on 20": (Lake.search, {"retrieval.stages.heavy": {"sure": 0, "depth": 20}}),
    "ask, unrecorded": (Lake.ask, {"answering.audit": False}),
}
WARM_UP = "What drove the change in revenue?"
COLD_RUNS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path)
    parser.add_argument("questions", type=Path, help="a FinanceBench folder, or a question file")
    arguments = parser.parse_args()
    questions = [question.text for question in load_path(arguments.questions).questions]

    print(f"{len(questions)} questions, each asked once; milliseconds")
    print(f"{'':26}{'p50':>7}{'p95':>7}{'CPU p50':>9}{'CPU p95':>9}")
    for name, (call, settings) in CONDITIONS.items():
        # Opened anew, so that no condition finds pages that another has read.
        lake = Lake.open(arguments.lake, settings=settings)
        call(lake, WARM_UP)
        times = []
        for question in questions:
            wall, cpu = time.perf_counter(), time.process_time()
            call(lake, question)
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
        (wall50, cpu50), (wall95, cpu95) = np.percentile(times, [50, 95], axis=0) * 1000
        print(f"{name:26}{wall50:7.0f}{wall95:7.0f}{cpu50:9.0f}{cpu95:9.0f}")

    command = [sys.executable, "-m", "filinglake_app", "search", "--lake", str(arguments.lake)]
    command += ["--set", "retrieval.stages.heavy.sure=0"]
    seconds = []
    for question in questions[:COLD_RUNS]:
        start = time.perf_counter()
        subprocess.run([*command, question], check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    print(f"a whole new process, heavy stage forced: {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
