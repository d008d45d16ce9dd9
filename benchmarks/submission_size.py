"""CPU time and peak memory of parsing ever larger full submissions.

    python -m benchmarks.submission_size [MEGABYTES...]

A submission is a real 10-K with its own text as exhibits, and as many bytes again of pictures.
"""

import binascii
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.corpus import edgar_filings, read_text
from filinglake.parsing.filing import parse_filing
from filinglake.settings.parsing import ParsingSettings

_MB = 2**20


def write_submission(path: Path, megabytes: int) -> None:
    report = read_text(next(p for p in edgar_filings() if p.name.startswith("apple-inc_10-K")))
    line = binascii.b2a_uu(random.Random(0).randbytes(45)).decode()
    picture = f"begin 644 chart.jpg\n{line * (len(report) // len(line))}end"
    with path.open("w") as file:
        file.write("<SEC-DOCUMENT>0000000000-00-000000.txt\n")
        type_ = "10-K"
        while file.tell() < megabytes * _MB:
            for each, text in ((type_, report), ("GRAPHIC", picture)):
                file.write(f"<DOCUMENT>\n<TYPE>{each}\n<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n")
            type_ = "EX-99"
        file.write("</SEC-DOCUMENT>\n")


def measure(path: Path) -> str:
    data = path.read_bytes()
    start = time.process_time()
    parsed = parse_filing(data, path.name, ParsingSettings())
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    pages = sum(len(document.pages) for document in parsed.documents)
    return f"{len(data) / _MB:5.0f} MB {pages:6} pages {seconds:6.1f} CPU-s {peak:6.0f} MB peak"


def main() -> None:
    for megabytes in map(int, sys.argv[1:] or (25, 50, 100)):
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as fresh_process:
            path = Path(folder, "submission.txt")
            write_submission(path, megabytes)
            print(fresh_process.submit(measure, path).result(), flush=True)


if __name__ == "__main__":
    main()
