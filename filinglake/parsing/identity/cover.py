"""Filing data from the SEC's cover page."""

import re
from datetime import date

from filinglake.parsing.dates import DATE, parse_date
from filinglake.parsing.identity import companies, fiscal
from filinglake.parsing.identity.forms import is_annual, is_current, is_quarterly, known_form
from filinglake.parsing.identity.text import PlainText
from filinglake.parsing.model import FilingData

# A printed annual report binds its 10-K behind the letter to shareholders.
_PAGES_BEFORE_COVER = 60
_COVER_PAGES = 2
_LONGEST_NAME = 100
_NAME_LINES = 3
# How far the form's name stands from the Commission's, and the period's date from its label.
_FORM_REACH = 400
_DATE_REACH = 80

_DASH = r" ?[-‐‑–—] ?"
_COMMISSION = re.compile(
    r"securities ?(?:and|&) ?exchange ?commission|washington,? ?d\.? ?c\.?,? ?20549|\(mark one\)",
    re.I,
)
_FORM = re.compile(
    rf"\bform ?(?P<form>(?:\d\d?|[SFN]){_DASH}[A-Z0-9]{{1,5}}|10[KQ]|8K)\b(?P<amended> ?/ ?A)?"
    r"|\bschedule (?P<schedule>14[AC]|13[DG]|TO)\b",
    re.I,
)
_COVER_WORDING = re.compile(
    r"exact name|name of (?:the )?registrant|commission file|mark one|pursuant to (?:sec|rule)"
    r"|registration (?:no|statement under)|name of (?:subject company|issuer)",
    re.I,
)
_AMENDMENT = re.compile(r"\bamendment no\.? ?\d", re.I)
_PRELIMINARY = re.compile(r"(?:[☒☑þý]|\[x\]|\bx) preliminary", re.I)
_PERIOD_LABEL = re.compile(r"(?:year|period|quarter|weeks|months) ?end(?:ed|ing)", re.I)
_EVENT_DATE = re.compile(
    rf"date of report.{{0,{_DATE_REACH}}}?({DATE})|({DATE})\W{{0,9}}date of report", re.I
)
_MEETING = re.compile(
    rf"(?:annual|special)(?: general)? meeting.{{0,200}}?(?:held|date|when).{{0,80}}?({DATE})", re.I
)
_CIK = re.compile(
    r"(?:central index key(?: number)?|\bCIK)(?: of issuing entity)?\W{0,4}(\d{10})\b", re.I
)
_NAME_LABEL = re.compile(
    r"\(? ?(?:exact )?names? of (?:the |each )?"
    r"(?:registrant|(?:small business )?issuer|issuing entity|(?:subject )?company)",
    re.I,
)
_BEFORE_NAME = re.compile(
    r".*(?:file (?:number|no\.?)[:. ]*[\d‐‑–-]+\.?|of 193[34]|[_—–-]{3,} )", re.I
)
_NOT_A_NAME = re.compile(
    rf"commission|report|securities exchange|{DATE}|\bform\b|transition|^\W*(?:or|n/a)\W*$"
    r"|period|registra|\.(?:jpg|gif|png)|^\(|\bnumber\b|employer|washington, d|jurisdiction"
    r"|table of contents|telephone (?:no|num)|\blogo$",
    re.I,
)


def find_cover(text: PlainText) -> int | None:
    """The index of the page that is an SEC cover."""
    for index in range(min(len(text), _PAGES_BEFORE_COVER)):
        page = text.pages(index, index + 1)
        if _form_match(page) and _COVER_WORDING.search(page):
            return index
    return None


def read_cover(text: PlainText, index: int) -> FilingData:
    cover = text.pages(index, index + _COVER_PAGES)
    form = _form(cover)
    # Data vendors put a page of their own before the cover, with the CIK.
    cik = _CIK.search(text.pages(max(index - 1, 0), index + 1))
    return FilingData(
        company=_company(text, index),
        cik=int(cik[1]) if cik else None,
        ciks=[int(cik[1])] if cik else [],
        tickers=companies.registered_tickers(cover),
        form=form,
        period_end=_period_end(text, index, form),
    )


def _period_end(text: PlainText, index: int, form: str | None) -> date | None:
    """As in EDGAR's headers, a current report has its event's date and a proxy its meeting's."""
    cover = text.pages(index, index + _COVER_PAGES)
    if is_current(form):
        event = _EVENT_DATE.search(cover)
        return parse_date(event[1] or event[2] if event else text.pages(index, index + 1))
    if is_annual(form) or is_quarterly(form):
        for label in _PERIOD_LABEL.finditer(cover):
            if day := parse_date(cover[label.end() : label.end() + _DATE_REACH]):
                return day
        return fiscal.reported_period_end(text.lower)
    if "14A" in (form or "") and (
        meeting := _MEETING.search(text.pages(0, index + companies.NAMING_PAGES))
    ):
        return parse_date(meeting[1])
    return None


def _form_match(page: str) -> re.Match[str] | None:
    for commission in _COMMISSION.finditer(page):
        # A report cites the Commission in mid-sentence; a cover sets it as a heading.
        if not page.endswith("with the ", 0, commission.start()):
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
        if schedule.startswith("14"):
            return f"{stage} {schedule}"
        form = f"SC {schedule}"
    else:
        form = known_form(match["form"]) or re.sub(_DASH, "-", match["form"]).upper()
    around = cover[max(match.start() - _DATE_REACH, 0) : match.end() + _DATE_REACH]
    return f"{form}/A" if match["amended"] or _AMENDMENT.search(around) else form


def _company(text: PlainText, index: int) -> str | None:
    """What stands above "Exact name of registrant", unless a logo or a table's heading does."""
    lines = text.lines(index, index + _COVER_PAGES)
    labelled = _above_name_label(lines)
    return (
        next(filter(companies.is_legal_name, labelled), None)
        # A name with no legal form shows itself by coming again, above the signatures at least.
        or next((name for name in labelled if text.lower.count(name.lower()) > 1), None)
        or companies.own_name(text.whole, " ".join(lines))
        or next(filter(None, map(companies.first_legal_name, labelled)), None)
        or next(filter(companies.is_legal_name, filter(None, map(_as_name, lines))), None)
        or next(iter(labelled), None)
        or companies.most_named_company(text.lines(index, index + companies.NAMING_PAGES))
        or next(filter(None, map(companies.first_legal_name, lines)), None)
    )


def _above_name_label(lines: list[str]) -> list[str]:
    for number, line in enumerate(lines):
        if label := _NAME_LABEL.search(line):
            above = [*lines[max(number - _NAME_LINES, 0) : number], line[: label.start()]]
            return [name for each in reversed(above) if (name := _as_name(each))]
    return []


def _as_name(line: str) -> str | None:
    line = line[-3 * _LONGEST_NAME :].rstrip(" _-—–(")
    before = _BEFORE_NAME.match(line)
    name = line[before.end() if before else 0 :].strip(" _-—–,;:")
    is_name = len(name) <= _LONGEST_NAME and any(map(str.isalpha, name))
    is_name = is_name and len(name) > 1 and (" " in name or not name.islower())
    return name if is_name and not _NOT_A_NAME.search(name) else None
