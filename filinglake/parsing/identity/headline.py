"""Filing data for documents with no SEC cover: releases, transcripts and printed annual reports."""

import re
from itertools import pairwise

from filinglake.parsing.dates import DATE, ORDINAL, ORDINALS, full_year
from filinglake.parsing.identity import companies, fiscal
from filinglake.parsing.identity.forms import ANNUAL_REPORT, EARNINGS, TRANSCRIPT
from filinglake.parsing.identity.text import PlainText
from filinglake.parsing.model import FilingData

# Contact details and an exhibit's number can stand above the headline.
_HEADLINE_LINES = 40
_LONGEST_HEADLINE = 260
_LEAD_CHARS = 5000
_PAGES_SEARCHED = 30
# A printed report opens with pictures, and often names itself only in the footers after them.
_PICTURE_PAGES = 12
_LONGEST_TITLE = 80
_YEAR_REACH = 24

_QUARTER = re.compile(
    rf"\b(?:(?P<ordinal>{ORDINAL})[ ‐‑–-]+(?:fiscal[ -])?quarter"
    r"|Q(?P<after>[1-4])(?!\d)|(?P<before>[1-4])Q(?![a-z]))",
    re.I,
)
_FULL_YEAR = re.compile(r"\b(?:full[ -]year|year[ -]end|annual|fiscal (?:year )?20\d\d|FY)", re.I)
_HALF_YEAR = re.compile(r"\b(?:half[ -]year|first[ -]half|H1|1H|six months)", re.I)
_YEAR = re.compile(
    r"(?<![\d$.,])((?:19[6-9]|20\d)\d)(?!\d)"
    r"|(?:\bFY|\bfiscal(?: year)?|[1-4]Q|Q[1-4]) ?['’]?(\d\d)\b",
    re.I,
)
_DATE = re.compile(DATE, re.I)
_REPORTS = re.compile(
    r"\b(?:reports?|reported|announce[sd]|delivers|posts|releases|achieves)\b", re.I
)
_RESULTS = re.compile(
    r"\b(?:results|earnings|net (?:income|loss)|EPS|revenues?|sales|profit|performance)\b", re.I
)
_TITLED_RESULTS = re.compile(
    r"\b(?:results(?! of operations)|earnings (?:release|report|presentation|supplement)"
    r"|shareholder letter|letter to shareholders|financial supplement|interim report)\b",
    re.I,
)
_COMING = re.compile(
    r"\b(?:to (?:report|announce|host|release|hold)|will (?:report|announce|host|release|hold)"
    r"|date (?:of|for)|webcast|conference call)\b",
    re.I,
)
_OUTLOOK = re.compile(
    r"\b(?:provides|raises|updates|reaffirms|affirms|issues|initiates|introduces|increases"
    r"|reiterates|lowers|maintains|confirms|narrows|sets|expects|guides|declares)\b.*|;.*",
    re.I,
)
_NEWS = re.compile(r"\btoday\b|(?:press|news) release", re.I)
_CALL = re.compile(r"\b(?:earnings (?:conference )?call|conference call|transcript)\b", re.I)
_OPERATOR = re.compile(r"operator\b(?:$| ?[:\[–—-])|(?:call|corporate) participants", re.I)
_ANNUAL_REPORT = re.compile(r"\b(?:annual|integrated) report\b(?! on form| pursuant)", re.I)
_AUDITED = re.compile(r"we have audited|in our opinion")
_LISTED_NAME = re.compile(
    rf"(?<![\w.-])(?P<name>{companies.LEGAL_NAME}|{companies.NAME})[®,]? ?"
    rf"(?:\([^()]{{1,60}}\),? )?{companies.LISTING}"
)
_DATELINE = re.compile(rf".*(?:{DATE}|\bWIRE\b)\W*", re.I)
_NAME = re.compile(companies.NAME)
_TITLE_TICKER = re.compile(r" ?\(([A-Z]{1,5})(?:\.[A-Z]{1,2})?\)")


def read_headline(text: PlainText) -> FilingData:
    lines = text.lines(0, 2)
    titles = [line for line in lines[:_HEADLINE_LINES] if len(line) <= _LONGEST_HEADLINE]
    lead = " ".join(lines)[:_LEAD_CHARS]
    filing = (
        _transcript(titles, lines) or _release(titles, lead) or _annual_report(text) or FilingData()
    )
    if listed := next(filter(None, map(_LISTED_NAME.search, _naming_listings(lines))), None):
        dateline = _DATELINE.match(listed["name"])
        filing.company = listed["name"][dateline.end() if dateline else 0 :] or filing.company
        filing.tickers = [listed["ticker"]]
    if filing.form:
        filing.company = filing.company or _company(text)
        reported = text.whole if filing.form == ANNUAL_REPORT else text.pages(0, _PAGES_SEARCHED)
        filing.period_end = fiscal.reported_period_end(
            " ".join(_reporting_sentences(lead))
        ) or fiscal.reported_period_end(reported)
    return filing


def _naming_listings(lines: list[str]) -> list[str]:
    return [line[:_LEAD_CHARS] for line in lines if re.search(companies.LISTING, line)]


def _company(text: PlainText) -> str | None:
    return (
        companies.own_name(text.whole, text.pages(0, 1))
        or companies.most_named_company(text.lines(0, companies.NAMING_PAGES))
        or companies.most_named_company(text.lines(0, len(text)))
        or next(filter(companies.is_legal_name, text.lines(0, 1)), None)
    )


def _transcript(titles: list[str], lines: list[str]) -> FilingData | None:
    title = next(filter(_CALL.search, titles), None)
    if title is None or not ("transcript" in title.lower() or any(map(_OPERATOR.match, lines))):
        return None
    filing = _named_period(TRANSCRIPT, [title, *titles])
    if ticker := _TITLE_TICKER.search(title):
        filing.tickers = [ticker[1]]
    starts = [match.start() for each in (_QUARTER, _YEAR, _CALL) if (match := each.search(title))]
    filing.company = _subject(title[: ticker.start() if ticker else min(starts)])
    return filing


def _release(titles: list[str], lead: str) -> FilingData | None:
    # A headline can be set as two lines, so each line is also tried with the next.
    for title in [*titles, *map(" ".join, pairwise(titles))]:
        reported = _OUTLOOK.sub("", title)
        verb = _REPORTS.search(reported)
        about_results = (verb and _RESULTS.search(reported)) or _TITLED_RESULTS.search(reported)
        names_period = _period(reported)
        if about_results and (names_period or (verb and _YEAR.search(reported))):
            if _COMING.search(reported):
                return None
            filing = _named_period(EARNINGS, [reported, *_reporting_sentences(lead), *titles])
            filing.company = _subject(reported[: verb.start()]) if verb else None
            return filing
    for sentence in _reporting_sentences(lead):
        if _RESULTS.search(sentence) and _QUARTER.search(sentence) and _NEWS.search(lead):
            return _named_period(EARNINGS, [sentence, *titles])
    return None


def _reporting_sentences(lead: str) -> list[str]:
    starts = re.finditer(
        r"\b(?:reported|announced|announcing|today reports|today announces)\b", lead
    )
    sentences = (lead[match.start() :][:_LONGEST_HEADLINE].partition(". ")[0] for match in starts)
    return [sentence for sentence in sentences if not _COMING.search(sentence)][:1]


def _annual_report(text: PlainText) -> FilingData | None:
    pages = _PICTURE_PAGES if _AUDITED.search(text.lower) else 1
    for page in range(pages):
        titles = [line for line in text.lines(page, page + 1) if len(line) <= _LONGEST_TITLE]
        line = " ".join(titles)
        if named := _ANNUAL_REPORT.search(line):
            after = line[named.end() : named.end() + _YEAR_REACH]
            before = line[max(named.start() - _YEAR_REACH, 0) : named.start()]
            return FilingData(
                company=None if page else next(filter(companies.is_legal_name, titles), None),
                form=ANNUAL_REPORT,
                fiscal_year=_year([before, after, *([] if page else titles)]),
                fiscal_period="FY",
            )
    return None


def _named_period(form: str, phrases: list[str]) -> FilingData:
    """The first phrase that names a period decides. Others that name the same give its year."""
    phrases = [_OUTLOOK.sub("", phrase) for phrase in phrases]
    period = next(filter(None, map(_period, phrases)), None)
    naming = [phrase for phrase in phrases[1:] if period and _period(phrase) == period]
    return FilingData(form=form, fiscal_year=_year([phrases[0], *naming]), fiscal_period=period)


def _period(phrase: str) -> str | None:
    if quarter := _QUARTER.search(phrase):
        number = quarter["after"] or quarter["before"]
        return f"Q{number or ORDINALS[quarter['ordinal'].lower()]}"
    if _HALF_YEAR.search(phrase):
        return "Q2"
    return "FY" if _FULL_YEAR.search(phrase) else None


def _year(phrases: list[str]) -> int | None:
    for phrase in phrases:
        if match := _YEAR.search(_DATE.sub("", phrase)):
            return full_year(match[1] or match[2])
    return None


def _subject(words: str) -> str | None:
    dateline = _DATELINE.match(words)
    words = words[dateline.end() if dateline else 0 :].strip(" ,:–—-").removesuffix(" today")
    return words if _NAME.fullmatch(words) or companies.is_legal_name(words) else None
