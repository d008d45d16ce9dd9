"""Filings to a published hybrid index, whole command, beside the usual stack on the same files."""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pymupdf

from benchmarks.corpus import company_of, inline_xbrl_filings, pdf_filings, read_text
from benchmarks.timing import filinglake, timed
from filinglake.models.encoder import prepare_encoder
from filinglake.parsing.filing import parse_filing
from filinglake.retrieval.preparing import prepare_search
from filinglake.settings.parsing import ParsingSettings
from filinglake.settings.root import Settings


def pdf_pages(path: Path) -> int:
    with pymupdf.open(path) as pdf:
        return len(pdf)


def html_pages(path: Path) -> int:
    parsed = parse_filing(read_text(path).encode(), path.stem, ParsingSettings(), {})
    return sum(len(document.pages) for document in parsed.documents)


def sample(paths: list[Path], count_pages: Callable[[Path], int], pages: int) -> list[Path]:
    """Random filings, taking the companies in turn so that little text repeats."""
    random.Random(0).shuffle(paths)
    turns = defaultdict(count)
    chosen: list[Path] = []
    for path in sorted(paths, key=lambda path: next(turns[company_of(path)])):
        if pages > 0:
            chosen.append(path)
            pages -= count_pages(path)
    return chosen


def compare(label: str, paths: list[Path], model: str, *, peer: bool) -> None:
    with TemporaryDirectory() as folder:
        ours = filinglake("build", *paths, "--lake", Path(folder, "lake"))
        (built,) = ours.lines
        pages = built["parsed_pages"]
        print(f"{label}: {len(paths)} filings, {pages:,} pages")
        print(
            f"  filinglake   {ours.seconds:6.1f} s  {pages / ours.seconds:5.1f} pages/s"
            f"  {ours.peak_mb:5.0f} MB",
            flush=True,
        )
        if peer:
            theirs = timed("benchmarks.usual_stack", Path(folder, "peer"), model, *paths)
            print(
                f"  usual stack  {theirs.seconds:6.1f} s  {pages / theirs.seconds:5.1f} pages/s"
                f"  {theirs.peak_mb:5.0f} MB  {theirs.lines[-1]}\n"
                f"  ratio        {theirs.seconds / ours.seconds:6.1f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--only", choices=["pdf", "html"])
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    # Downloading and exporting the models is installation, which is timed for neither side.
    model = prepare_encoder(Settings().encoder).model
    prepare_search(Settings())
    kinds = {"pdf": (pdf_filings, pdf_pages), "html": (inline_xbrl_filings, html_pages)}
    for kind, (filings, count_pages) in kinds.items():
        if arguments.only in (None, kind):
            paths = sample(filings("held-aside"), count_pages, arguments.pages)
            compare(kind.upper(), paths, model, peer=not arguments.no_peer)


if __name__ == "__main__":
    main()
