"""The items of the periodic forms and the wording of the statements, from vocabulary.toml."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

ItemKey = tuple[str | None, str]
"""An item's part and number."""


@dataclass(frozen=True, slots=True)
class Item:
    part: str | None
    number: str
    title: str
    heading: re.Pattern[str] | None = None

    @property
    def key(self) -> ItemKey:
        return self.part, self.number


@dataclass(frozen=True, slots=True)
class Statement:
    name: str
    title: str
    lines: list[re.Pattern[str]]
    last: re.Pattern[str]
    signature: list[re.Pattern[str]]


ANNUAL_ITEMS, QUARTERLY_ITEMS = (
    [
        Item(part, number, title, re.compile(heading) if heading else None)
        for part, number, title, heading in _DATA["items"][form]
    ]
    for form in ("annual", "quarterly")
)

STATEMENTS = {
    kind: Statement(
        words["name"],
        words["title"],
        list(map(re.compile, words["lines"])),
        re.compile(words["last"]),
        list(map(re.compile, words.get("signature", []))),
    )
    for kind, words in _DATA["statements"].items()
}


def statements_of(items: list[Item]) -> ItemKey:
    """The part and number of the financial statements."""
    return ("I", "1") if items is QUARTERLY_ITEMS else ("II", "8")


def discussion_of(items: list[Item]) -> ItemKey:
    """The part and number of management's discussion.

    A report that gives it no numbered heading is laid out freely, with a cross-reference index.
    """
    return ("I", "2") if items is QUARTERLY_ITEMS else ("II", "7")
