import pytest
from hypothesis import given
from hypothesis import strategies as st

from filinglake.errors import UnreadableInputError
from filinglake.parsing.blocks import Grid, TextBlock
from filinglake.parsing.html.grids import MAX_OPEN_ROW_SPANS, MAX_SPAN
from filinglake.parsing.html.nesting import MAX_NESTING, MAX_UNCLOSED_STYLES
from filinglake.parsing.html.reader import read_html
from filinglake.parsing.pagination import PAGE_CHARACTERS, block_size, paginate
from tests.parsing.tables.building import html_tables

SENTENCE = "Our widgets are sold by dealers in forty countries, mostly on credit."
TABLE = "<table><tr><td></td><td>2024</td></tr><tr><td>Sales</td><td>$1,234</td></tr></table>"
INLINE = ["span", "font", "b", "i", "a", "ix:nonNumeric", "ix:continuation"]


def texts(html):
    """Of each page."""
    pages = read_html(html).pages
    return [[b.text for b in page.blocks if isinstance(b, TextBlock)] for page in pages]


@given(st.lists(st.tuples(st.integers(0, len(SENTENCE)), st.sampled_from(INLINE)), max_size=12))
def test_inline_tags_neither_split_nor_cut_a_sentence(cuts):
    html, start = "", 0
    for end, tag in sorted(cuts):
        html, start = f"{html}<{tag}>{SENTENCE[start:end]}</{tag}>", end
    assert texts(f"<p>{html}{SENTENCE[start:]}</p><p>Next.</p>") == [[SENTENCE, "Next."]]


@pytest.mark.parametrize(
    "hidden",
    [
        '<div style="display:none">secret</div>',
        '<div style="DISPLAY: None !important"><p>secret</p></div>',
        '<span style="visibility:hidden">secret</span>',
        "<p hidden>secret</p>",
        '<style>.gone {display: none}</style><p class="note gone">secret</p>',
        "<ix:header><xbrli:context>secret</xbrli:context></ix:header>",
        "<script>secret</script><title>secret</title><!-- secret -->",
        '<table><tr style="display:none"><td>secret</td></tr></table>',
    ],
)
def test_what_a_browser_hides_is_left_out(hidden):
    (page,) = read_html(f"<body><p>Before.</p>{hidden}<p>After.</p>").pages
    assert page.blocks == [TextBlock("Before."), TextBlock("After.")]


def test_an_empty_xhtml_element_does_not_swallow_what_follows():
    assert texts('<title/><div style="display:none"/><p>Shown.</p>') == [["Shown."]]


def test_hidden_cover_facts_are_kept_apart_from_the_text():
    fact = '<ix:nonNumeric name="dei:DocumentType">10-K</ix:nonNumeric>'
    document = read_html(f"<ix:header><ix:hidden>{fact}</ix:hidden></ix:header><p>Text.</p>")
    assert document.cover_facts == {"DocumentType": ["10-K"]}
    assert document.pages[0].blocks == [TextBlock("Text.")]


@pytest.mark.parametrize(
    "mark", ["<sup>5</sup>", "<sup>(5)</sup>", '<span style="position:relative;top:-3pt">5</span>']
)
@pytest.mark.parametrize("cell", ["$1,234{}", "$1,234</td><td>{}"])
def test_a_raised_footnote_mark_is_no_digit(mark, cell):
    (table,) = html_tables(TABLE.replace("$1,234", cell.format(mark)))
    assert [(each.value, each.text) for each in table.cells] == [(1234, "$1,234 (5)")]


def test_cells_step_around_those_that_span_down():
    (table,) = html_tables(
        '<table><tr><td rowspan="2">Region<td colspan="2">Sales<tr><td>2024<td>2023'
        "<tr><td>Asia<td>$5<td>$4</table>"
    )
    assert [(cell.column, cell.value) for cell in table.cells] == [
        (["Sales", "2024"], 5),
        (["Sales", "2023"], 4),
    ]


@pytest.mark.parametrize("layers", [1, 3, 20])
def test_a_filing_wrapped_in_layout_tables_reads_as_without_them(layers):
    html = f'<p><b>Item 1.</b></p><p>{SENTENCE}</p><hr style="page-break-after:always">{TABLE}'
    wrapped = "<table><tr><td>&nbsp;</td><td>" * layers + html + "</td></tr></table>" * layers
    assert read_html(wrapped) == read_html(html)


@pytest.mark.parametrize(
    "between",
    [
        '<hr style="page-break-after:always">',
        '<div style="PAGE-BREAK-BEFORE: always"></div>',
        '<div style="break-before:page"></div>',
        '<p style="break-after:page"></p><p style="page-break-before:always"></p>',
        "<!-- PAGEBREAK -->",
        "<PAGE>",
    ],
)
def test_pages_follow_the_filings_own_breaks(between):
    assert texts(f"<p>One.</p>{between}<p>Two.</p>") == [["One."], ["Two."]]


@pytest.mark.parametrize("foot", ["<p>{}</p><hr>", "<p>-{}-</p>", "<p>Page {}</p>", "<p>[{}]</p>"])
def test_printed_page_numbers_end_pages_where_nothing_else_does(foot):
    numbers = [*range(1, 8), *range(1, 6)]
    html = "".join(f"<p>{SENTENCE * 2}</p>{foot.format(number)}" for number in numbers)
    assert [len(page) for page in texts(html)] == [2] * 12


def test_a_numbered_list_ends_no_pages():
    assert len(texts("".join(f"<p>{number}</p><p>Item</p>" for number in range(1, 20)))) == 1


def test_numbered_paragraphs_end_no_pages():
    assert len(texts("".join(f"<p>{n}.</p><p>{SENTENCE * 2}</p>" for n in range(1, 9)))) == 1


def test_a_page_that_is_only_a_picture_is_counted():
    pages = read_html('<p>One.</p><hr style="break-after:page"><img src="scan.jpg">').pages
    assert [page.scanned for page in pages] == [False, True]


@given(st.lists(st.tuples(st.integers(1, 2500), st.booleans()), max_size=40))
def test_cut_pages_keep_every_block_and_do_not_depend_on_what_follows(shapes):
    blocks = [TextBlock("w" * length + ".", bold) for length, bold in shapes]
    pages = paginate(blocks)
    assert [block for page in pages for block in page.blocks] == blocks
    assert all(0 < sum(map(block_size, page.blocks)) < 2 * PAGE_CHARACTERS for page in pages)
    settled = pages[:-1]
    assert paginate([*blocks, TextBlock(SENTENCE * 30)])[: len(settled)] == settled


def test_a_caption_moves_to_the_next_page_with_its_table():
    html = f"<p>{'w' * (PAGE_CHARACTERS - 25)}.</p><p>Sales by region</p>{TABLE}"
    caption, table = read_html(html).pages[1].blocks
    assert (caption.text, type(table)) == ("Sales by region", Grid)


def test_lines_placed_by_coordinates_are_read_from_the_top():
    place = '<div style="position:absolute;left:50pt;top:{}pt">Line {}.</div>'
    html = "".join(place.format(40 * number, number) for number in (3, 1, 6, 2, 5, 4))
    assert " ".join(texts(html)[0]) == " ".join(f"Line {number}." for number in range(1, 7))
    assert {block.box for block in read_html(html).pages[0].blocks} == {None}


def test_a_typewritten_table_inside_html_is_a_table():
    (table,) = html_tables(
        "<html><body><pre>\n<TABLE>\n<CAPTION>\n"
        "                           2024        2023\n"
        "<S>                     <C>         <C>\n"
        "Sales..............     $ 1,234     $ 1,100\n"
        "Costs..............        (900)       (850)\n"
        "</TABLE>\n</pre></body></html>"
    )
    assert [cell.value for cell in table.cells] == [1234, 1100, -900, -850]


@pytest.mark.parametrize("opening", ["<div>", "<font size=2>", "<table><tr><td>", "<blockquote>"])
def test_deep_nesting_loses_no_text(opening):
    (page,) = read_html(f"<p>First.</p>{opening * 2000}<p>{SENTENCE}</p>").pages
    assert SENTENCE in repr(page.blocks)


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        pytest.param("<div>" * (MAX_NESTING + 1), "deep", id="div"),
        pytest.param("<span>" * 10**5 + "</span>" * 10**5, "deep", id="span"),
        pytest.param("<table><tr><td>" * (MAX_NESTING + 1), "deep", id="table"),
        pytest.param(
            "".join(f"<p><b id={number}>x" for number in range(MAX_UNCLOSED_STYLES + 1)),
            "unclosed",
            id="fonts",
        ),
        pytest.param(f"<table><tr><td colspan={MAX_SPAN + 1}>x", "spans", id="colspan"),
        pytest.param(f"<table><tr><td rowspan={'9' * 5000}>x", "spans", id="rowspan"),
        pytest.param(
            "<table>" + "<tr><td rowspan=9999>x" * (MAX_OPEN_ROW_SPANS + 1), "span", id="stairs"
        ),
    ],
)
def test_markup_past_a_limit_is_refused_with_its_cause(html, cause):
    with pytest.raises(UnreadableInputError, match=cause):
        read_html(html)


@pytest.mark.parametrize("span", [str(MAX_SPAN), "0", "-3", "two", "2.5", "²", ""])
def test_odd_spans_within_the_limit_copy_nothing(span):
    (table,) = html_tables(TABLE.replace("<td>$", f'<td colspan="{span}" rowspan="{span}">$'))
    assert [cell.value for cell in table.cells] == [1234]
