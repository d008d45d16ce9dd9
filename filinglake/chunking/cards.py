"""A page's card: a rule-made digest that says what the page is about."""

from collections.abc import Sequence

from filinglake.chunking.chunks import Chunk, PageBlock, sentences
from filinglake.chunking.table_text import labels, table_lines
from filinglake.chunking.window import PROSE_CHARACTERS, Passage, TokenCounter, fit

# Every page pays to embed its card, so a card stays well short of the window.
_CARD_TOKENS = 160
# Enough of a paragraph's first sentence to give its subject.
_LEAD_CHARACTERS = 160


def page_card(
    section: str | None, blocks: Sequence[PageBlock], count: TokenCounter, limit: int
) -> Chunk:
    """Headings and table titles come first, then row labels, then leading sentences."""
    titles = section.split(" > ")[-2:] if section else []
    rows, leads = [], []
    for block in blocks:
        if block.kind == "heading":
            titles.append(block.text.lstrip("# "))
        elif block.kind == "table":
            titles += (block.caption or "").split("\n")[:1]
            rows += labels(table_lines(block.text)[1])
        else:
            leads.append(_shortened(next(sentences(block.text), "").strip(), _LEAD_CHARACTERS))
    digest = "; ".join(part for part in dict.fromkeys(titles + rows + leads) if part)
    digest = _shortened(digest, int(min(_CARD_TOKENS, limit) * PROSE_CHARACTERS))
    for passage, tokens in fit([Passage("card", section, (digest,))], count, limit):
        return Chunk("card", section, passage.text, tokens, passage.text)
    return Chunk("card", section, "", 0, "")


def _shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[:characters].rsplit(" ", 1)[0]
