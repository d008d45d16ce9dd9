"""The periods that a question names, however they are written."""

import re
from dataclasses import dataclass
from datetime import date

from filinglake.parsing.dates import (
    DATE,
    MONTH,
    ORDINAL,
    ORDINALS,
    YEAR,
    full_year,
    month_end,
    month_number,
    parse_date,
)

BARE_YEAR = re.compile(rf"(?<!\d){YEAR}(?!\d)")

_PREFIX = r"(?:fye?|cy|ye|fiscal(?: year)?) ?['’-]?"
_SHORT_YEAR = r"\d\d(?![\d%]|[.,]\d)"
_SPACE = r"\x20"  # A verbose pattern ignores a plain one.
_MENTION = re.compile(
    rf"""(?P<date>{DATE.replace(" ", _SPACE)})
    | \b(?P<month>{MONTH}),?[ ](?:of[ ])?(?P<month_year>{YEAR})(?!\d)
    | (?:(?<![a-z])q[ ]?(?P<quarter>[1-4])(?=\D|$|{YEAR})|(?<![\w-])(?P<quarter_first>[1-4])q
        | (?<![a-z])h(?P<half>[12])(?!\d)|(?<![\w-])(?P<half_first>[12])h)
      (?![a-eg-z])(?:[ ]?['’-]?(?P<its_year>{_SHORT_YEAR}))?
    | \b(?P<ordinal>{ORDINAL})[ -](?:fiscal[ ])?
      (?P<part>quarter|qtr|half)\b
    | \b(?P<middle>mid-?|middle[ ]of)(?=[ ]?{YEAR})
    | (?<![\w$.])(?P<months>six|nine|6|9)(?:[ -]months\b|m(?=[ ](?:fy|{YEAR})))
    | (?:(?<![a-z]){_PREFIX.replace(" ", _SPACE)}|(?<![\d$.,])|(?<=q[1-4]))
      (?P<year>{YEAR})(?![\d%]|[.,]\d)(?:[-/](?P<next_year>{_SHORT_YEAR})(?![-/]))?
    | (?:(?<![a-z]){_PREFIX.replace(" ", _SPACE)}|(?<!\w)['’])(?P<short_year>{_SHORT_YEAR})
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A year that names a security or a deadline says nothing of which report to read.
_DEADLINE_BEFORE = re.compile(r"\b(?:due|matur\w+|expir\w+|until)(?: in| on)? $", re.IGNORECASE)
_SECURITY_AFTER = re.compile(r" (?:senior |convertible )?(?:notes|bonds|debentures)\b", re.I)


@dataclass(frozen=True, slots=True)
class Period:
    year: int | None
    quarter: int | None = None
    day: date | None = None
    """A date, or the last day of a month."""
    whole_month: bool = False

    def __str__(self) -> str:
        if self.day:
            return self.day.strftime("%Y-%m") if self.whole_month else self.day.isoformat()
        return f"{f'Q{self.quarter}' if self.quarter else ''} {self.year or ''}".strip()


def read_periods(question: str) -> tuple[list[Period], str]:
    """The periods, and the question with them spelled as filings do: `2Q23` in words."""
    found: list[tuple[int, Period]] = []

    def spell(mention: re.Match[str]) -> str:
        periods, spelled = _read(mention)
        before = question[max(mention.start() - 20, 0) : mention.start()]
        if not (_DEADLINE_BEFORE.search(before) or _SECURITY_AFTER.match(question, mention.end())):
            found.extend(((mention.start() + mention.end()) // 2, period) for period in periods)
        return f" {spelled} "

    spelled = " ".join(_MENTION.sub(spell, question).split())
    return _with_years(found), re.sub(r" (?=[,.?!;:)])", "", spelled)


def _read(mention: re.Match[str]) -> tuple[list[Period], str]:
    if mention["date"]:
        if day := parse_date(mention["date"]):
            return [Period(day.year, day=day)], f"{day:%B} {day.day}, {day.year}"
        return [], mention[0]
    if mention["month"]:
        day = month_end(int(mention["month_year"]), month_number(mention["month"]))
        return [Period(day.year, day=day, whole_month=True)], f"{day:%B} {day.year}"
    if mention["middle"]:
        return [Period(None, 2)], ""
    if mention["months"]:
        is_half = mention["months"].lower() in ("six", "6")
        return [Period(None, 2 if is_half else 3)], "six months" if is_half else "nine months"
    if written := mention["year"] or mention["short_year"]:
        years = [full_year(written)]
        if mention["next_year"] and full_year(mention["next_year"]) > years[0]:
            years.append(full_year(mention["next_year"]))
        return [Period(year) for year in years], " to ".join(map(str, years))

    if ordinal := (mention["ordinal"] or "").lower():
        number = ORDINALS[ordinal]
        is_half = mention["part"].lower() == "half"
    else:
        half = mention["half"] or mention["half_first"]
        number, is_half = int(half or mention["quarter"] or mention["quarter_first"]), bool(half)
    year = full_year(mention["its_year"]) if mention["its_year"] else None
    spelled = next(word for word, place in ORDINALS.items() if place == number)
    words = f"{spelled} {'half' if is_half else 'quarter'} {year or ''}"
    return [Period(year, min(number * 2, 4) if is_half else number)], words


def _with_years(found: list[tuple[int, Period]]) -> list[Period]:
    """Each quarter takes the nearest year, which is then no period of its own."""
    dated = [(at, period) for at, period in found if period.year]
    periods, taken = [], set()
    for at, period in found:
        if period.year is None and dated:
            where, nearest = min(dated, key=lambda other: abs(other[0] - at))
            if nearest.day:
                continue  # The date says more than the quarter does.
            if nearest.quarter is None:
                taken.add((where, nearest))
            period = Period(nearest.year, period.quarter)
        periods.append((at, period))
    return list(dict.fromkeys(period for at, period in periods if (at, period) not in taken))
