"""The periods in a sentence, with their lengths and places.

Retrieval's reader has already spelled them out ("2Q23" is "second quarter 2023"). It needs only
to know which filing is meant; a figure also needs to know a quarter from a year to date.
"""

import re
from collections.abc import Sequence
from dataclasses import fields, replace

from filinglake.answering.expressions import When
from filinglake.answering.questions.presentation import COUNTS, count_of
from filinglake.parsing.dates import (
    DATE,
    MONTH,
    ORDINAL,
    ORDINALS,
    YEAR,
    month_end,
    month_number,
    parse_date,
)

_MONTHS = {"three": 1, "six": 2, "nine": 3, "twelve": 4, "3": 1, "6": 2, "9": 3, "12": 4}
_WEEKS = {
    "twelve": 1,
    "thirteen": 1,
    "fourteen": 1,
    "sixteen": 1,
    "twenty": 2,
    "thirty": 3,
    "fifty": 4,
}
_WEEKS_IN_QUARTER = 13
_COUNT = rf"(?:\d\d?|{'|'.join(COUNTS)})"
_UNIT = r"(?:fiscal )?(?:year|quarter|period)"

_PIECES = {
    "day": DATE,
    "month": rf"{MONTH} {YEAR}",
    "year": rf"(?<![\d.,$]){YEAR}(?![.,]?\d)",
    "before": rf"(?:(?:same|comparable) {_UNIT} (?:of |in |from )?(?:the |a )?)?"
    rf"(?:(?:prior|previous|preceding)[ -]{_UNIT}|(?:{_COUNT} )?{_UNIT}s?[ -]"
    r"(?:before(?: that)?|earlier|ago|prior)(?! (?:income )?tax))(?: (?:quarter|period))?"
    rf"|(?:same|comparable) {_UNIT} (?:of )?last year",
    "after": rf"(?:next|following) {_UNIT}"
    rf"|(?:{_COUNT} )?{_UNIT}s? (?:after(?: that)?|later)(?=\W*$)",
    "quarter": rf"(?:{ORDINAL}|final) quarter|last quarter(?= (?:of|in) )",
    "half": r"(?:first|second) half",
    "quarters": r"first (?:two|three|2|3) (?:fiscal )?quarters",
    "trailing": r"(?:trailing|last|past) (?:twelve|12)[ -]months?|ltm",
    "months": rf"(?:first )?(?:{'|'.join(_MONTHS)})[ -]months?|9m|6m",
    "weeks": rf"(?:\d\d|{'|'.join(_WEEKS)})(?:[ -][a-z]+)?[ -]weeks?",
    "to_date": r"year[ -]to[ -]date|(?:so|thus) far",
    "span": rf"(?:(?:last|past|trailing) )?(?!one|zero|0|1\b){_COUNT}"
    r"[ -]?(?:fiscal )?(?:years?|yrs?)",
    "last": rf"last {_UNIT}",
    "current": rf"(?:latest|most recent|current|this|that|same) {_UNIT}"
    r"|latest(?! reported)|most recent",
    "whole_year": r"(?:full|whole|entire)[ -](?:fiscal )?year|years? end(?:ed|ing)",
    "a_quarter": r"(?<!over.)(?<!\bon-)quarter(?:ly)?(?![ -](?:over|on|end\b|report))",
}
_PIECE = re.compile(
    "|".join(rf"(?P<{kind}>(?<!\w)(?:{text})(?!\w))" for kind, text in _PIECES.items()), re.I
)
_WITHIN = re.compile(r"(?:[ ,(]|of|in|for|the|fiscal|year|period|end(?:ed|ing)?|on|as|at)*", re.I)
_RANGE = re.compile(
    r" ?(?:[-−]|to|through|thru|until|till) ?(?:the |fiscal |year |end |of )*", re.I
)
_AND = re.compile(r" and (?:the |fiscal |year |end |of )*", re.IGNORECASE)
_UP_TO = re.compile(r"\b(?:through|thru|up to) (?:the |end |of )*$", re.IGNORECASE)
_BETWEEN = re.compile(r"between (?:the |fiscal |years? |end |of )*$", re.IGNORECASE)

LAST = -1000
"""As `When.back`: "last year" is the year before if another is named, and else the latest."""


def find_periods(text: str) -> list[tuple[int, int, When | int]]:
    """Each period, or number of years, with where it starts and ends."""
    found: list[tuple[int, int, When | int]] = []
    for match in _PIECE.finditer(text):
        start, end, piece = *match.span(), _piece(match.lastgroup or "", match[0].lower())
        if found and isinstance(piece, When) and isinstance(before := found[-1][2], When):
            gap = text[found[-1][1] : start]
            # "The nine months to March 2025".
            is_within = _WITHIN.fullmatch(gap) or (gap == " to " and before.length and piece.day)
            if is_within and "," not in gap and (both := _joined(before, piece)):
                found[-1] = found[-1][0], end, both
                continue
            if (
                before.back
                and piece.year
                and text[: found[-1][1]].endswith(("before", "prior"))
                and gap.strip() in ("", "to")
            ):
                found[-1] = found[-1][0], end, replace(piece, back=before.back)
                continue
            between = _AND.fullmatch(gap) and _BETWEEN.search(text[: found[-1][0]][-40:])
            if between or _RANGE.fullmatch(gap):
                start, piece = found[-1][1], replace(piece, through=True)
        is_up_to = _UP_TO.search(text[max(start - 30, 0) : start])
        if isinstance(piece, When) and piece.quarter and not piece.through and is_up_to:
            piece = replace(piece, to_date=True)
        found.append((start, end, piece))
    return found


def completed(whens: Sequence[When]) -> list[When]:
    """Periods that share words: "Q1 and Q2 2023", "second-quarter sales in 2022 and 2023"."""
    dated = [when for when in whens if when.year or when.day]
    partial = [when for when in whens if when not in dated and when.back is None]
    bare = [when for when in dated if when == When(when.year, through=when.through)]
    done: list[When] = []
    for when in whens:
        if when.back == LAST:
            back = (1 if when.length == 1 else 4) if len(whens) > 1 else 0
            done.append(When(length=None if back else when.length, back=back))
        elif when in bare and partial:
            done += [_joined(when, part) or when for part in partial]
        elif when in dated and not bare and (lengths := [p for p in partial if not p.quarter]):
            done.append(_joined(when, lengths[0]) or when)
        elif when not in partial or not dated:
            done.append(when)
        elif not bare and when.quarter:
            done.append(replace(when, year=dated[0].year))
    return done


def _joined(one: When, other: When) -> When | None:
    """The two as one period, unless they contradict each other."""
    if one.back is not None or other.back is not None:
        return None
    if (one.quarter and other == When(length=4)) or (other.quarter and one == When(length=4)):
        return None  # "The fourth quarter and the full year".
    values = {}
    for name in (field.name for field in fields(When)):
        first, second = getattr(one, name), getattr(other, name)
        if first and second and name != "through" and (first != second or name in ("year", "day")):
            return None
        values[name] = first or second
    return When(**values)


def _piece(kind: str, text: str) -> When | int:
    words = re.split(r"[ -]", text)
    quarterly = "quarter" in words and "year" not in words
    match kind:
        case "day":
            return When(day=parse_date(text))
        case "month":
            return When(day=month_end(int(words[1]), month_number(text)), whole_month=True)
        case "year":
            return When(int(text))
        case "before" | "after":
            times = count_of(words[0]) if re.fullmatch(_COUNT, words[0]) else 1
            step = 1 if quarterly or "quarters" in words else 4
            return When(back=times * step * (1 if kind == "before" else -1))
        case "quarter":
            return When(quarter=ORDINALS.get(words[0], 4))
        case "half":
            return When(quarter=2 if words[0] == "first" else 4, length=2)
        case "quarters":
            return When(quarter=count_of(words[1]), to_date=True)
        case "trailing":
            return When(length=4, to_date=True)
        case "months":
            length = _MONTHS[next(w.removesuffix("m") for w in words if w != "first")]
            return When(
                quarter=length if words[0] == "first" or length in (2, 3) else None, length=length
            )
        case "weeks":
            by_number = round(int(words[0]) / _WEEKS_IN_QUARTER) if words[0].isdecimal() else 0
            return When(length=by_number or _WEEKS.get(words[0]))
        case "span":
            return count_of(re.findall(_COUNT, text)[0])
        case "last" | "current":
            return When(length=1 if quarterly else None, back=LAST if kind == "last" else 0)
    return {"to_date": When(to_date=True), "whole_year": When(length=4)}.get(kind, When(length=1))
