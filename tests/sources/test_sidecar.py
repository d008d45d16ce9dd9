import pytest

from filinglake.errors import UsageError
from filinglake.settings.parsing import ParsingSettings
from filinglake.sources.local import find_files

CLEAN = "file,company,cik,form,fiscal_year,period_end\na.pdf,Société K,7,10-K,2023,2023-12-31\n"
EXPECTED = {
    "company": "Société K",
    "cik": 7,
    "form": "10-K",
    "fiscal_year": 2023,
    "period_end": "2023-12-31",
}


def overrides(folder, content):
    (folder / "a.pdf").write_bytes(b"a")
    (folder / "metadata.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    (file,) = find_files([folder], ParsingSettings())
    return file.overrides


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,,,,\n")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        CLEAN.replace("é", "e\u0301").replace(" K", "\xa0K\0").replace(",7", ",７"),
        CLEAN.replace("2023-12-31", "45291"),
        f"Our filings, 2023\n\n{CLEAN}",
        "sep=;\n" + CLEAN.replace(",", ";"),
        "File Name,Issuer,CIK,Type,FY,Report Date,Remark\n"
        "A,Société  K,0000000007,10k,2023.0,31/12/2023,fine",
        CLEAN.replace("2023-12-31", '"Dec 31, 2023"').replace("a.pdf", ".\\a.pdf"),
        '{"doc_name": "a", "company": "Société K", "cik": 7, "doc_type": "10k", '
        '"doc_period": 2023, "period_end": "2023-12-31T00:00:00", "ticker": null}',
    ],
)
def test_a_sidecar_is_read_as_people_save_it(tmp_path, content):
    assert overrides(tmp_path, content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,period_end\na.pdf,01/02/2024", "line 2.*more than one date"),
        ("file,period_end\na.pdf,May 2024", "line 2.*more than one date"),
        ("file,year\na.pdf,23", "line 2.*not a year"),
        ("file,company\na.pdf,Kettle, Inc.", "line 2 has more values"),
        ("file,year\na.pdf,2023\na.pdf,2024", "line 3.*second fiscal_year"),
        ("file,year\n,2023", "line 2 names no file"),
        ("a.pdf,2023", "The columns are"),
        ('{"file": "a.pdf"}\n{broken', "line 2 is not JSON"),
    ],
)
def test_a_doubtful_sidecar_is_refused_with_its_line(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        overrides(tmp_path, content)


def test_other_rows_settle_the_order_of_day_and_month(tmp_path, caplog):
    content = "file,filed\na.pdf,01/02/2024\nb.pdf,13/02/2024"
    assert overrides(tmp_path, content) == {"filed": "2024-02-01"}
    assert "1 of 2 rows name no file that was found, such as b.pdf" in caplog.text


def test_a_name_matches_however_the_file_system_stores_its_accents(tmp_path):
    (tmp_path / "Socie\u0301te\u0301.PDF").write_bytes(b"a")
    (tmp_path / "metadata.csv").write_text("file,year\nsociété.pdf,2023", encoding="utf-8")
    assert next(find_files([tmp_path], ParsingSettings())).overrides == {"fiscal_year": 2023}
