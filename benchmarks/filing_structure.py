"""How often a filing's company, form, fiscal year and primary statements are read right.

    python -m benchmarks.filing_structure [--split tuning|held-aside]

Every file is parsed under a meaningless name, and inline XBRL without its cover tags, which are
the truth for it. The other truths are the PDFs' names and the EDGAR manifest, with the
corrections in filing_structure.toml.
"""

import argparse
import csv
import gzip
import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.corpus import SPLITS, data_folder, edgar_filings, pdf_filings, split_of
from filinglake.errors import SkippedInputError
from filinglake.parsing.filing import parse_filing
from filinglake.parsing.model import Document, FilingData, ParsedFiling
from filinglake.settings.parsing import ParsingSettings

_LABELS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
_PDF_FORMS = {"10K": "10-K", "10Q": "10-Q", "8K": "8-K", "annualreport": "10-K"}
_TAGGED_YEAR = re.compile(rb'dei:DocumentFiscalYearFocus"[^>]*>(?:<[^>]*>)*(\d{4})')
_LEGAL_WORDS = re.compile(r"\b(?:the|inc|corp|corporation|co|company|plc)\b|/.*|\\.*")
# What the page of each statement must tag, in a filing that tags its numbers.
_CONCEPTS = {
    "balance_sheet": re.compile(r"\bAssets$"),
    "income_statement": re.compile(r"\b(?:NetIncomeLoss|ProfitLoss)$"),
    "cash_flow": re.compile(r"\bNetCashProvidedByUsedInOperatingActivities"),
}
# The statements are printed together. One that is further off was found in the discussion.
_WIDEST_SPREAD = 10


@dataclass(frozen=True)
class Truth:
    company: str
    form: str
    fiscal_year: int | None


def truth_of(path: Path, data: bytes) -> Truth:
    if path.suffix == ".pdf":
        company, period, form, *_ = path.stem.split("_")
        truth = Truth(company, _PDF_FORMS.get(form, form), int(period[:4]))
    else:
        with (data_folder() / "edgar" / "MANIFEST.tsv").open() as manifest:
            rows = csv.DictReader(manifest, delimiter="\t")
            row = next(row for row in rows if row["file"].endswith(path.name))
        tagged = _TAGGED_YEAR.search(data)
        has_year = row["period"] and re.match(r"\d+-[KQF]", row["form"])
        year = int(tagged[1] if tagged else row["period"][:4]) if has_year else None
        truth = Truth(row["company"], row["form"], year)
    for start, corrected in _LABELS["corrections"].items():
        if path.name.startswith(start):
            truth = replace(truth, **corrected)
    return truth


def is_identified(filing: FilingData, truth: Truth) -> bool:
    return (
        _letters(filing.company or "").startswith(_letters(truth.company))
        and filing.form == truth.form
        and filing.fiscal_year == truth.fiscal_year
    )


def has_statements(parsed: ParsedFiling) -> bool:
    return any(map(_holds_all_three, parsed.documents))


def _holds_all_three(document: Document) -> bool:
    concepts = {(t.page, cell.concept) for t in document.tables for cell in t.cells if cell.concept}
    firsts = []
    for kind, concept in _CONCEPTS.items():
        pages = [page.page for page in document.pages if kind in page.statements]
        is_tagged = any(page in pages and concept.search(name) for page, name in concepts)
        if not pages or (concepts and not is_tagged):
            return False
        firsts.append(pages[0])
    return max(firsts) - min(firsts) <= _WIDEST_SPREAD


def _letters(company: str) -> str:
    return re.sub(r"[\W_]", "", _LEGAL_WORDS.sub("", company.lower()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=SPLITS)
    split = parser.parse_args().split
    results: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for path in pdf_filings(split) + edgar_filings(split):
        data = path.read_bytes()
        data = gzip.decompress(data) if path.suffix == ".gz" else data
        truth = truth_of(path, data)
        kind = "PDF" if path.suffix == ".pdf" else "HTML" if ".htm" in path.name else "text, SGML"
        if kind == "HTML":
            data = data.replace(b'"dei:', b'"removed:')
        try:
            parsed = parse_filing(data, "file", ParsingSettings(ocr=False))
        except SkippedInputError as error:
            print(f"skipped {path.name}: {error}")
            continue
        verdicts = {"company, form and year": is_identified(parsed.filing, truth)}
        if truth.form.startswith("10-"):
            if path.name.startswith(tuple(_LABELS["without_statements"])):
                pages = (page for document in parsed.documents for page in document.pages)
                verdicts["no statement invented"] = not any(page.statements for page in pages)
            else:
                verdicts["three statements"] = has_statements(parsed)
        for measure, is_right in verdicts.items():
            results[measure, kind, split_of(path)].append(is_right)
            if not is_right:
                filing = parsed.filing
                read = (filing.company, filing.form, filing.fiscal_year)
                print(f"wrong {measure}: {path.name}: read {read}, {truth}")
    for (measure, kind, part), rights in sorted(results.items()):
        share = sum(rights) / len(rights)
        print(f"{measure:<24}{kind:<12}{part:<12}{sum(rights):>3} of {len(rights):<4}{share:.3f}")


if __name__ == "__main__":
    main()
