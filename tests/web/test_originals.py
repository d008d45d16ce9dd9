import gzip
import os
import re
import shutil
import time

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from filinglake.parsing.filing import parse_filing
from filinglake.settings.parsing import ParsingSettings
from filinglake_app.web.originals import studio
from filinglake_app.web.originals.members import Source, document_bytes
from filinglake_app.web.originals.pictures import Picture, Region, draw
from filinglake_app.web.originals.sheets import cut_sheets, highlighted
from filinglake_app.web.originals.words import Words, align


def sheet(api, key, **parameters):
    return LexborHTMLParser(
        api.get(f"/pages/{key}/html", params=parameters).raise_for_status().text
    )


def lit(page, kind="focus"):
    return [mark.text() for mark in page.css(f"mark.{kind}")]


def test_a_sheet_is_one_page_with_its_passage_lit(api, ids):
    page = sheet(api, f"{ids['wormwood.htm']}/1/2", quote="absinthe is distilled in copper stills.")
    assert lit(page, "quote") == ["absinthe is distilled in copper stills."]
    assert "FORM 10-K" not in page.body.text()
    assert "font-weight: bold" in page.css_first("mark").parent.attributes["style"]


def test_nothing_that_runs_or_fetches_is_left(api, ids):
    reply = api.get(f"/pages/{ids['wormwood.htm']}/1/2/html")
    body = LexborHTMLParser(reply.text).body
    assert "/leak" not in reply.text
    assert {node.tag for node in body.css("*")} <= {
        "body",
        "p",
        "b",
        "img",
        "table",
        "tbody",
        "tr",
        "td",
    }
    assert {name for node in body.css("*") for name in node.attributes} == {"style", "alt"}
    assert reply.headers["content-security-policy"].startswith(
        "sandbox allow-same-origin; default-src 'none'"
    )


def test_one_of_several_equal_cells_is_lit(api, ids):
    page = sheet(api, f"{ids['wormwood.htm']}/1/2", cell="0.2")
    rows = [[bool(cell.css("mark")) for cell in row.css("td")] for row in page.css("tr")]
    assert [(i, j) for i, row in enumerate(rows) for j, is_lit in enumerate(row) if is_lit] == [
        (2, 1)
    ]


def test_plain_text_keeps_its_columns_and_stays_text(api, ids):
    page = sheet(api, f"{ids['tallow.txt']}/1/2", cell="0.2")
    assert re.search(r'Moulds\.+ {6}<mark class="focus">4,100</mark> {9}2,250', page.html)
    text = page.css_first("pre").text()
    assert "beeswax & tallow, in batches of <b>500</b>" in text
    assert not re.search("<PAGE>|<TABLE>|warehouse|TALLOW WORKS", text)


def test_each_document_of_a_submission_is_found(api, ids):
    bundle = ids["bundle.txt"]
    assert sheet(api, f"{bundle}/1/1").css_first("img").attributes["src"].startswith("data:image/")
    assert "mooring mast" in sheet(api, f"{bundle}/2/1").text()
    assert "pilot" in sheet(api, f"{bundle}/3/1").text()
    assert api.get(f"/pages/{bundle}/4/1/image").content.startswith(b"\x89PNG")
    found = api.get(f"/pages/{bundle}/4/1/highlights", params={"focus": "Helium is bought"}).json()
    ((left, top, right, bottom),) = [each["box"] for each in found["highlights"]]
    assert left == pytest.approx(72, abs=1)
    assert top < 400 < bottom < 410
    assert right < 180


def test_a_row_and_a_cell_are_boxed_where_the_pdf_prints_them(api, ids, demo_folder):
    path = f"/pages/{ids['quillhaven_2024_10k.pdf']}/1/9"
    (table,) = api.get(path).json()["tables"]
    at = [cell["text"] for cell in table["cells"]].index("(164)")
    asked = {"quote": "| Purchases of property, plant and equipment | (212) | (164) | (139) |"}
    found = api.get(f"{path}/highlights", params=asked | {"cell": f"{table['number']}.{at}"}).json()
    with pymupdf.open(demo_folder / "filings/quillhaven_2024_10k.pdf") as document:
        words = document[8].get_text("words")
    inside = [
        " ".join(
            w[4]
            for w in words
            if pymupdf.Rect(each["box"]).contains(((w[0] + w[2]) / 2, (w[1] + w[3]) / 2))
        )
        for each in found["highlights"]
    ]
    assert inside == ["Purchases of property, plant and equipment (212) (164) (139)", "(164)"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_highlight_is_on_the_ink_of_a_turned_page(rotation):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 100), "Revenue rose because the harvest was good.")
        page.set_rotation(rotation)
        data = document.tobytes()
    (parsed,) = parse_filing(data, "turned.pdf", ParsingSettings()).documents[0].pages
    picture = draw(data, 1)
    regions = [Region(span.start, span.end, span.box) for span in parsed.spans]
    boxes = list(picture.boxes(parsed.text, regions, [(0, parsed.text.index(" because"))]))
    image = pymupdf.Pixmap(picture.png)
    assert boxes
    for box in map(pymupdf.Rect, boxes):
        assert max(box.width, box.height) < 80
        assert image.color_topusage(clip=box * (image.width / picture.size[0]))[0] < 0.9


def test_on_a_scan_the_whole_paragraph_is_lit():
    regions = [Region(0, 10, (1, 2, 3, 4)), Region(12, 23, (5, 6, 7, 8))]
    boxes = Picture(b"", (612, 792), []).boxes("Sales rose\n\nCosts fell.", regions, [(12, 17)])
    assert list(boxes) == [(5, 6, 7, 8)]


def test_a_word_in_two_fonts_is_lit_whole():
    markup = "<p><span>T</span><font size=1>OTAL</font> ASSETS ROSE</p>"
    page = LexborHTMLParser(highlighted(markup, "TOTAL ASSETS ROSE", {"focus": [(0, 5)]}))
    assert lit(page) == ["T", "OTAL"]


def test_pages_that_repeat_each_other_are_kept_apart():
    pages = [f"Signed by holder {name} on the day first written above" for name in "abc"]
    html = '<hr style="page-break-after:always">'.join(f"<p>{page}</p><p>7</p>" for page in pages)
    sheets = cut_sheets(f"<div>{html}</div>".encode(), "html", pages)
    assert [LexborHTMLParser(each).css_first("div").text() for each in sheets] == [
        f"{p}7" for p in pages
    ]


def test_a_page_without_words_is_its_picture():
    parts = ['<img alt="a">', 'We sell rope. <img alt="logo">', '<img alt="b">', '<img alt="c">']
    html = '<hr style="page-break-after:always">'.join(f"<p>{part}</p>" for part in parts)
    sheets = cut_sheets(html.encode(), "html", ["", "We sell rope.", "", ""])
    assert [re.findall('alt="(.*?)"', each) for each in sheets] == [["a"], ["logo"], ["b"], ["c"]]


@given(st.lists(st.sampled_from("abcdef")), st.lists(st.sampled_from("abcdef")))
def test_aligned_words_are_equal_and_in_order(ours, theirs):
    pairs = sorted(align(ours, theirs).items())
    assert all(ours[i] == theirs[j] for i, j in pairs)
    assert [j for _, j in pairs] == sorted({j for _, j in pairs})
    assert len(align(ours, ours)) == len(ours)


def test_a_long_text_is_aligned_past_its_headers():
    ours = [f"w{at}" for at in range(30_000)]
    theirs = [
        each for at, word in enumerate(ours) for each in ["header"] * (at % 500 == 0) + [word]
    ]
    places = align(ours, theirs)
    assert [theirs[places[at]] for at in range(len(ours))] == ours


def crash(*_):
    os._exit(1)


def hang(*_):
    time.sleep(600)


@pytest.mark.parametrize(
    ("trouble", "seconds", "cause"), [(crash, 60, "crashed"), (hang, 0.5, "serving.page_seconds")]
)
def test_a_crash_or_a_hang_costs_one_page(
    client_of, served_lake, ids, monkeypatch, trouble, seconds, cause
):
    path = f"/pages/{ids['quillhaven_2024_10k.pdf']}/1"
    with client_of(served_lake, page_seconds=seconds) as client:
        monkeypatch.setattr(studio, "draw", trouble)
        reply = client.get(f"{path}/1/image")
        assert reply.status_code == 409
        assert cause in reply.json()["detail"]
        assert client.get(f"{path}/1").status_code == 200
        monkeypatch.undo()
        if trouble is crash:
            assert client.get(f"{path}/2/image").status_code == 200


def test_a_lost_file_is_reported(client_of, own_lake, ids):
    shutil.rmtree(own_lake / "raw")
    with client_of(own_lake) as client:
        reply = client.get(f"/pages/{ids['quillhaven_2024_10k.pdf']}/1/1/image")
    assert "raw store" in reply.json()["detail"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["apple-inc_10-Q_2025*", "medicis_10-K*", "turner-broadcasting_8-K*", "apple-computer_10-Q*"],
)
def test_real_filings_are_cut_into_the_lakes_pages(real_data, name):
    data = gzip.decompress(next(real_data.rglob(name)).read_bytes())
    for document in parse_filing(data, "filing", ParsingSettings()).documents:
        pages = [page.text for page in document.pages]
        source = Source("", document.sequence, document.name, document.type, document.format)
        sheets = cut_sheets(document_bytes(data, source, pages), document.format, pages)
        for text, markup in zip(pages, sheets, strict=True):
            ours = set(Words.of(text).texts)
            shown = set(Words.of(LexborHTMLParser(markup).text(separator=" ")).texts)
            # Words in two fonts are split here, and the lake leaves out headers and footers.
            assert len(ours - shown) <= max(3, 0.05 * len(ours))
            assert len(shown - ours) <= max(20, 0.15 * len(shown))
