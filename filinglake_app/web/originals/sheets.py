"""Cuts an HTML or text document into the pages that the lake has, and highlights words on one.

The readers keep no positions in such a file. So the lake's words are aligned with the document's,
and each cut is made between the last word of one page and the first word of the next.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise

from filinglake_app.web.originals.sanitising import clean, safe_markup
from filinglake_app.web.originals.words import WORD, Range, Words, align

_TAG = re.compile(r"<(/?)(\w+)[^>]*>")
_EMPTY_ELEMENTS = {"br", "col", "hr", "img", "wbr"}
# Filings change fonts in the middle of a word. A tag that moves its text stands between two.
_IN_WORD = r"</?(?:span|font|[biu])\b(?![^>]*(?:position|padding|margin|display|width))[^>]*>"
_TOKEN = re.compile(rf"<[^>]*>|&\w+;|({WORD}(?:(?:{_IN_WORD}){{1,6}}{WORD})*)")
_BREAK = re.compile(r"break-(before|after)\s*:\s*(?:always|page|left|right)", re.IGNORECASE)
_PICTURE = re.compile(r"<img[^>]*>")
_TEXT = re.compile(r"(<[^>]*>)|([^<]+)")
# Typewritten text is lit line by line, without its indents.
_LINES = re.compile(r"(<[^>]*>)|([^<\s](?:[^<\n]*[^<\s])?)")
_PLAIN_CUT, _RULE, _PAGE_BREAK = range(3)
# A page ends where words match in a row: a lone word may have matched a footer's.
_SURE_RUN = 2
# Words that the lake leaves out, such as footnote marks, don't interrupt a highlight.
_BRIDGED_WORDS = 3
_OPENING, _CLOSING = '$€£([“"-−', '%)].,:”"'


def cut_sheets(data: bytes, format_: str, pages: Sequence[str]) -> list[str]:
    """The sanitised HTML of each page, given the lake's text of each. Empty if it wasn't found."""
    markup = safe_markup(data, format_)
    extents = _with_pictures(_extents(_words(markup), pages), markup, len(pages))
    gaps = [(before[1], after[0]) for before, after in pairwise(extents.values())]
    cuts = [(0, ""), *_cuts(markup, gaps), (len(markup), "")]
    sheets = [""] * len(pages)
    for number, ((start, opened), (end, _)) in zip(extents, pairwise(cuts), strict=False):
        sheets[number] = opened + markup[start:end]
    return sheets


def highlighted(sheet: str, text: str, highlights: Mapping[str, Sequence[Range]]) -> str:
    """`highlights` are ranges of the lake's `text` of the page, by class. Later ones win."""
    sheet = clean(sheet)
    ours, theirs = Words.of(text), _words(sheet)
    places = align(ours.texts, theirs.texts)
    classes: dict[int, str] = {}
    for name, ranges in highlights.items():
        for each in ranges:
            found = [places[at] for at in ours.within(*each) if at in places]
            classes |= dict.fromkeys(found, name)
            for first, last in pairwise(found):
                if last - first <= _BRIDGED_WORDS + 1:
                    classes |= dict.fromkeys(range(first, last), name)
    parts, done = [], 0
    pieces = _LINES if "<pre" in sheet else _TEXT
    for kind, run in groupby(range(len(theirs.ranges)), classes.get):
        if kind:
            words = list(run)
            start, end = theirs.ranges[words[0]][0], theirs.ranges[words[-1]][1]
            while start > done and sheet[start - 1] in _OPENING:
                start -= 1
            while end < len(sheet) and sheet[end] in _CLOSING:
                end += 1
            parts += [sheet[done:start], _marked(sheet[start:end], kind, pieces)]
            done = end
    return "".join([*parts, sheet[done:]])


def _marked(markup: str, kind: str, pieces: re.Pattern[str]) -> str:
    def wrap(piece: re.Match[str]) -> str:
        is_text = piece[2] and piece[2].replace("&nbsp;", "").strip()
        return f'<mark class="{kind}">{piece[0]}</mark>' if is_text else piece[0]

    return pieces.sub(wrap, markup)


def _words(markup: str) -> Words:
    found = [token for token in _TOKEN.finditer(markup) if token[1]]
    texts = (_TAG.sub("", word[0]) if "<" in word[0] else word[0] for word in found)
    return Words(list(map(str.casefold, texts)), [word.span() for word in found])


def _extents(theirs: Words, pages: Sequence[str]) -> dict[int, Range]:
    """From the first to the last word of each page that was found."""
    by_page = [Words.of(page).texts for page in pages]
    places = align([word for page in by_page for word in page], theirs.texts)
    extents = {}
    for number, (start, end) in enumerate(pairwise([0, *accumulate(map(len, by_page))])):
        found = [places[at] for at in range(start, end) if at in places]
        runs = [
            (a, b) for a, b in zip(found, found[_SURE_RUN:], strict=False) if b - a == _SURE_RUN
        ]
        if found:
            first, last = (runs[0][0], runs[-1][1]) if runs else (found[0], found[-1])
            extents[number] = theirs.ranges[first][0], theirs.ranges[last][1]
    return extents


def _with_pictures(extents: dict[int, Range], markup: str, count: int) -> dict[int, Range]:
    """A page without words is the first picture after the break that follows the page before."""
    starts = [*(start for start, _ in extents.values()), len(markup)]
    completed, end = {}, 0
    for number in range(count):
        if number in extents:
            completed[number] = extents[number]
        else:
            limit = starts[bisect_left(starts, end)]
            page_break = _BREAK.search(markup, end, limit) if number else None
            picture = _PICTURE.search(markup, page_break.end() if page_break else end, limit)
            if not picture:
                continue
            completed[number] = picture.span()
        end = completed[number][1]
    return completed


def _cuts(markup: str, gaps: Sequence[Range]) -> Iterator[tuple[int, str]]:
    """The best place in each gap, with the tags that are open there.

    That is a page break, else a rule, else the place where the fewest elements are open.
    """
    opened: list[str] = []
    tags = _TAG.finditer(markup)
    tag = next(tags, None)
    for start, end in gaps:
        while tag and tag.start() < start:
            _follow(tag, opened)
            tag = next(tags, None)
        line = markup.rfind("\n", start, end) + 1
        best = (_PLAIN_CUT - 1, 0), line or end, "".join(opened)
        while tag and tag.start() < end:
            before = len(opened)
            if not tag[1] and (found := _BREAK.search(tag[0])) and found[1].lower() == "before":
                best = _better(best, (_PAGE_BREAK, -before), tag.start(), opened)
            element = _follow(tag, opened)
            if element is not None:
                found = _BREAK.search(element)
                sign = _PAGE_BREAK if found else _RULE if tag[2] == "hr" else _PLAIN_CUT
                best = _better(best, (sign, -len(opened)), tag.end(), opened)
            tag = next(tags, None)
        yield best[1:]


_Cut = tuple[tuple[int, int], int, str]


def _better(best: _Cut, worth: tuple[int, int], position: int, opened: list[str]) -> _Cut:
    return (worth, position, "".join(opened)) if worth > best[0] else best


def _follow(tag: re.Match[str], opened: list[str]) -> str | None:
    """Keeps `opened` up to date. Returns the start tag of the element that ends here, if any."""
    if tag[1]:
        return opened.pop() if opened else ""
    if tag[2] in _EMPTY_ELEMENTS:
        return tag[0]
    opened.append(tag[0])
    return None
