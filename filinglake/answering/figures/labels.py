"""The cell of one filing whose headings say what a question says, for items with no rule."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from filinglake.answering.expressions import Label
from filinglake.answering.figures.headings import (
    idle_words,
    label_words,
    same_words,
)
from filinglake.answering.figures.lines import is_balance_item, line_items
from filinglake.answering.figures.periods import Period
from filinglake.answering.figures.rows import (
    Fact,
    cells_at,
    is_balance,
    kind_of,
    own_column_words,
    signed_by_label,
    the_one,
)
from filinglake.answering.questions.words import content_words
from filinglake.answering.shelf import Report, Row, Sheet
from filinglake.parsing.model import Cell

WordSet = frozenset[str]

_MOVEMENT = frozenset({"change", "increase", "decrease"})
_OUTLAY = re.compile(
    r"\b(?:expense|cost|charge|purchase|(?:re)?payment|paid|repurchase|addition|dividend)\b"
)
_TWO_SIDED = re.compile(r"\b(?:income(?! tax)|gain|benefit|proceed|sale of|credit|maturity)\b")
_LONG_LABEL = 3
# A title may have a few words of its own, such as "segment results". A sentence is no title.
_TITLE_SLACK = 3
# A heading of a statement's part, such as "Current assets", doesn't alter the rows below it.
_STATEMENTS_OF_ROWS = ("income", "balance", "cash_flow", "comprehensive")


def find_label(
    report: Report, label: Label, period: Period, named: Sequence[str], original: bool
) -> list[Fact]:
    """The best match, or none. Raises AmbiguousError if the best matches differ."""
    matcher = _Matcher(label, content_words(report.filing.company or ""))
    sheets = list(report.sheets.values())
    statements = [sheet for sheet in sheets if sheet.statement in (named or _STATEMENTS_OF_ROWS)]
    others = [sheet for sheet in sheets if not sheet.statement]
    for group in (statements, others):
        by_doubt: dict[tuple[int, int], list[Fact]] = defaultdict(list)
        for row in (row for sheet in group if matcher.may_hold(sheet) for row in sheet.rows):
            for cell in cells_at(row, period) if matcher.says_no_more(row) else ():
                if (doubt := matcher.doubt(row, cell)) is not None:
                    by_doubt[doubt, -matcher.shared(row)].append(
                        Fact(row, cell, _signed(row, cell))
                    )
        if by_doubt:
            best = by_doubt[min(by_doubt)]
            # A share of the total, or a change, often stands beside the amount.
            amounts = [fact for fact in best if fact.cell.unit != "percent"]
            return the_one(amounts or best, f"“{label.text}”", original)
    return []


class _Matcher:
    def __init__(self, label: Label, company: WordSet) -> None:
        self._label = label
        self._required = same_words(label.required)
        self._said = same_words(label.required | label.optional)
        self._line_names = _names(label.line) if label.line else []
        self._allowed = self._said.union(company, *self._line_names)

    def may_hold(self, sheet: Sheet) -> bool:
        return self._required - idle_words() <= sheet.words

    def says_no_more(self, row: Row) -> bool:
        return bool(row.path) and label_words(row.path[-1])[0] <= self._allowed

    def shared(self, row: Row) -> int:
        """ "Total of all other assets" uses more of the question's words than "Other assets"."""
        return len((label_words(row.path[-1])[1] - idle_words()) & self._said)

    def doubt(self, row: Row, cell: Cell) -> int | None:
        """0 where the headings say just what the question does; None where they differ."""
        sheet = row.sheet
        column = own_column_words(row, cell)
        if not column - idle_words() <= self._allowed:
            return None
        needed, own = label_words(row.path[-1])
        parents = [label_words(heading) for heading in row.path[:-1]]
        fitting = [words for must, words in parents if must <= self._allowed]
        all_parents = frozenset().union(*(words for _, words in parents))
        is_movement = sheet.statement == "cash_flow" and all_parents & _MOVEMENT
        if is_movement and not self._allowed & _MOVEMENT:
            return None
        if self._label.line and not self._names_line(row, cell, [own, column, *fitting]):
            return None

        # "Expense" is idle in a label, but a question that says it doesn't mean the asset.
        required = self._required - ({"expense"} if sheet.statement == "income" else set())
        # In a note, a heading above the row says what it is, unless the label is long enough to.
        is_explained = sheet.statement or len(fitting) == len(parents) or len(needed) >= _LONG_LABEL
        if not is_explained:
            return None
        if self._label.whole_row:
            return 0 if required <= own and needed else None
        said = own.union(column, *fitting)
        if sheet.statement:
            tiers = [own | column, said, said | all_parents]
            return next((at for at, words in enumerate(tiers) if required <= words), None)
        if required <= said:
            return 0
        # The rest may be in the title, as with a segment's own table.
        named_here = required & said or self._label.line
        rest = required - said
        titles = (label_words(text)[1] for text in sheet.titles)
        is_titled = any(
            rest <= words and len(words) <= len(rest) + _TITLE_SLACK for words in titles
        )
        return 1 if named_here and is_titled else None

    def _names_line(self, row: Row, cell: Cell, headings: list[WordSet]) -> bool:
        item = line_items()[self._label.line or ""]
        sheet, is_held = row.sheet, is_balance(row, cell)
        if kind_of(cell.unit) != item.unit or is_held != is_balance_item(item.id):
            return False
        titles = [label_words(text)[1] for text in sheet.titles[:1]]
        return any(name <= words for name in self._line_names for words in (*headings, *titles))


@cache
def _names(id: str) -> list[WordSet]:
    return list({label_words(text)[0] for text in line_items()[id].labels})


def _signed(row: Row, cell: Cell) -> float:
    """An outlay is positive, even where the statement prints all such in parentheses."""
    always_negative = all((other.value or 0) <= 0 for other in row.cells)
    label = row.key.split(" > ")[-1]
    heading = row.key if row.sheet.statement == "income" and "income" not in row.key else label
    if always_negative and _OUTLAY.search(heading) and not _TWO_SIDED.search(label):
        return abs(cell.value or 0)
    return signed_by_label(row, cell)
