"""Walks a document's blocks and keeps track of the section that each is in."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.identity.forms import TRANSCRIPT
from filinglake.parsing.structure import headings
from filinglake.parsing.structure.cross_references import indexed_items
from filinglake.parsing.structure.items import Place, find_items, is_item_number_alone, items_of
from filinglake.parsing.structure.statements import Found, PageBlocks, is_notes_title
from filinglake.parsing.structure.vocabulary import Item, ItemKey, discussion_of, statements_of

# Deeper headings than this would make a section's name a paragraph.
_HEADINGS_KEPT = 2
_LONGEST_LINE = 200
# An exhibit's number stands at the top of its first page.
_EXHIBIT_POSITIONS = 3

_LANDMARK = re.compile(
    r"(?P<signatures>signatures?$)"
    r"|(?P<exhibit>exhibit index(?:$| ?\()|index (?:to|of) exhibits$)"
    r"|(?P<audit_report>(?:reports? of )?independent (?:registered |certified )?(?:public )?"
    r"(?:accounting firm|accountants|auditors?)(?:['’]s?)?(?: report)?$)"
    r"|(?P<schedule>schedule (?:i{1,3}|iv|v)\b(?:$| ?[.:–—-]))"
    r"|(?P<index>index to (?:the )?(?:consolidated )?financial statements)"
)
_EXHIBIT = re.compile(
    r"(?:exhibit|ex-) ?(?:no\. )?\(?(\d{1,3}(?:\.\w[\w.]{0,7})?(?: ?\(\w{1,3}\)){0,3})\)?"
)
_RUN_IN_CAPITALS = re.compile(r"[A-Z][A-Z ,&'’()-]{8,120}(?=\. [A-Z])")
_CONTENTS = ("Table of Contents",)
# The annual report to shareholders and press releases are read like the form itself.
_PROSE_EXHIBITS = ("13", "99")
_COVER_END = re.compile(
    r"by check ?mark|aggregate market value|documents incorporated by reference", re.I
)
_SIGNED = re.compile(r"/s/|\bdirector\b|attorney.in.fact|duly (?:caused|authorized)", re.I)


class Placed(NamedTuple):
    path: tuple[str, ...]
    """The block's section, outermost first."""
    is_heading: bool
    kind: str
    """The kind of page that such blocks make."""


def outline(
    pages: list[PageBlocks],
    labels: list[str | None],
    form: str | None,
    cover: int | None,
    contents: dict[int, range],
    statements: list[Found],
) -> list[list[Placed]]:
    """The place of every block."""
    items = find_items(pages, form, contents) if cover is not None or items_of(form) else {}
    headed = set(items)
    numbered = {item.key for item in items.values() if item.number}
    items = indexed_items(pages, labels, items_of(form), numbered) | items
    indexed = items.keys() - headed
    walk = _Walk(
        known=items_of(form),
        numbered=numbered,
        body=headings.body_size(b for page in pages for b in page if isinstance(b, TextBlock)),
        is_transcript=form == TRANSCRIPT,
        has_exhibits=cover is not None,
    )
    if exhibit := _EXHIBIT.match((form or "").lower()):
        walk.open_exhibit(exhibit[1])
    opened: dict[Place, Found] = {(each.page, each.position): each for each in statements}
    statement_pages = {each.page for each in statements}
    placed = []
    for index, page in enumerate(pages):
        listed = contents.get(index, ())
        on_cover = index == cover or (index - 1 == cover and not listed and _continues_cover(page))
        if on_cover:
            walk.enter(None, "cover")
        else:
            walk.turn_to(page, has_list=bool(listed), has_statement=index in statement_pages)
        row = []
        for position, block in enumerate(page):
            is_heading = False
            if (index, position) in indexed:
                walk.follow_index(items[index, position])
            if statement := opened.get((index, position)):
                walk.open_statement(statement)
                is_heading = isinstance(block, TextBlock) and not statement.continued
            if (index, position) in headed:
                is_heading = walk.open_item(items[index, position], block)
            elif isinstance(block, TextBlock) and not (is_heading or position in listed):
                is_heading = walk.read(block, position, on_cover)
            if position in listed:
                row.append(Placed(walk.list_path(), is_heading, "contents"))
            else:
                row.append(Placed(walk.path, is_heading, walk.kind))
        placed.append(row)
    return placed


def _continues_cover(page: PageBlocks) -> bool:
    return any(isinstance(block, TextBlock) and _COVER_END.search(block.text) for block in page)


def _exhibit_number(texts: list[str], is_signed: bool) -> str | None:
    """The number at the top of an exhibit's first page. In a list of exhibits there are several."""
    numbers = [_EXHIBIT.match(text[:_LONGEST_LINE].lower()) for text in texts]
    for text, number in zip(texts[:_EXHIBIT_POSITIONS], numbers, strict=False):
        if number is None:
            continue
        title = text[number.end() :].strip(" .:–—-")
        if not title or (is_signed and title[0].isupper() and sum(map(bool, numbers)) == 1):
            return number[1]
    return None


@dataclass(slots=True)
class _Walk:
    known: list[Item]
    numbered: set[ItemKey]
    """The items that have a heading with their number."""
    body: float
    is_transcript: bool
    has_exhibits: bool

    path: tuple[str, ...] = ()
    kind: str = "text"
    _item: Item | None = None
    _top: tuple[str, ...] = ()
    """The part and item, or a section outside them such as an exhibit."""
    _note: str | None = None
    _note_number: int = 0
    _headings: list[tuple[headings.Rank, str]] = field(default_factory=list)
    _title_follows: bool = False
    _after_statement: bool = False
    _in_exhibit: bool = False
    _is_signed: bool = False
    _has_statements: bool = False

    def enter(self, section: Item | str | None, kind: str = "text") -> None:
        self._item = section if isinstance(section, Item) else None
        if isinstance(section, Item):
            part = f"Part {section.part}" if section.part else None
            item = f"Item {section.number}. {section.title}".strip() if section.number else None
            self._top = tuple(filter(None, (part, item)))
        else:
            self._top = (section,) if section else ()
        self._after_statement = False
        self._within(None, kind)

    def turn_to(self, page: PageBlocks, has_list: bool, has_statement: bool) -> None:
        """Ends the sections that only a page's turning ends, and opens an exhibit."""
        texts = [block.text for block in page if isinstance(block, TextBlock)]
        if has_list and self.kind == "cover":
            self.enter(None)
        if self._after_statement and page and not has_statement:
            self._within(None, "text")
        # Within the items, "Exhibit 2" is a chart's caption.
        is_after = not self.known or self._is_signed or self._in_exhibit or self.kind == "exhibit"
        if self.has_exhibits and is_after and (number := _exhibit_number(texts, self._is_signed)):
            self.open_exhibit(number)
        elif self.kind == "signatures" and texts and not any(map(_SIGNED.search, texts)):
            if self.known and self._has_statements:
                self.enter("Exhibits", "exhibit")
            else:
                self.enter(None)

    def list_path(self) -> tuple[str, ...]:
        """The headings above the report's own contents are its title, and open no section."""
        if not self._top:
            self.enter(None)
        return self.path or _CONTENTS

    def open_exhibit(self, number: str) -> None:
        is_prose = number.startswith(_PROSE_EXHIBITS)
        self.enter(f"Exhibit {number}", "text" if is_prose else "exhibit")
        self._in_exhibit = True
        # The form's items may only point here, where their text stands under its own titles.
        self.numbered = set() if number.startswith("13") else {discussion_of(self.known)}

    def follow_index(self, item: Item) -> None:
        if item != self._item:
            self.enter(item)

    def open_item(self, item: Item, block: object) -> bool:
        text = block.text if isinstance(block, TextBlock) else ""
        current = self._item
        # A heading that is repeated at the top of later pages changes nothing.
        repeats = current and current.part == item.part and item.number in ("", current.number)
        if self._in_exhibit:
            return self._read_unnumbered_item(item.title) and len(text) <= _LONGEST_LINE
        if not repeats:
            self.enter(item, "exhibit" if item.title.lower().startswith("exhibit") else "text")
        self._title_follows = is_item_number_alone(text)
        return len(text) <= _LONGEST_LINE

    def open_statement(self, statement: Found) -> None:
        self._enter_statements_item()
        self._within(statement.title, "text")
        self._after_statement = self._has_statements = True
        self._note_number = 0

    def read(self, block: TextBlock, position: int, on_cover: bool) -> bool:
        """Moves on to the section that the block opens, and says whether it is a heading."""
        text = block.text
        is_line = len(text) <= _LONGEST_LINE
        if self._title_follows:
            self._title_follows = False
            if is_line and self._item and text.startswith(self._item.title):
                return True
        if on_cover and self.kind == "cover":
            return False
        if self.is_transcript and (name := headings.speaker(block)):
            self.enter(name)
            return is_line and ": " not in text
        if is_line and self._read_landmark(block, position):
            return True
        may_be_note = self.kind == "note" or self._after_statement
        if may_be_note and (note := headings.note_title(block, self._note_number, self.body)):
            self._note_number = note[0]
            self._after_statement = False
            self._within(note[1], "note")
            return is_line
        rank = headings.heading_rank(block, self.body)
        if rank is None and discussion_of(self.known) not in self.numbered:
            run_in = _RUN_IN_CAPITALS.match(text)
            if run_in and not self._read_unnumbered_item(run_in[0]):
                self._push((0, round(self.body), True, True), run_in[0])
            return False
        if rank and not self._read_unnumbered_item(text):
            self._push(rank, text)
        return rank is not None

    def _read_landmark(self, block: TextBlock, position: int) -> bool:
        lower = block.text.lower()
        if self._in_exhibit and position < _EXHIBIT_POSITIONS and _EXHIBIT.fullmatch(lower):
            return True
        if "notes to" in lower and is_notes_title(block.text):
            if self.kind != "note" and (self._after_statement or headings.stands_out(block)):
                self._enter_statements_item()
                self._after_statement = False
                self._within("Notes to Financial Statements", "note")
            return self.kind == "note"
        landmark = _LANDMARK.match(lower)
        if landmark is None or (self._in_exhibit and self.kind == "exhibit"):
            return False
        if landmark.lastgroup in ("signatures", "exhibit"):
            self.enter(landmark[0].title().rstrip(" ("), landmark.lastgroup)
            self._is_signed |= landmark.lastgroup == "signatures"
        elif not headings.stands_out(block) and position:
            return False
        else:
            if self._is_past_the_items() and not self._has_statements:
                self._enter_statements_item()
            self._within(block.text, "audit_report" if landmark["audit_report"] else "text")
        return True

    def _read_unnumbered_item(self, heading: str) -> bool:
        """Some companies title their items in their own order, without the numbers."""
        lower = heading.lower().rstrip(".")
        item = next((i for i in self.known if i.heading and i.heading.match(lower)), None)
        if item is None:
            return False
        key, discussion = item.key, discussion_of(self.known)
        if self._is_signed and not self._has_statements and key == discussion:
            # The form only pointed to the annual report, which is bound in behind it.
            self._in_exhibit = True
            self.numbered = set()
        elif self.numbered & {key, discussion}:
            return False
        # Notes have headings such as "Description of Business" and "Legal Proceedings" too.
        if self.kind == "note" and (item.number == "1" or lower.count(" ") < 2):
            return False
        if item != self._item:
            self.enter(item, "exhibit" if lower.startswith("exhibit") else "text")
        return True

    def _is_past_the_items(self) -> bool:
        return self._item is None or self._item.part in ("III", "IV")

    def _enter_statements_item(self) -> None:
        """The statements belong to their item even where it only points to them."""
        if not self.known:
            if self.kind in ("signatures", "exhibit") and not self._in_exhibit:
                self.enter(None)
            return
        key = statements_of(self.known)
        if not (self._item and self._item.key == key):
            self.enter(next(item for item in self.known if item.key == key))

    def _within(self, note: str | None, kind: str) -> None:
        self._note, self.kind = note, kind
        self._headings.clear()
        self.path = (*self._top, note) if note else self._top

    def _push(self, rank: headings.Rank, text: str) -> None:
        if self.kind == "cover":
            self.kind = "text"
        while self._headings and self._headings[-1][0] <= rank:
            self._headings.pop()
        self._headings.append((rank, text.rstrip(" .:").replace(" > ", " ")))
        titles = [title for _, title in self._headings[-_HEADINGS_KEPT:]]
        self.path = (*self._top, *([self._note] if self._note else []), *titles)
