"""The HTML reader against inline XBRL and against edgartools. All times are CPU time.

Both parsers get each filing with its inline XBRL tags stripped, under a meaningless name.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpus import SPLITS, inline_xbrl_filings, read_text
from benchmarks.cpu_time import cpu_timed
from benchmarks.xbrl_facts import Fact, judge, locate, printed_amount, read_facts, strip_tags
from filinglake.parsing.filing import parse_filing
from filinglake.parsing.model import Cell, Table
from filinglake.settings.parsing import ParsingSettings

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
# edgartools puts a spanning heading over the first of its columns; the number can be this far on.
_SPAN = 2


class Filing(NamedTuple):
    path: Path
    facts: list[Fact]
    untagged: str


def filings(split: str | None) -> Iterator[Filing]:
    for path in inline_xbrl_filings(split):
        html = read_text(path)
        if facts := read_facts(html):
            yield Filing(path, facts, strip_tags(html))


def our_tables(html: str) -> list[Table]:
    return parse_filing(html.encode(), "filing.htm", ParsingSettings()).documents[0].tables


def score(filing: Filing) -> Counter[str]:
    """How many facts pass each test. From "value" to "length", each includes those before it."""
    counts: Counter[str] = Counter(facts=len(filing.facts))
    cells = locate(filing.facts, our_tables(filing.untagged))
    for fact, cell in zip(filing.facts, cells, strict=True):
        verdict = judge(fact, cell)
        counts.update(name for name, passed in verdict._asdict().items() if passed)
        if cell:
            counts["length"] += verdict.period_end and cell.period_start == fact.period_start
            counts["wrong_end"] += cell.period_end not in (None, fact.period_end)
    return counts


def accuracy() -> None:
    """Tagged facts found as a cell of their own table."""
    measures = ("value", "scale", "period_end", "length", "wrong_end")

    def report(name: str, counts: Counter[str]) -> None:
        shares = "".join(f"{counts[measure] / counts['facts']:11.4f}" for measure in measures)
        print(f"{name:44}{counts['facts']:7}{shares}", flush=True)

    print(f"{'':44}{'facts':>7}" + "".join(f"{measure:>11}" for measure in measures))
    for split in SPLITS:
        total: Counter[str] = Counter()
        for filing in filings(split):
            counts = score(filing)
            total.update(counts)
            report(f"  {filing.path.name.split('.')[0]}", counts)
        report(split, total)


def peer() -> None:
    """CPU time, and the part that edgartools attempts: the printed value under its year."""
    from edgar.documents import ParserConfig, parse_html

    def read_with_peer(html: str, form: str) -> list[Any]:
        document = parse_html(html, ParserConfig(form=form))
        _ = document.text(), dict(document.sections)
        return list(document.tables or [])

    for split in SPLITS:
        totals: Counter[str] = Counter()
        seconds = {"filinglake": 0.0, "edgartools": 0.0}
        for filing in filings(split):
            form = filing.path.name.split("_")[1].split(".")[0]
            ours, our_seconds = cpu_timed(our_tables, filing.untagged)
            nodes, their_seconds = cpu_timed(read_with_peer, filing.untagged, form)
            seconds["filinglake"] += our_seconds
            seconds["edgartools"] += their_seconds
            totals.update(facts=len(filing.facts), bytes=len(filing.untagged.encode()))
            theirs = [_from_frame(node.to_dataframe()) for node in nodes]
            for name, tables in (("filinglake", ours), ("edgartools", theirs)):
                for fact, cell in zip(filing.facts, locate(filing.facts, tables), strict=True):
                    if cell and cell.value == fact.value:
                        totals[f"{name} value"] += 1
                        totals[f"{name} year"] += _is_under_year(cell, fact.period_end)
        print(f"{split}: {totals['facts']} facts, {totals['bytes'] / 1e6:.1f} MB")
        for name, spent in seconds.items():
            value, year = (totals[f"{name} {part}"] / totals["facts"] for part in ("value", "year"))
            print(f"  {name:12}{spent:7.2f} s  value {value:.4f}, also under its year {year:.4f}")
        print(f"  {seconds['edgartools'] / seconds['filinglake']:.1f} times as fast", flush=True)


def _is_under_year(cell: Cell, end: date) -> bool:
    """By the printed headings alone, so that neither parser gains by working out dates."""
    return str(end.year) in _YEAR.findall(" ".join(cell.row + cell.column))


def _from_frame(frame: Any) -> Table:
    """One of edgartools' data frames, read generously.

    Numbers left as text are parsed, a lone bracket makes a negative, and a row of years that
    was not taken for headings still heads the columns below it.
    """
    headings = [str(heading) for heading in frame.columns]
    for column in range(len(headings) - 1, 0, -1):
        if not _YEAR.search(headings[column]):
            beside = reversed(headings[max(0, column - _SPAN) : column])
            headings[column] += next(filter(_YEAR.search, beside), "")
    cells = []
    for label, row in zip(frame.index, frame.to_numpy(), strict=True):
        words = [str(label), str(row[0])] if len(row) else []
        for column, content in enumerate(row):
            text = str(content).strip().removesuffix(".0")
            if (value := printed_amount(text)) is not None:
                cells.append(Cell(words, [headings[column]], text, value))
            if _YEAR.search(text):
                for spanned in range(column, min(column + _SPAN + 1, len(headings))):
                    headings[spanned] += f" {text}"
    return Table(0, None, False, cells, "")


def main() -> None:
    parts = {"accuracy": accuracy, "peer": peer}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()


if __name__ == "__main__":
    main()
