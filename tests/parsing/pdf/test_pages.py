import pymupdf
import pytest

from tests.parsing.pdf.sheets import STATEMENT, Sheet, read, values

LEFT = [
    "Demand for our pumps rose in every region during",
    "the year, led by water utilities that replaced their",
    "ageing stations and by mines that expanded, while",
    "prices were steady and deliveries became faster.",
]
RIGHT = [
    "Costs of steel and copper fell in the second half of",
    "the year, although wages and freight went on rising",
    "in most of the countries where our plants operate,",
    "so that margins ended about where they had begun.",
]


def two_columns(sheet):
    """Drawn across the page, so that the file's own order is no help."""
    for left, right in zip(LEFT, RIGHT, strict=True):
        sheet.put(320, right).line(left)
    return sheet


def test_columns_are_read_one_after_the_other():
    text = two_columns(Sheet()).read().pages[0].text
    assert text == " ".join(LEFT) + "\n\n" + " ".join(RIGHT)


def test_a_full_width_table_between_columns_stays_whole_and_in_place():
    sheet = two_columns(Sheet()).down(2).statement(rights=(450, 550)).down(2)
    document = two_columns(sheet).read()
    assert values(*document.tables) == STATEMENT
    before, after = document.pages[0].text.split("Gross profit")
    for part in (before, after):
        assert part.index(" ".join(LEFT)) < part.index(" ".join(RIGHT))


def test_a_table_in_one_column_takes_nothing_from_the_prose_beside_it():
    sheet = Sheet().statement(rights=(210, 280))
    sheet.y = 84
    for line in RIGHT * 2:
        sheet.line(line, x=320)
    document = sheet.read()
    assert values(*document.tables) == STATEMENT
    assert " ".join(RIGHT) in document.pages[0].text


def test_a_wrapped_word_is_mended_and_a_compound_keeps_its_hyphen():
    sheet = Sheet().line("The company recorded a large charge for the impair-")
    sheet.line("ment of goodwill and repaid a part of all of its long-").line("term debt.")
    text = sheet.read().pages[0].text
    assert "impairment of goodwill" in text
    assert "long-term debt" in text


def test_a_heading_in_bold_is_a_block_of_its_own():
    sheet = Sheet().line("Results of Operations", bold=True)
    for line in LEFT:
        sheet.line(line)
    page = sheet.read().pages[0]
    assert [span.kind for span in page.spans] == ["heading", "text"]


@pytest.mark.parametrize(
    "style",
    [{"color": (1, 1, 1)}, {"render_mode": 3}, {"fill_opacity": 0}, {"size": 1}, {"x": 700}],
    ids=["white", "unpainted", "transparent", "tiny", "off the page"],
)
def test_hidden_text_is_left_out(style):
    sheet = Sheet().line("Revenue rose.").down().line("Revenue tripled.", **style)
    assert sheet.read().pages[0].text == "Revenue rose."


def test_white_text_on_a_dark_band_is_kept():
    sheet = Sheet()
    sheet.page.draw_rect((50, 66, 300, 86), fill=(0, 0.2, 0.4))
    assert "Segment results" in sheet.line("Segment results", color=(1, 1, 1)).read().pages[0].text


def test_text_printed_twice_for_a_shadow_is_read_once():
    sheet = Sheet().put(60, "Annual Report").put(60.4, "Annual Report")
    assert sheet.read().pages[0].text.count("Annual Report") == 1


@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
@pytest.mark.parametrize("shown", [0, 90, 180, 270])
def test_a_turned_page_gives_the_same_table_with_boxes_where_a_viewer_shows_them(drawn, shown):
    pdf = pymupdf.open()
    page = pdf.new_page(width=792, height=792)
    page.show_pdf_page(page.rect, Sheet().statement().pdf, rotate=drawn)
    page.set_rotation(shown)
    (table,) = read(pdf.tobytes()).tables
    assert values(table) == STATEMENT
    digits = page.search_for("12,450")[0] * page.rotation_matrix
    assert (digits.tl + digits.br) / 2 in pymupdf.Rect(table.cells[0].box)


def test_a_blank_page_keeps_its_number():
    first = Sheet().line("First.")
    Sheet(first.pdf)
    pages = Sheet(first.pdf).line("Third.").read().pages
    assert [(page.text, page.scanned) for page in pages] == [
        ("First.", False),
        ("", False),
        ("Third.", False),
    ]


def test_late_pages_of_a_long_file_are_read_like_early_ones():
    source, pdf = Sheet().statement().pdf, pymupdf.open()
    for _ in range(450):
        pdf.insert_pdf(source, final=False)
    tables = read(pdf.tobytes()).tables
    assert [table.page for table in tables] == list(range(1, 451))
    assert all(values(table) == STATEMENT for table in tables)
