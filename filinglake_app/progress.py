"""Progress on standard error: a live bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from filinglake_app.output import duration, tell

_LOG_EVERY_SECONDS = 10


@contextmanager
def show_progress(
    name: str, total: float | None, unit: str = "MB"
) -> Iterator[Callable[[float], None]]:
    started = logged = time.monotonic()
    done = 0.0
    bar = Progress(
        TextColumn("{task.fields[name]:<10}", markup=False),
        BarColumn(),
        TextColumn("{task.description}"),
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )
    task = bar.add_task("", total=total, name=name)

    def state() -> str:
        rate = done / max(time.monotonic() - started, 1e-3)
        line = f"{done:,.0f} {unit} at {rate:,.1f}/s"
        if unit == "MB":
            line = f"{done / 1e6:,.1f} MB at {rate / 1e6:,.2f} MB/s"
        if total and rate and done < total * 0.999:
            line = f"{done / total:.0%}, {line}, {duration((total - done) / rate)} left"
        return line

    def advance(weight: float) -> None:
        nonlocal done, logged
        done += weight
        bar.update(task, completed=done, description=state())
        if bar.disable and time.monotonic() > logged + _LOG_EVERY_SECONDS:
            logged = time.monotonic()
            tell(f"{name:<10} {state()}")

    if bar.disable:
        yield advance
    else:
        with bar:
            yield advance
    if done:
        tell(f"{name:<10} done in {time.monotonic() - started:.1f} s: {state()}")


show_questions = partial(show_progress, unit="questions")
