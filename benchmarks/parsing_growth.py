"""CPU time and memory of parsing ever larger files, each in a fresh process. It needs Linux.

    python -m benchmarks.parsing_growth

The first three kinds repeat a real filing. The others have all their bulk in one place.
"""

import binascii
import random
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import pymupdf

from benchmarks.corpus import edgar_filings, pdf_filings, read_text
from benchmarks.cpu_time import cpu_timed
from filinglake.parsing.filing import parse_filing
from filinglake.settings.parsing import ParsingSettings

GROWTH = 8
"""The larger file of each kind is this many times the smaller."""


def pdf_pages(count: int) -> bytes:
    source = next(path for path in pdf_filings() if "10K" in path.name)
    with pymupdf.open() as long:
        while len(long) < count:
            with pymupdf.open(source) as report:
                long.insert_pdf(report, to_page=count - len(long) - 1, links=False)
        return bytes(long.tobytes())


def html_bodies(count: int) -> bytes:
    html = max((read_text(path) for path in edgar_filings() if ".htm" in path.suffixes), key=len)
    start, end = html.index(">", html.index("<body")) + 1, html.rindex("</body>")
    return (html[:start] + html[start:end] * count + html[end:]).encode()


def submission_exhibits(count: int) -> bytes:
    """A 10-K with its own text as exhibits, and as many bytes again of pictures."""
    report = read_text(next(p for p in edgar_filings() if p.name.startswith("apple-inc_10-K")))
    line = binascii.b2a_uu(random.Random(0).randbytes(45)).decode()
    picture = f"begin 644 chart.jpg\n{line * (len(report) // len(line))}end"
    members = [
        ("10-K", report),
        *[("EX-99", report)] * (count - 1),
        *[("GRAPHIC", picture)] * count,
    ]
    body = "".join(
        f"<DOCUMENT>\n<TYPE>{type_}\n<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n"
        for type_, text in members
    )
    return f"<SEC-DOCUMENT>0000000000-00-000000.txt\n{body}</SEC-DOCUMENT>\n".encode()


def words_on_a_page(count: int) -> bytes:
    lines = ["word " * 50] * (count // 50)
    with pymupdf.open() as pdf:
        page = pdf.new_page(height=6 * len(lines) + 40)
        page.insert_text((20, 20), lines, fontsize=4)
        return bytes(pdf.tobytes())


def table_rows(count: int) -> bytes:
    rows = "".join(f"<tr><td>Loan {n}<td>{7 * n:,}<td>{3 * n:,}" for n in range(count))
    return f"<table><tr><td><td>2023<td>2022{rows}</table>".encode()


def nested_elements(count: int) -> bytes:
    return b"<div>word " * count + b"</div>" * count


def words_on_a_line(count: int) -> bytes:
    return b"word " * count


SMALLER_SIZES: dict[Callable[[int], bytes], int] = {
    pdf_pages: 250,
    html_bodies: 3,
    submission_exhibits: 4,
    words_on_a_page: 20_000,
    table_rows: 5000,
    nested_elements: 2400,
    words_on_a_line: 250_000,
}


def measure(path: Path) -> tuple[float, float]:
    """CPU seconds, and how far the peak of resident memory rose, in MB."""
    for reader in ("html", "pdf"):
        import_module(f"filinglake.parsing.{reader}.reader")
    before = _resident_megabytes("VmRSS")
    _, seconds = cpu_timed(parse_filing, path.read_bytes(), path.name, ParsingSettings(ocr=False))
    return seconds, _resident_megabytes("VmHWM") - before


def _resident_megabytes(field: str) -> float:
    """From Linux's own account, since `ru_maxrss` starts at the parent's peak."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) / 1024


def main() -> None:
    print(f"{'':20}{'count':>10}{'file MB':>9}{'seconds':>9}{'added MB':>10}")
    with TemporaryDirectory() as folder:
        path = Path(folder, "file")
        for make, smaller in SMALLER_SIZES.items():
            for count in (smaller, GROWTH * smaller):
                size = path.write_bytes(make(count)) / 2**20
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
                    seconds, added = fresh_process.submit(measure, path).result()
                print(f"{make.__name__:20}{count:10}{size:9.1f}{seconds:9.2f}{added:10.0f}")


if __name__ == "__main__":
    main()
