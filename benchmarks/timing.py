"""Runs whole commands, as users do, and takes their time and peak memory."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

import psutil

_SAMPLE_SECONDS = 0.25


@dataclass
class Timed:
    seconds: float
    peak_mb: float
    """Resident memory of the command and all its children, so shared libraries count repeatedly."""
    lines: list[Any]
    """What it printed, as JSON."""


def filinglake(*arguments: object) -> Timed:
    return timed("filinglake_app", *arguments, "--json")


def timed(module: str, *arguments: object) -> Timed:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    started, peak = time.perf_counter(), 0
    with TemporaryFile() as output, TemporaryFile() as errors:
        process = psutil.Popen(command, stdout=output, stderr=errors)
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                status = process.wait(_SAMPLE_SECONDS)
                break
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode()}")
        output.seek(0)
        return Timed(seconds, peak / 1e6, [json.loads(line) for line in output])
