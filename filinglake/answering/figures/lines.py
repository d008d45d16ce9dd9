"""The rules that tell a statement's rows apart."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from filinglake.retrieval.vocabulary.catalog import LineItem, vocabulary


@dataclass(frozen=True, slots=True)
class Rule:
    """An entry of lines.toml, which explains the fields."""

    rows: Sequence[tuple[re.Pattern[str], re.Pattern[str] | None]]
    unless: re.Pattern[str]
    parts: re.Pattern[str] | None = None
    parts_need: str = ""
    otherwise: str | None = None
    sign: Literal["printed", "cost", "tax"] = "printed"
    optional: bool = False
    notes: bool = False


@cache
def line_data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("lines.toml").read_text("utf-8"))


@cache
def line_items() -> dict[str, LineItem]:
    """The vocabulary's, and then the calculator's own."""
    items = dict(vocabulary().items)
    for id, entry in line_data()["items"].items():
        own = {key: entry[key] for key in ("statements", "labels") if key in entry}
        items[id] = replace(items[id], **own) if id in items else LineItem(id, **own)
    return items


@cache
def rule_for(id: str) -> Rule:
    entry = dict(line_data()["items"].get(id, {}))
    pairs: list[Any] = [
        [row, None] if isinstance(row, str) else row for row in entry.get("rows", [])
    ]
    patterns: dict[str, Any] = {
        "rows": [(_ending(row), need and _pattern(need)) for row, need in pairs],
        "unless": _pattern("|".join(filter(None, [line_data()["never"], entry.get("unless")]))),
        "parts": _ending(entry["parts"]) if "parts" in entry else None,
    }
    return Rule(**{key: entry[key] for key in Rule.__slots__ if key in entry} | patterns)


def is_balance_item(id: str) -> bool:
    return id in line_items() and line_items()[id].statements[0] == "balance"


def name_of(id: str) -> str:
    return line_data()["items"].get(id, {}).get("name") or id.replace("_", " ")


def _pattern(text: str) -> re.Pattern[str]:
    words = line_data()["words"]
    return re.compile(re.sub(r"<(\w+)>", lambda name: words[name[1]], text))


def _ending(text: str) -> re.Pattern[str]:
    return _pattern(rf"(?:^| > )(?:{text})$")
