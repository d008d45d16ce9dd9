"""What the commands print. Text from filings and file names can't act on the terminal."""

import json
import re
import sys
import textwrap
from collections.abc import Sequence
from typing import Any

DONE, FAILED, WRONG_CALL, QUARANTINED, INTERRUPTED = 0, 1, 2, 3, 130
WIDTH = 96

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def show(text: str = "") -> None:
    """A result, on standard output."""
    print(_printable(text, sys.stdout.encoding))


def tell(text: str) -> None:
    """Progress or a problem, on standard error."""
    print(_printable(text, sys.stderr.encoding), file=sys.stderr, flush=True)


def show_json(value: Any) -> None:
    print(json.dumps(value, default=str))


def show_table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    lines = [list(headings), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(headings))]
    for line in lines:
        show("  ".join(map(str.ljust, line, widths)).rstrip())


def show_passage(text: str, indent: int, most_lines: int | None = None) -> None:
    """Prose is wrapped, and a table's rows stay whole."""
    lines = [
        part
        for line in text.split("\n")
        for part in ([line] if line.startswith("|") else textwrap.wrap(line, WIDTH))
    ]
    if most_lines and len(lines) > most_lines:
        lines[most_lines:] = ["…"]
    for line in lines:
        show(" " * indent + line)
    show()


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _printable(text: str, encoding: str | None) -> str:
    encoding = encoding or "utf-8"
    return _CONTROLS.sub(" ", text).encode(encoding, "replace").decode(encoding)
