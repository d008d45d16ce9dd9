"""The little of CSS that decides what text is seen, and how it is set."""

import re
from dataclasses import dataclass
from functools import lru_cache

_POINTS_PER_UNIT = {"pt": 1.0, "px": 0.75, "in": 72.0, "cm": 28.35, "mm": 2.835, "pc": 12.0}
# Relative lengths are taken against the usual 10-point type and a 540-point line.
_POINTS_PER_UNIT |= {"em": 10.0, "rem": 10.0, "%": 5.4, "": 0.75}
_LENGTH = re.compile(r"(-?(?:\d{1,6}(?:\.\d*)?|\.\d+))(pt|px|in|cm|mm|pc|r?em|%|)")
_FONT_SIZE = re.compile(r"(?<![\d.])[\d.]{1,8}(?:pt|px)")
_BOLD = re.compile(r"\b(?:bold|bolder|[6-9]00)\b")
_PAGE_BREAKS = frozenset({"always", "page", "left", "right", "recto", "verso"})
_CLASS_SELECTOR = re.compile(r"\w*\.([\w-]+)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)

# A gap narrower than this is kerning rather than a space between words.
_WORD_GAP_POINTS = 2.0


@dataclass(slots=True, frozen=True, eq=False)
class Style:
    """What an element sets for itself. None is inherited."""

    hidden: bool
    invisible: bool | None
    """Takes up room but is not drawn. Unlike `hidden`, a child can undo it."""
    block: bool | None
    side_by_side: bool
    """Its children stand in one line, whatever they are."""
    gap: bool
    """Stands apart from the text beside it."""
    bold: bool | None
    italic: bool | None
    size: float | None
    raised: bool
    indent: float
    break_before: bool
    break_after: bool
    position: tuple[float, float] | None
    """Left and top, in points, of an element placed by coordinates."""


@lru_cache(maxsize=8192)
def parse_style(declarations: str) -> Style:
    rules = {}
    for declaration in declarations.lower().replace("!important", "").split(";"):
        name, _, value = declaration.partition(":")
        rules[name.strip()] = value.strip()
    get = rules.get
    display = get("display", "")
    font = get("font", "")
    weight = get("font-weight") or font
    slant = get("font-style") or font
    size = _FONT_SIZE.search(get("font-size") or font)
    indent = _left(rules, "padding") + _left(rules, "margin") + _points(get("text-indent", ""))
    placed = get("position") == "absolute" and "left" in rules and "top" in rules
    return Style(
        hidden=display == "none",
        invisible=rules["visibility"] == "hidden" if "visibility" in rules else None,
        block=not display.startswith(("inline", "table-cell")) if display else None,
        side_by_side=display == "flex" and "column" not in get("flex-direction", ""),
        gap=indent >= _WORD_GAP_POINTS
        or display == "table-cell"
        or (display == "inline-block" and _is_wide(rules)),
        bold=bool(_BOLD.search(weight)) if weight else None,
        italic="italic" in slant if slant else None,
        size=_points(size[0]) if size else None,
        raised=get("vertical-align") == "super"
        or (get("position") == "relative" and _rise(rules) > 1),
        indent=indent,
        break_before=not _PAGE_BREAKS.isdisjoint((get("page-break-before"), get("break-before"))),
        break_after=not _PAGE_BREAKS.isdisjoint((get("page-break-after"), get("break-after"))),
        position=(_points(rules["left"]), _points(rules["top"])) if placed else None,
    )


def class_declarations(stylesheet: str) -> dict[str, str]:
    """The declarations of each class that a rule names alone, as in `.note` or `p.note`."""
    classes: dict[str, list[str]] = {}
    for rule in _COMMENT.sub("", stylesheet).replace("<!--", "").split("}"):
        selectors, _, declarations = rule.partition("{")
        # What ends in a semicolon before the selectors is an `@import` or a `@charset`.
        for selector in selectors.rpartition(";")[2].split(","):
            if match := _CLASS_SELECTOR.fullmatch(selector.strip()):
                classes.setdefault(match[1], []).append(declarations)
    return {name: ";".join(declarations) for name, declarations in classes.items()}


def _points(length: str) -> float:
    match = _LENGTH.match(length)
    return float(match[1]) * _POINTS_PER_UNIT[match[2]] if match else 0.0


def _rise(rules: dict[str, str]) -> float:
    return _points(rules.get("bottom", "")) - _points(rules.get("top", ""))


def _is_wide(rules: dict[str, str]) -> bool:
    return _points(rules.get("width") or rules.get("min-width", "")) >= _WORD_GAP_POINTS


def _left(rules: dict[str, str], box: str) -> float:
    if left := rules.get(f"{box}-left"):
        return _points(left)
    sides = rules.get(box, "").split()
    if not sides:
        return 0.0
    return _points(sides[3] if len(sides) > 3 else sides[1] if len(sides) > 1 else sides[0])
