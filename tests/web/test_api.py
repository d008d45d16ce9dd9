import csv
from io import StringIO

import pytest

from filinglake_app.web import app
from filinglake_app.web.grids import printed_csv
from filinglake_app.web.shapes import Table
from tests.lakes import call
from tests.web.odd_filings import FORMULA

CAPEX = "What was Quillhaven's capital expenditure in FY2024, in USD millions?"


def rows_of(reply):
    return list(csv.reader(StringIO(reply.content.decode("utf-8-sig"))))


def test_search_returns_what_the_command_prints(api, served_lake):
    served = api.get("/search", params={"q": CAPEX, "k": 3}).json()
    printed = call("search", CAPEX, "-k3", "--json", "--lake", served_lake).json
    for name in ("release", "hits", "understood", "notes"):
        assert served[name] == printed[name]
    assert len(served["hits"]) == 3


def test_ask_returns_what_the_command_prints(api, served_lake):
    served = api.get("/ask", params={"q": CAPEX}).json()
    printed = call("ask", CAPEX, "--json", "--lake", served_lake).json
    assert served | {"id": 0, "ms": 0} == printed | {"id": 0, "ms": 0}
    assert served["value"] == 212
    earlier = api.post("/ask", json={"q": "And in FY2023?", "after": served["id"]}).json()
    assert earlier["value"] == 164


def test_an_excerpt_is_the_row_of_the_line_item(api):
    found = api.get("/search", params={"q": CAPEX, "excerpts": True}).json()
    at = [hit["kind"] for hit in found["hits"]].index("cash_flow")
    headings, row = found["excerpts"][at]["text"].splitlines()
    assert headings.startswith("| (In millions) | Year Ended")
    assert row == "| Purchases of property, plant and equipment | (212) | (164) | (139) |"


def test_filters_narrow_searches_and_filings(api):
    filters = {"company": "quillhaven", "year": 2023, "form": "10k"}
    hits = api.get("/search", params={"q": "revenue", **filters}).json()["hits"]
    assert {hit["document"] for hit in hits} == {"quillhaven_2023_10k.pdf"}
    listed = api.get("/filings", params=filters).json()
    assert [each["name"] for each in listed["filings"]] == ["quillhaven_2023_10k.pdf"]
    assert api.get("/filings", params={"company": "' OR 1=1 --"}).json()["total"] == 0
    assert api.get("/filters").json()["years"] == [2024, 2023, 1995]


def test_filings_come_a_slice_at_a_time(api, ids):
    listed = api.get("/filings", params={"offset": 2, "limit": 3}).json()
    assert listed["total"] == len(ids) == 8
    assert [each["name"] for each in listed["filings"]] == list(ids)[2:5]


@pytest.mark.parametrize(
    "syntax", ['absinthe" OR text:*', "absinthe') --", "absinthe\0 AND (", "\x1b[2J absinthe"]
)
def test_query_syntax_is_only_words(api, syntax):
    assert api.get("/search", params={"q": syntax}).json()["hits"][0]["document"] == "wormwood.htm"


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/search?q=a&k=101", 422, "serving.max_k"),
        ("/search?q=a&k=0", 422, "k: "),
        ("/search?q=%20", 422, "empty"),
        ("/search?q=a&strategy=best", 422, "strategy"),
        (f"/ask?q={'a' * 4001}", 422, "4,000"),
        ("/ask?q=a&after=../x", 422, "no answer"),
        ("/filings/x'%20OR%20'1'='1", 404, "no such filing"),
        ("/pages/{id}/2/1", 404, "no document 2"),
        ("/pages/{id}/1/3", 404, "Its last is 2"),
        ("/pages/{id}/1/2/image", 404, "no PDF"),
        ("/pages/{id}/1/2/html?cell=0.99", 404, "no cell"),
        ("/pages/{id}/1/2/html?cell=first", 422, "12.3"),
        ("/tables/{id}/1/7/csv", 404, "no table 7"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_its_cause(api, ids, path, status, cause):
    reply = api.get(path.format(id=ids["wormwood.htm"]))
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize(
    "path",
    ["/static/..%2Fapp.py", "/static/%2e%2e/app.py", "/api/filings/..%2F..%2Ffilinglake.json"],
)
def test_no_path_leads_to_a_file(api, server, path):
    assert api.get(server + path).status_code == 404


def test_the_page_works_when_its_files_are_installed_as_links(
    client_of, served_lake, tmp_path, monkeypatch
):
    (tmp_path / "icon.svg").symlink_to(app._STATIC / "icon.svg")
    monkeypatch.setattr(app, "_STATIC", tmp_path)
    with client_of(served_lake) as client:
        assert "<svg" in client.get("http://127.0.0.1/static/icon.svg").text


def test_csv_is_the_printed_grid_and_runs_no_formula(api, ids):
    reply = api.get(f"/tables/{ids['wormwood.htm']}/1/0/csv")
    assert reply.headers["content-disposition"] == 'attachment; filename="wormwood-p2-table0.csv"'
    assert rows_of(reply) == [
        ["(in thousands)", "2024", "2023"],
        [f"'{FORMULA}", "1,200", "(300)"],
        ["'@other fees", "1,200", "1,200"],
        ["Total fees", "2,400", "900"],
    ]


def test_csv_of_cells_holds_numbers(api, ids):
    rows = rows_of(api.get(f"/tables/{ids['wormwood.htm']}/1/0/csv?layout=cells"))
    assert rows[0][:5] == ["row", "column", "text", "value", "scale"]
    assert rows[2][:5] == [f"'{FORMULA}", "2023", "(300)", "-300", "1000"]


@pytest.mark.parametrize(
    ("text", "saved"),
    [
        ("-12.5%", "-12.5%"),
        ("-1+A1", "'-1+A1"),
        (" +A1", "' +A1"),
        ("a;=A1", "a;'=A1"),
        ("＝A1", "'＝A1"),
    ],
)
def test_only_what_could_be_a_formula_is_changed(text, saved):
    blank = {"title": None, "scale_note": None, "footnotes": [], "cells": []}
    table = Table(number=0, page=1, grid=[["x"], [text]], **blank)
    assert printed_csv(table).splitlines()[1] == saved


def test_status_lists_the_quarantine(api):
    status = api.get("/status").json()
    assert [each["name"] for each in status["quarantine"]] == ["<i>broken.pdf"]
    assert api.get("/health").json() == {"status": "ok", "release": status["release"]}
