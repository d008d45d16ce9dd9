"""The headings over each column of a table, from rows of headings that span columns."""

from dataclasses import dataclass, field

from filinglake.parsing.tables.columns import Heading
from filinglake.parsing.tables.marks import without_marks
from filinglake.parsing.tables.period_phrases import is_only_period, parse_period
from filinglake.parsing.tables.scales import is_only_scale_note

MAX_HEADING_ROWS = 9
"""Headings are stacked a few deep; a longer run of rows without numbers is the table's body."""


@dataclass(slots=True)
class Header:
    """The headings over a run of rows. A table that stacks several runs has several."""

    stub: list[str]
    """What stands over the row labels."""
    tiers: list[list[Heading]]
    paths: list[list[str]]
    names: list[list[str]] = field(init=False)
    """The paths without their footnote marks and notes on scale."""

    def __post_init__(self) -> None:
        self.names = [
            [without_marks(text) for text in path if _names_column(text)] for path in self.paths
        ]


def next_header(before: Header, stub: list[str], tiers: list[list[Heading]], count: int) -> Header:
    """Headings inside a table often restate only what changes, such as the period."""
    tiers = _widen(tiers, count)
    if before.tiers:
        widest = max(map(len, tiers))
        if widest < max(map(len, before.tiers)) and widest <= count // 2:
            tiers = _replace_group_tiers(before.tiers, tiers)
        elif len(tiers) < len(before.tiers) and not _has_length(tiers):
            kept = before.tiers[: -len(tiers)]
            dated = any(parse_period(heading.text) for tier in tiers for heading in tier)
            tiers = [tier for tier in kept if _is_open_period(tier) or not dated] + tiers
    return Header(stub, tiers, _heading_paths(tiers, count))


def _replace_group_tiers(old: list[list[Heading]], new: list[list[Heading]]) -> list[list[Heading]]:
    widest = max(map(len, new))
    dated = any(parse_period(heading.text) for tier in new for heading in tier)
    kept = [
        tier
        for tier in old
        if len(tier) > widest
        or (_is_open_period(tier) and not _has_length(new))
        or (not dated and any(parse_period(heading.text) for heading in tier))
    ]
    return sorted(kept + new, key=len)[-MAX_HEADING_ROWS:]


def _has_length(tiers: list[list[Heading]]) -> bool:
    periods = (parse_period(heading.text) for tier in tiers for heading in tier)
    return any(period and period.length for period in periods)


def _is_open_period(tier: list[Heading]) -> bool:
    """Whether a tier says "Year ended June 30" or the like, and leaves the year to another."""
    periods = [parse_period(heading.text) for heading in tier]
    return all(period and not period.years for period in periods)


def _names_column(heading: str) -> bool:
    """A heading like "Shares (in thousands)" does, though its words are all those of a note."""
    return heading.find("(") > 0 or not is_only_scale_note(heading)


def _heading_paths(tiers: list[list[Heading]], count: int) -> list[list[str]]:
    """For each column its headings, outermost first. A heading wrapped over rows is one."""
    paths: list[list[str]] = [[] for _ in range(count)]
    reach: list[tuple[int, int] | None] = [None] * count
    for tier in tiers:
        for text, first, last in tier:
            for column in range(first, last + 1):
                path = paths[column]
                if reach[column] == (first, last) and _runs_on(path[-1], text):
                    path[-1] = f"{path[-1]} {text}"
                else:
                    path.append(text)
                reach[column] = (first, last)
    return paths


def _widen(tiers: list[list[Heading]], count: int) -> list[list[Heading]]:
    """Stretch headings that are centred over a group of columns but only touch some of them."""
    tiers = list(tiers)
    for position in range(len(tiers) - 2, -1, -1):
        tier = tiers[position]
        if sum(heading.last - heading.first + 1 for heading in tier) < count:
            below = _heading_paths(tiers[position + 1 :], count)
            tiers[position] = _over_repeats(tier, below) or _over_dates(tier, below)
    return tiers


def _names_length(heading: str) -> bool:
    period = parse_period(heading)
    return period is not None and period.length is not None and not period.quarter


def _runs_on(above: str, text: str) -> bool:
    return not is_only_scale_note(text) and not is_only_scale_note(above)


def _over_repeats(tier: list[Heading], below: list[list[str]]) -> list[Heading] | None:
    """Where the headings below repeat once for each heading here, each gets one repeat."""
    size, rest = divmod(len(below), len(tier))
    if len(tier) < 2 or size < 2 or rest:
        return None
    shapes = [path[-1:] for path in below]
    if shapes != shapes[:size] * len(tier) or shapes[0] == shapes[1]:
        return None
    groups = [(number * size, number * size + size - 1) for number in range(len(tier))]
    pairs = list(zip(tier, groups, strict=True))
    if any(heading.last < first or heading.first > last for heading, (first, last) in pairs):
        return None
    return [Heading(heading.text, *group) for heading, group in pairs]


def _over_dates(tier: list[Heading], below: list[list[str]]) -> list[Heading]:
    """A heading like "Year ended May 31," also covers the bare years beside those it touches."""
    free = [bool(path) and is_only_period(path[0]) and not _names_length(path[0]) for path in below]
    for heading in tier:
        free[heading.first : heading.last + 1] = [False] * (heading.last - heading.first + 1)
    widened = []
    for text, first, last in tier:
        period = parse_period(text)
        if period and not period.years and is_only_period(text):
            seen = [path[:1] for path in below[first : last + 1]]
            while first and free[first - 1] and below[first - 1][:1] not in seen:
                first -= 1
                free[first] = False
                seen.append(below[first][:1])
            while last + 1 < len(below) and free[last + 1] and below[last + 1][:1] not in seen:
                last += 1
                free[last] = False
                seen.append(below[last][:1])
        widened.append(Heading(text, first, last))
    return widened
