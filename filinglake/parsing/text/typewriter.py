"""Lines of fixed-width text as positioned fragments, as a typewriter would set them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise

from filinglake.parsing.layout.fragments import Fragment, cell_ranges, is_figure

# Ten-point type at six lines to the inch.
SIZE, CHARACTER_WIDTH, LINE_HEIGHT = 10.0, 6.0, 12.0
RULE_HEIGHT = 4.0
"""A rule parts the lines around it, though less than a blank line does."""
BREAK_HEIGHT = 100.0
"""Ends any table or paragraph."""
LONGEST_LINE = 132
"""EDGAR's limit. Prose that is longer was never wrapped, so each line is a paragraph."""
WIDEST_STRETCH = 4
"""Justified prose has up to this many spaces between words."""
MOST_BLANK_LINES_IN_TABLE = 2
LONGEST_TABBED_CELL = 200
"""Tabs in longer text are indents, not the borders of a spreadsheet's cells."""
PROSE_WORDS, PROSE_SMALL_WORDS = 7, 3
"""A line is prose if it has this many words outside a table, or this many in lower case."""
LABEL_COLUMNS = 16
"""A rule that starts within this many characters of the margin starts under the row labels."""
SHORTEST_SPANNING_RULE = 8
"""In characters. A shorter rule is under one column."""

Range = tuple[int, int]

_TAG = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN|R|TEXT)>", re.IGNORECASE)
_FOOTNOTE_TAG = re.compile(r"<F(\d{1,3})>", re.IGNORECASE)
_RULE = re.compile(r"(?:- ){3,}-|[-=_─━═]{2,}")
_SLASH_MARK = re.compile(r"(?<=[\d)%]) ?([a-z])/")
_NUMBER_MARK = re.compile(r"\(\d{1,2}\)")
_RULE_LINE = "-=_─━═+|* "
_DRAWING = re.compile(r"[-=_─━═]{4,}|[|│]")
_WORD = re.compile(r"\S+")
_LOWER_WORD = re.compile(r" [a-z]{2}")
_SPEAKER = re.compile(r"(?:[A-Z][\w.'’-]* ){0,4}[A-Z][\w.'’-]*(?:, [^:]{1,60})?: ")


def set_type(sheets: list[str]) -> Iterator[list[Fragment]]:
    """The fragments of each sheet. A `<TABLE>` may run on from one to the next."""
    typewriter = _Typewriter()
    for sheet in sheets:
        lines = sheet.split("\n")
        yield typewriter.type_sheet(_align_tabs(lines) if "\t" in sheet else lines)


class _Typewriter:
    def __init__(self) -> None:
        self._in_table = False
        self._first_column: int | None = None
        """Where the table's first `<C>` stands."""
        self._baseline = 0.0

    def type_sheet(self, lines: list[str]) -> list[Fragment]:
        fragments: list[Fragment] = []
        blank_lines = 0
        for line, following in zip(lines, [*lines[1:], ""], strict=True):
            if "<" in line and not (line := self._obey_tags(line)).strip():
                continue
            if not line.strip():
                blank_lines += 1
                if not self._in_table or blank_lines <= MOST_BLANK_LINES_IN_TABLE:
                    self._baseline += LINE_HEIGHT
            elif not _rules(line):
                blank_lines = 0
                fragments += self._type_line(line.rstrip(), _rules(following), fragments[-1:])
        return fragments

    def _obey_tags(self, line: str) -> str:
        for tag in _TAG.finditer(line):
            name = tag[0].upper()
            if name in ("</TABLE>", "<FN>") or (name == "<TABLE>" and self._in_table):
                self._baseline += BREAK_HEIGHT
            if name in ("<TABLE>", "</TABLE>", "<FN>"):
                self._in_table, self._first_column = name == "<TABLE>", None
            elif name in ("<S>", "<C>") and tag.start() > WIDEST_STRETCH:
                self._first_column = self._first_column or tag.start()
        line = _FOOTNOTE_TAG.sub(lambda tag: f"({tag[1]}) ", line)
        return _TAG.sub(lambda tag: " " * len(tag[0]), line)

    def _type_line(self, line: str, rules: list[Range], before: list[Fragment]) -> list[Fragment]:
        ranges = self._cells(line, rules)
        unwrapped = len(ranges) == 1 and ranges[0][1] - ranges[0][0] > LONGEST_LINE
        new_speaker = before and before[0].text[-1] in ".?!" and _SPEAKER.match(line)
        self._baseline += BREAK_HEIGHT if unwrapped or new_speaker else LINE_HEIGHT
        fragments = []
        for start, end in ranges:
            text = " ".join(line[start:end].split())
            if not text or _DRAWING.fullmatch(text):
                continue
            if text[-1] == "/" and is_figure(text):
                text = _SLASH_MARK.sub(r" (\1)", text)
            end = min(end, start + LONGEST_LINE) if unwrapped else end
            left, right = start * CHARACTER_WIDTH, end * CHARACTER_WIDTH
            fragments.append(Fragment(text, left, right, self._baseline, SIZE))
        if rules and fragments and _underline(fragments, rules):
            self._baseline += RULE_HEIGHT
        if unwrapped:
            self._baseline += BREAK_HEIGHT
        return fragments

    def _cells(self, line: str, rules: list[Range]) -> list[Range]:
        indent = len(line) - len(line.lstrip())
        ranges = [(indent + start, indent + end) for start, end in cell_ranges(line[indent:])]
        if len(ranges) > 1:
            ranges = _join_stretched(line, ranges, self._in_table)
        if self._first_column and ranges:
            if len(ranges) > 1 and ranges[1][1] < self._first_column - WIDEST_STRETCH:
                is_mark = _NUMBER_MARK.fullmatch(line, *ranges[1])
                ranges[:2] = [(ranges[0][0], ranges[1][1])] if is_mark else ranges[:2]
            ranges[:1] = _part_label(line, ranges[0], self._first_column)
        if len(rules) > len(ranges) and (self._in_table or len(ranges) > 1):
            ranges = _part_at_rules(line, ranges, rules)
        return ranges


def _rules(line: str) -> list[Range]:
    """Where a line that holds nothing else has its dashes."""
    return [] if line.strip(_RULE_LINE) else [rule.span() for rule in _RULE.finditer(line)]


def _join_stretched(line: str, ranges: list[Range], in_table: bool) -> list[Range]:
    """Undo the splits at the extra spaces that justify prose or follow a full stop."""
    words = len(line.split())
    is_prose = len(_LOWER_WORD.findall(line)) >= PROSE_SMALL_WORDS or (
        words >= PROSE_WORDS and not in_table
    )
    figures = [is_figure(line[start:end]) for start, end in ranges]
    is_prose &= 3 * sum(figures) <= words
    gaps = [line[before[1] : after[0]] for before, after in pairwise(ranges)]
    is_prose &= all(len(gap) <= WIDEST_STRETCH for gap in gaps[1:])
    values = len(ranges)
    while values and figures[values - 1]:
        values -= 1
    joined = ranges[:1]
    for position, gap in enumerate(gaps, start=1):
        start, end = ranges[position]
        if position >= values and (in_table or len(ranges) - values > 1 or len(gap) > 2):
            stretched = False
        elif in_table or not is_prose:
            after_stop = line[start - len(gap) - 1] in ".,:;" and not figures[position]
            stretched = len(gap) == 2 and (line[start].islower() or after_stop)
        else:
            stretched = len(gap) <= WIDEST_STRETCH
        if stretched:
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined


def _part_label(line: str, label: Range, first_column: int) -> list[Range]:
    """A long label may leave only one space before the figures under the `<C>` marks."""
    start, end = label
    if start >= first_column - WIDEST_STRETCH or end <= first_column:
        return [label]
    words = [word.span() for word in _WORD.finditer(line, start, end)]
    first = len(words)
    while first > 1 and words[first - 1][1] > first_column:
        word = line[slice(*words[first - 1])]
        if word != "$" and not is_figure(word):
            return [label]
        first -= 1
    return [(start, words[first - 1][1]), *words[first:]]


def _part_at_rules(line: str, ranges: list[Range], rules: list[Range]) -> list[Range]:
    """Headings one space apart are told apart by the gap between their rules."""
    cuts = [end for (_, end), (start, _) in pairwise(rules) if start - end <= 2]
    cuts = [cut for cut in cuts if line[cut : cut + 1] == " " and line[cut - 1] != "$"]
    parted = []
    for start, end in ranges:
        for cut in cuts[bisect_left(cuts, start + 1) : bisect_left(cuts, end - 1)]:
            parted.append((start, cut))
            start = cut + 1
        parted.append((start, end))
    return parted


def _underline(fragments: list[Fragment], rules: list[Range]) -> bool:
    """Apply the rules under a line. False if they only stress a few words of a paragraph."""
    edges = [(start * CHARACTER_WIDTH, end * CHARACTER_WIDTH) for start, end in rules]
    slack = 2 * CHARACTER_WIDTH
    only = fragments[0]
    if len(fragments) == 1 and abs(edges[0][0] - only.left) <= slack:
        if only.right - edges[-1][1] > slack:
            return False
        only.bold = edges[-1][1] - only.right <= slack and not is_figure(only.text)
    middles = [fragment.middle for fragment in fragments]
    for left, right in edges:
        first, end = bisect_left(middles, left), bisect_left(middles, right)
        # A heading spans what its rule spans, unless the rule starts under the row labels.
        is_long = right - left > SHORTEST_SPANNING_RULE * CHARACTER_WIDTH
        if end - first == 1 and is_long and left > LABEL_COLUMNS * CHARACTER_WIDTH:
            heading = fragments[first]
            if not is_figure(heading.text) or (len(heading.text) == 4 and heading.text.isdigit()):
                if first:
                    left = max(left, fragments[first - 1].right + slack)
                if end < len(fragments):
                    right = min(right, fragments[end].left - slack)
                heading.left, heading.right = min(heading.left, left), max(heading.right, right)
    return True


def _align_tabs(lines: list[str]) -> list[str]:
    """Tabs are stops every eight characters, or else part the cells of a pasted spreadsheet."""
    aligned: list[str] = []
    for _, group in groupby(lines, key=lambda line: bool(line.strip())):
        run = list(group)
        rows = [line.split("\t") for line in run if "\t" in line]
        columns = list(zip(*rows, strict=False))
        widths = [max(map(len, column)) + 2 * WIDEST_STRETCH for column in columns]
        if (
            len(rows) > 1
            and all(len(row) == len(columns) for row in rows)
            and any(cell.strip() for cell in columns[0])
            and max(widths) < LONGEST_TABBED_CELL
        ):
            run = ["".join(map(str.ljust, line.split("\t"), widths)) for line in run]
        aligned += (line.expandtabs() for line in run)
    return aligned
