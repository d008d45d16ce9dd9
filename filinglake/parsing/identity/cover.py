"""Filing data from the SEC's cover page."""

import re

from filinglake.parsing.dates import DATE, parse_date
from filinglake.parsing.identity import companies
from filinglake.parsing.identity.forms import is_annual, is_current, is_quarterly, known_form
from filinglake.parsing.identity.text import PlainText
from filinglake.parsing.model import FilingData

# A printed annual report binds its 10-K behind the letter to shareholders.
PAGES_BEFORE_COVER = 40
_COVER_PAGES = 2
_NAMING_PAGES = 8
_LONGEST_NAME = 100
# How far the form's name stands from the Commission's, and the period's date from its label.
_FORM_REACH = 400
_DATE_REACH = 80

_DASH = r" ?[-‐‑–—] ?"
_COMMISSION = re.compile(
    r"securities (?:and|&) exchange commission|washington,? d\.? ?c\.?,? 20549", re.I
)
_FORM = re.compile(
    rf"\bform ?(?P<form>(?:\d\d?|[SFN]){_DASH}[A-Z0-9]{{1,5}}|10[KQ]|8K)\b(?P<amended> ?/ ?A)?"
    r"|\bschedule (?P<schedule>14[AC]|13[DG])\b",
    re.I,
)
_COVER_WORDING = re.compile(
    r"exact name|name of (?:the )?registrant|commission file|mark one|pursuant to (?:sec|rule)"
    r"|registration (?:no|statement under)",
    re.I,
)
_AMENDMENT = re.compile(r"\bamendment no\.? ?\d", re.I)
_PRELIMINARY = re.compile(r"(?:[☒☑þý]|\[x\]|\bx) preliminary", re.I)
_PERIOD_LABEL = re.compile(r"\b(?:year|period|quarter|weeks|months) end(?:ed|ing)", re.I)
_EVENT_DATE = re.compile(
    rf"date of report.{{0,{_DATE_REACH}}}?({DATE})|({DATE})\W{{0,9}}date of report", re.I
)
_DATE = re.compile(DATE, re.I)
_NAME_LABEL = re.compile(
    r"\(? ?(?:exact )?name of (?:the |each )?"
    r"(?:registrant|(?:small business )?issuer|issuing entity|company)",
    re.I,
)
_BEFORE_NAME = re.compile(
    r".*(?:file (?:number|no\.?)[:. ]*[\d‐‑–-]+\.?|of 193[34]|[_—–-]{3,} )", re.I
)
_NOT_A_NAME = re.compile(
    rf"commission|report|securities exchange|{DATE}|\bform\b|transition|^\W*(?:or|n/a)\W*$"
    r"|period|registra|\.(?:jpg|gif|png)|^\(",
    re.I,
)


def find_cover(text: PlainText) -> int | None:
    """The index of the page that is an SEC cover."""
    for index in range(min(len(text), PAGES_BEFORE_COVER)):
        if is_cover(text.pages(index, index + 1)):
            return index
    return None


def is_cover(page: str) -> bool:
    return _form_match(page) is not None and _COVER_WORDING.search(page) is not None


def read_cover(text: PlainText, index: int) -> FilingData:
    lines = text.lines(index, index + _COVER_PAGES)
    cover = " ".join(lines)
    form = _form(cover)
    filing = FilingData(
        company=_company(lines)
        or companies.most_named_company(text.lines(index, index + _NAMING_PAGES)),
        tickers=companies.registered_tickers(cover),
        form=form,
    )
    if is_current(form) and (event := _EVENT_DATE.search(cover)):
        filing.period_end = parse_date(event[1] or event[2])
    elif is_annual(form) or is_quarterly(form):
        dates = (
            _DATE.search(cover, label.end(), label.end() + _DATE_REACH)
            for label in _PERIOD_LABEL.finditer(cover)
        )
        filing.period_end = next((parse_date(day[0]) for day in dates if day), None)
    return filing


def _form_match(page: str) -> re.Match[str] | None:
    for commission in _COMMISSION.finditer(page):
        # A report cites the Commission in mid-sentence; a cover sets it as a heading.
        if page[max(commission.start() - 9, 0) : commission.start()] != "with the ":
            start = max(commission.start() - _DATE_REACH, 0)
            if match := _FORM.search(page, start, commission.end() + _FORM_REACH):
                return match
    return None


def _form(cover: str) -> str | None:
    match = _form_match(cover)
    if match is None:
        return None
    if schedule := (match["schedule"] or "").upper():
        stage = "PRE" if _PRELIMINARY.search(cover) else "DEF"
        return f"{stage} {schedule}" if schedule.startswith("14") else f"SC {schedule}"
    form = known_form(match["form"]) or re.sub(_DASH, "-", match["form"]).upper()
    around = cover[max(match.start() - _DATE_REACH, 0) : match.end() + _DATE_REACH]
    return f"{form}/A" if match["amended"] or _AMENDMENT.search(around) else form


def _company(lines: list[str]) -> str | None:
    """What stands above "Exact name of registrant"; else the first line that is a legal name."""
    for number, line in enumerate(lines):
        if label := _NAME_LABEL.search(line):
            above = [*lines[max(number - 3, 0) : number], line[: label.start()]]
            names = [name for each in reversed(above) if (name := _as_name(each))]
            if names:
                return next(filter(companies.is_legal_name, names), names[0])
            break
    names = [name for line in lines if (name := _as_name(line))]
    return next(filter(companies.is_legal_name, names), None)


def _as_name(line: str) -> str | None:
    line = line[-3 * _LONGEST_NAME :].rstrip(" _-—–(")
    before = _BEFORE_NAME.match(line)
    name = line[before.end() if before else 0 :].strip(" _-—–,;:")
    is_name = len(name) <= _LONGEST_NAME and sum(map(str.isalpha, name)) > 1
    return name if is_name and not _NOT_A_NAME.search(name) else None
