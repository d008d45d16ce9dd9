import shutil

import pymupdf
import pytest

from filinglake.errors import UnreadableInputError
from tests.parsing.pdf.sheets import STATEMENT, Sheet, read, values

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="install Tesseract")


def scan(turn=0):
    page = Sheet(height=250).statement().page
    picture = page.get_pixmap(matrix=pymupdf.Matrix(4, 4).prerotate(turn), colorspace="gray")
    sheet = Sheet(width=picture.width / 4, height=picture.height / 4)
    sheet.page.insert_image(sheet.page.rect, pixmap=picture)
    return sheet


@pytest.mark.slow
@needs_tesseract
@pytest.mark.parametrize("turn", [0, 90])
def test_a_scanned_statement_is_read_as_a_table(turn):
    document = scan(turn).read()
    assert document.pages[0].scanned
    assert values(*document.tables) == STATEMENT


def test_without_tesseract_a_scan_is_marked_as_one(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    (page,) = scan().read().pages
    assert (page.scanned, page.text) == (True, "")


def test_with_ocr_off_a_scan_is_marked_as_one():
    (page,) = scan().read(ocr=False).pages
    assert (page.scanned, page.text) == (True, "")


def test_the_text_that_a_scanner_lays_over_its_picture_is_read():
    sheet = scan().put(60, "Consolidated Statements of Income", bold=True, render_mode=3)
    (page,) = sheet.read(ocr=False).pages
    assert page.scanned
    assert "Consolidated Statements of Income" in page.text


def test_a_logo_does_not_make_a_page_a_scan():
    sheet = Sheet().line("Annual Report")
    sheet.page.insert_image((400, 40, 550, 100), pixmap=Sheet().statement().page.get_pixmap())
    assert not sheet.read().pages[0].scanned


@needs_tesseract
def test_a_broken_tesseract_is_named_with_the_way_round_it(monkeypatch, tmp_path):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with pytest.raises(UnreadableInputError, match=r"Tesseract failed.*parsing\.ocr=false"):
        read(scan().pdf.tobytes())


@pytest.mark.slow
@needs_tesseract
def test_a_real_balance_sheet_scanned_askew_keeps_its_numbers_in_place(real_data):
    pdf = pymupdf.open(real_data / "financebench" / "pdfs" / "PEPSICO_2023Q1_EARNINGS.pdf")
    pdf.select([7])
    picture = pdf[0].get_pixmap(matrix=pymupdf.Matrix(3, 3).prerotate(0.6), colorspace="gray")
    sheet = Sheet(width=picture.width / 3, height=picture.height / 3)
    sheet.page.insert_image(sheet.page.rect, pixmap=picture)
    printed, recognised = values(*read(pdf.tobytes()).tables), values(*sheet.read().tables)
    assert recognised["Cash and cash equivalents", "12/31/2022"] == 4954
    assert len(printed.items() & recognised.items()) > 0.9 * len(printed)
