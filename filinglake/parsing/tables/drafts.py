"""The first pass over a document: its tables' shapes, captions and ties to each other."""

import re
from dataclasses import dataclass, field

from filinglake.parsing.blocks import BlockPage, Grid, TextBlock
from filinglake.parsing.tables.captions import (
    Caption,
    is_prose,
    read_caption,
    read_footnotes,
    standing_note,
)
from filinglake.parsing.tables.entries import join_strays
from filinglake.parsing.tables.frame import Row, build_frame
from filinglake.parsing.tables.headers import Header
from filinglake.parsing.tables.layout_grids import as_text, is_table
from filinglake.parsing.tables.row_paths import join_wrapped_labels
from filinglake.parsing.tables.scales import ScaleNote, heading_scale_note, is_only_scale_note

_CONTINUED = re.compile(r"\bcont(?:inued|['’]d|\.)", re.IGNORECASE)
_SECOND_SIDE = re.compile(r"liabilities|(?:share|stock)holders|equity", re.IGNORECASE)
# Between the parts of one table stand at most a footer, a header and a repeated caption.
_MAX_BLOCKS_BETWEEN_PARTS = 8


@dataclass(slots=True)
class Draft:
    page: int
    rows: list[Row]
    column_count: int
    caption: Caption = field(default_factory=Caption)
    note: ScaleNote | None = None
    has_own_note: bool = False
    """The note is the table's, not one that stands for a whole section."""
    currency: str | None = None
    """Of the first symbol in the table."""
    footnotes: list[str] = field(default_factory=list)
    continues: int | None = None


def draft_tables(pages: list[BlockPage]) -> list[list[TextBlock | Draft]]:
    """Each page's blocks, with its grids as text or as drafts of tables."""
    drafted = [_draft_page(page, number) for number, page in enumerate(pages, 1)]
    blocks = [block for page in drafted for block in page]
    between: list[TextBlock] = []
    previous: Draft | None = None
    standing: ScaleNote | None = None
    count = 0
    for block in blocks:
        if isinstance(block, TextBlock):
            between.append(block)
            continue
        standing = standing_note(between) or standing
        block.caption = read_caption(between, block.rows[0].header.stub)
        block.currency = _first_currency(block)
        block.note = _combine(_own_note(block), block.caption.note)
        if previous:
            previous.footnotes = read_footnotes(between)
            if _carry_over(previous, block, between) and block.page == previous.page + 1:
                block.continues = count - 1
        block.has_own_note = block.note is not None
        block.note = _combine(block.note, standing)
        previous, between, count = block, [], count + 1
    if previous:
        previous.footnotes = read_footnotes(between)
    return drafted


def _draft_page(page: BlockPage, number: int) -> list[TextBlock | Draft]:
    blocks: list[TextBlock | Draft] = []
    for block in page.blocks:
        if not isinstance(block, Grid):
            blocks += [block] if block.text else []
            continue
        rows = [entries for entries in map(join_strays, block.rows) if entries]
        frame = build_frame(rows) if is_table(rows) else None
        if frame is None:
            blocks += as_text(rows)
        else:
            blocks += as_text(frame.above)
            blocks.append(Draft(number, join_wrapped_labels(frame.rows), frame.column_count))
            blocks += as_text(frame.below)
    return blocks


def _first_currency(draft: Draft) -> str | None:
    figures = (entry.figure for row in draft.rows for _, entry in row.values)
    return next((figure.currency for figure in figures if figure and figure.currency), None)


def _own_note(draft: Draft) -> ScaleNote | None:
    """A note inside the table that is for all of it."""
    first = draft.rows[0]
    texts = list(first.header.stub)
    if not first.values and is_only_scale_note(first.label):
        texts.append(first.label)
    for tier in first.header.tiers:
        # Over a single column of several, a note is for that column alone.
        if len(tier) == 1 and (tier[0].last > tier[0].first or "except" in tier[0].text):
            texts.append(tier[0].text)
    return next(filter(None, map(heading_scale_note, texts)), None)


def _combine(near: ScaleNote | None, far: ScaleNote | None) -> ScaleNote | None:
    """A note on shares alone leaves the amounts to a note further away."""
    if near and far and near.amounts is None:
        return near._replace(amounts=far.amounts, currency=far.currency)
    return near or far


def _carry_over(previous: Draft, draft: Draft, between: list[TextBlock]) -> bool:
    """Give a table what it leaves to the one just before. True if the two are one table."""
    # Printing can leave a blank page between two tables that follow each other.
    if draft.page > previous.page + (1 if between else 2):
        return False
    header, before = draft.rows[0].header, previous.rows[-1].header
    caption, earlier = draft.caption, previous.caption
    note = previous.note if previous.has_own_note else None
    same_headings = bool(header.tiers) and header.paths == before.paths
    is_alike = draft.currency is not None and draft.currency == previous.currency
    if is_alike and (caption.title is None or (same_headings and draft.page == previous.page)):
        draft.note = draft.note or note
    apart = between[len(previous.footnotes) :]
    if len(apart) > _MAX_BLOCKS_BETWEEN_PARTS or any(map(is_prose, apart)):
        return False
    if caption.title is None or (draft.page == previous.page and draft.currency):
        draft.note = draft.note or note
    if caption.title is None:
        caption.period = caption.period or earlier.period
    if draft.column_count != previous.column_count:
        return False
    if caption.statement and caption.statement != earlier.statement:
        return False
    if header.tiers and not (same_headings and _is_same_title(caption, earlier, apart)):
        return False
    if not header.tiers or header.stub == before.stub:
        _lend_header(before, draft)
    draft.note = draft.note or note
    draft.currency = draft.currency or previous.currency
    caption.period = caption.period or earlier.period
    caption.statement = earlier.statement
    if caption.title is None or draft.page > previous.page:
        caption.title = earlier.title or caption.title
    return True


def _is_same_title(caption: Caption, earlier: Caption, apart: list[TextBlock]) -> bool:
    return (
        caption.title in (None, earlier.title)
        or caption.statement is not None
        or any(_CONTINUED.search(block.text) for block in apart)
        or (earlier.statement == "balance_sheet" and bool(_SECOND_SIDE.match(caption.title or "")))
    )


def _lend_header(header: Header, draft: Draft) -> None:
    missing = draft.rows[0].header
    for row in draft.rows:
        if row.header is missing:
            row.header = header
