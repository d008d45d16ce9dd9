"""What the inline XBRL of a filing says, as the truth for `ask`. It uses none of our readers."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.corpus import read_text
from benchmarks.xbrl_facts import read_facts

_TAG = re.compile(r"<ix:nonfraction\b([^>]*)>", re.IGNORECASE)
_DIMENSIONAL = re.compile(
    r'<xbrli:context id="([^"]+)"(?:(?!</xbrli:context>).)*?<xbrli:segment', re.S
)
_DAYS_IN_QUARTER = 91.3


@dataclass(frozen=True, slots=True)
class Tagged:
    concept: str
    amount: float
    """With the taxonomy's sign."""
    scale: float
    back: int
    """How many quarters before the report's own period it ends."""
    length: int | None
    end: date
    label: str
    """The first cell of its row."""


@dataclass(frozen=True, slots=True)
class Report:
    path: Path
    company: str
    year: int
    quarter: int
    facts: list[Tagged]
    """The whole company's: none of a segment."""

    def amount(self, concepts: list[str], back: int, length: int | None) -> float:
        """Of the first concept that the report uses. Raises KeyError."""
        for concept in concepts:
            for fact in self.facts:
                if (fact.concept, fact.back) == (concept, back) and fact.length in (None, length):
                    return fact.amount
        raise KeyError(concepts[0])


def read_report(path: Path) -> Report | None:
    """None unless it is an annual or a quarterly report with statements."""
    html = read_text(path)
    tree = LexborHTMLParser(html)
    cover = {
        tag.attributes["name"]: " ".join(tag.text().split())
        for tag in tree.css(r"ix\:nonnumeric[name^=dei]")
    }
    period = cover.get("dei:DocumentFiscalPeriodFocus")
    dimensional = set(_DIMENSIONAL.findall(html))
    attributes, nodes = _TAG.findall(html), tree.css(r"ix\:nonfraction")
    facts = [
        fact
        for fact in read_facts(html)
        if re.search(r'contextref="([^"]+)"', attributes[fact.number], re.I)[1] not in dimensional
    ]
    ends = [fact.period_end for fact in facts if fact.concept == "us-gaap:Assets"]
    if not period or not ends:
        return None
    tagged = [
        Tagged(
            fact.concept.removeprefix("us-gaap:"),
            abs(fact.value) * fact.scale * (-1 if 'sign="-"' in attributes[fact.number] else 1),
            fact.scale,
            _quarters(fact.period_end, max(ends)),
            fact.period_start and _quarters(fact.period_start, fact.period_end),
            fact.period_end,
            _label(nodes[fact.number]),
        )
        for fact in facts
    ]
    quarter = 4 if period == "FY" else int(period[1])
    name, year = cover["dei:EntityRegistrantName"], int(cover["dei:DocumentFiscalYearFocus"])
    return Report(path, name, year, quarter, tagged)


def _quarters(start: date, end: date) -> int:
    return round((end - start).days / _DAYS_IN_QUARTER)


def _label(node) -> str:
    while node.tag != "tr":
        node = node.parent
    texts = (" ".join(cell.text().split()) for cell in node.iter())
    return next((text for text in texts if text), "")
