"""The PDF reader against inline XBRL, plain text extraction and pymupdf4llm.

All times are CPU time.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from statistics import median

import pymupdf

from benchmarks.corpus import SPLITS, inline_xbrl_filings, pdf_filings, read_text
from benchmarks.cpu_time import cpu_timed
from benchmarks.pdf_printing import printed
from benchmarks.xbrl_facts import Fact, Verdict, judge, locate, printed_amount, read_facts
from filinglake.parsing.filing import parse_filing
from filinglake.parsing.model import Document
from filinglake.settings.parsing import ParsingSettings

FEWEST_FACTS = 4
"""A table with fewer numbers could be found on the wrong page."""
PEER_TABLES = 2
"""From each filing. pymupdf4llm takes about a second a page."""
PEER_PAGES = 40

_NUMBER = re.compile(r"\d[\d,]*\.?\d*|\.\d+")
_MARKUP = re.compile(r"<sup>.*?</sup>|</?\w+>|[*_~`]")
_YEAR = re.compile(r"(?:19|20)\d\d")


def parse(data: bytes) -> Document:
    """OCR is off, as neither peer is asked to read pictures."""
    return parse_filing(data, "filing.pdf", ParsingSettings(ocr=False)).documents[0]


def extract_text(data: bytes) -> list[str]:
    with pymupdf.open(stream=data) as pdf:
        return [page.get_text() for page in pdf]


def peer_markdown(data: bytes) -> str:
    import pymupdf4llm

    with pymupdf.open(stream=data) as pdf:
        return str(pymupdf4llm.to_markdown(pdf, use_ocr=False))


def one_page(data: bytes, index: int) -> bytes:
    with pymupdf.open(stream=data) as pdf, pymupdf.open() as page:
        page.insert_pdf(pdf, from_page=index, to_page=index)
        return bytes(page.tobytes())


def accuracy() -> None:
    """Tagged facts found as a cell of their own table, in the filing printed to PDF."""
    print(f"{'':48}{'facts':>7}{'value':>8}{'+scale':>8}{'+period':>8}")
    for split in SPLITS:
        verdicts: list[Verdict] = []
        for path in inline_xbrl_filings(split):
            if facts := read_facts(read_text(path)):
                cells = locate(facts, parse(printed(path).read_bytes()).tables)
                verdicts += (own := list(map(judge, facts, cells)))
                _print_shares(f"  {path.name.split('.')[0]}", own)
        _print_shares(split, verdicts)


def _print_shares(name: str, verdicts: list[Verdict]) -> None:
    shares = (sum(column) / len(verdicts) for column in zip(*verdicts, strict=True))
    print(f"{name:48}{len(verdicts):7}" + "".join(f"{share:8.4f}" for share in shares), flush=True)


def peer() -> None:
    """The printed value under its year, in each parser's Markdown of the same single pages."""
    for split in SPLITS:
        found: Counter[tuple[str, str]] = Counter()
        tables = count = 0
        for path in inline_xbrl_filings(split):
            data = printed(path).read_bytes()
            for index, facts in _sample_tables(read_facts(read_text(path)), data):
                page = one_page(data, index)
                tables, count = tables + 1, count + len(facts)
                outputs = {
                    "filinglake": parse(page).pages[0].text,
                    "pymupdf4llm": peer_markdown(page),
                }
                for name, markdown in outputs.items():
                    years = _years_by_value(markdown)
                    for fact in facts:
                        found[name, "value"] += fact.value in years
                        found[name, "year"] += fact.period_end.year in years.get(fact.value, ())
        print(f"{split}: {count} facts in {tables} tables")
        for name in ("filinglake", "pymupdf4llm"):
            value, year = found[name, "value"] / count, found[name, "year"] / count
            print(f"  {name:12} value in a cell {value:.3f}, also under its year {year:.3f}")


def _sample_tables(facts: list[Fact], data: bytes) -> list[tuple[int, list[Fact]]]:
    """Random tables with the page that prints all their numbers and years, by its plain text."""
    pages = [set(map(_as_number, _NUMBER.findall(text))) for text in extract_text(data)]
    tables: dict[int, list[Fact]] = defaultdict(list)
    for fact in facts:
        tables[fact.table].append(fact)
    placed = []
    for table in tables.values():
        numbers = {abs(fact.value) for fact in table}
        wanted = numbers | {fact.period_end.year for fact in table}
        holding = [index for index, page in enumerate(pages) if wanted <= page]
        if len(numbers) >= FEWEST_FACTS and len(holding) == 1:
            placed.append((holding[0], table))
    return random.Random(0).sample(placed, min(PEER_TABLES, len(placed)))


def _as_number(digits: str) -> float:
    return float(digits.replace(",", ""))


def _years_by_value(markdown: str) -> dict[float, set[int]]:
    """The years in each amount's row label, or else in the nearest heading above it with any."""
    found: dict[float, set[int]] = defaultdict(set)
    above: dict[int, set[int]] = {}
    for line in markdown.splitlines():
        if not line.startswith("|"):
            above = {}
            continue
        label, *cells = (_MARKUP.sub(" ", cell).strip() for cell in line.split("|")[1:])
        for column, cell in enumerate(cells):
            if not _YEAR.fullmatch(cell) and (value := printed_amount(cell)) is not None:
                found[value] |= above.get(column, set()) | set(map(int, _YEAR.findall(label)))
            elif years := _YEAR.findall(cell):
                above[column] = set(map(int, years))
    return found


def speed() -> None:
    """Whole files against `get_text()`, then random single pages against pymupdf4llm."""
    paths = pdf_filings()
    parse(paths[0].read_bytes())
    times, lengths = [], []
    for path in paths:
        data = path.read_bytes()
        texts, plain = cpu_timed(extract_text, data)
        times.append((cpu_timed(parse, data)[1], plain))
        lengths.append(len(texts))
    ours, plain = map(sum, zip(*times, strict=True))
    ratios = [own / other for own, other in times]
    pages = sum(lengths)
    print(f"{len(paths)} files, {pages} pages")
    print(f"get_text()   {pages / plain:6.1f} pages/s")
    print(
        f"filinglake   {pages / ours:6.1f} pages/s: {ours / plain:.2f} times the time of get_text()"
        f" (median file {median(ratios):.2f}, worst {max(ratios):.2f})"
    )
    places = [(path, index) for path, n in zip(paths, lengths, strict=True) for index in range(n)]
    warm_up, *sample = (
        one_page(path.read_bytes(), index)
        for path, index in random.Random(0).sample(places, PEER_PAGES + 1)
    )
    peer_markdown(warm_up)
    theirs = sum(cpu_timed(peer_markdown, page)[1] for page in sample)
    alone = sum(cpu_timed(parse, page)[1] for page in sample)
    print(
        f"pymupdf4llm  {PEER_PAGES / theirs:6.1f} pages/s on {PEER_PAGES} random pages:"
        f" filinglake is {theirs / alone:.0f} times as fast on the same pages, each as a file,"
        f" and {theirs / PEER_PAGES / (ours / pages):.0f} times on whole files"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, peer, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
