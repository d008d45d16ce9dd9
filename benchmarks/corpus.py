"""The real filings that the parsing benchmarks read, and the third of them held aside."""

import gzip
import os
import sys
from pathlib import Path

SPLITS = ("tuning", "held-aside")


def data_folder() -> Path:
    folder = os.environ.get("FILINGLAKE_TEST_DATA")
    if not folder:
        sys.exit("Set FILINGLAKE_TEST_DATA to the folder of real filings.")
    return Path(folder)


def split_of(path: Path) -> str:
    """Every third company of a folder is held aside whole, as one company's filings look alike."""
    companies = sorted({company_of(sibling) for sibling in path.parent.iterdir()})
    return "held-aside" if companies.index(company_of(path)) % 3 == 2 else "tuning"


def edgar_filings(split: str | None = None) -> list[Path]:
    return _in_split(data_folder() / "edgar" / "filings", "*.gz", split)


def pdf_filings(split: str | None = None) -> list[Path]:
    return _in_split(data_folder() / "financebench" / "pdfs", "*.pdf", split)


def inline_xbrl_filings(split: str | None = None) -> list[Path]:
    """The HTML filings whose numbers are tagged."""
    return [
        path
        for path in edgar_filings(split)
        if ".htm" in path.suffixes and "<ix:nonfraction" in read_text(path).lower()
    ]


def read_text(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode(errors="replace")


def _in_split(folder: Path, pattern: str, split: str | None) -> list[Path]:
    return [path for path in sorted(folder.glob(pattern)) if split in (None, split_of(path))]


def company_of(path: Path) -> str:
    return path.name.split("_")[0].lower()
