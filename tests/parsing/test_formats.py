import random

import pytest

from filinglake.errors import SkippedInputError, UnreadableInputError
from tests.parsing.made_up import PROSE, cover, html, parse

PAGE = html(cover(name="Société Kettle S.A."), ["It costs €5 — “a bargain”."])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (PAGE, "html"),
        (f"<?xml version='1.0'?>\n<!-- {'x' * 9000} -->{PAGE}", "html"),
        (f"<div>{PROSE}</div>", "html"),
        (f"# Kettles\n\n{PROSE}<br>", "markdown"),
        (f"<PAGE>\n{PROSE}\n<TABLE>\n<S>   <C>\nSales   12\n</TABLE>", "text"),
    ],
)
@pytest.mark.parametrize("name", ["file", "file.htm", "file.txt"])
def test_the_format_is_told_by_content(content, expected, name):
    assert parse(content, name).documents[0].format == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_encoding_gives_the_same_text(encoding):
    parsed = parse(PAGE.encode(encoding))
    assert parsed.filing.company == "Société Kettle S.A."
    assert parsed.documents[0].pages[1].text == "It costs €5 — “a bargain”."


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.htm", "empty"),
        (b" \n", "a.txt", "empty"),
        (random.Random(1).randbytes(5000), "a.txt", "no filing format"),
        (bytes(5000), "a.htm", "no filing format"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "a.doc", "office document"),
        (b"Access denied", "a.pdf", "named .pdf"),
        (PAGE[:-40], "a.htm", "cut off"),
        ("<html><body></body></html>", "a.htm", "no text"),
        ("<html><title>SEC.gov | Request Rate Threshold Exceeded</title></html>", "a", "EDGAR's"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_no_filing_is_refused_with_its_cause(content, name, cause):
    with pytest.raises(UnreadableInputError, match=cause):
        parse(content, name)


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"\x89PNG\r\n", "a", "picture"),
        ('{"cik": 7}', "a", "JSON"),
        ('<?xml version="1.0"?><edgarSubmission/>', "a", "XML"),
        ("a,b\n1,2\n", "a.csv", r"\.csv"),
        ('<html><a onclick="Show.showAR(this)">Definition</a></html>', "R2.htm", "XBRL viewer"),
    ],
)
def test_what_lies_beside_filings_is_skipped(content, name, cause):
    with pytest.raises(SkippedInputError, match=cause):
        parse(content, name)


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(UnreadableInputError, match=r"parsing\.max_file_mb"):
        parse(b"a" * (2**20 + 1), max_file_mb=1)


def test_text_copied_from_elsewhere_reads_like_typed_text():
    typed = "# Société Kettle\n\nSales rose."
    assert parse(typed.replace("é", "e\u0301").replace(" ", "\xa0") + PROSE + "\0") == parse(
        typed + PROSE
    )
