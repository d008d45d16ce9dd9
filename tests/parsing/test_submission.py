from contextlib import suppress
from datetime import date

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from filinglake.errors import SkippedInputError, UnreadableInputError
from filinglake.parsing.submission.header import accession_of
from filinglake.parsing.submission.members import split_submission
from tests.parsing.made_up import PROSE, cover, html, parse, submission, uuencoded

REPORT = ("10-K", "report.htm", html(cover(), [PROSE]))
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r"])
DIALECTS = st.sampled_from(["txt", "nc"])


def pdf(text):
    with pymupdf.open() as document:
        document.new_page().insert_text((72, 72), text)
        return document.tobytes()


@pytest.mark.parametrize("dialect", ["txt", "nc"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_both_dialects_give_the_same_filing(dialect, line_end):
    data = submission(REPORT, dialect=dialect).replace("\n", line_end).encode()
    filing = parse(data).filing
    assert (filing.company, filing.cik, filing.former_names) == ("KETTLE CORP", 7, ["POT CO"])
    assert (filing.period_end, filing.filed) == (date(2023, 12, 31), date(2024, 2, 20))
    assert accession_of(data) == "0000000007-24-000001"


def test_exhibits_are_read_and_by_products_left_out():
    parsed = parse(
        submission(
            REPORT,
            ("GRAPHIC", "logo.jpg", uuencoded(b"\xff\xd8\xff")),
            ("EX-99.1", "slides", f"<PDF>\n{uuencoded(pdf('Kettles sold well.'))}</PDF>"),
            ("EX-101.SCH", "a.xsd", "<XBRL>\n<schema>Definition of revenue</schema>\n</XBRL>"),
            ("XML", "R2.htm", html(["Definition of revenue"])),
            ("EX-21", "list.txt", "Kettle Lids Ltd is a subsidiary."),
        )
    )
    assert [(d.sequence, d.name, d.type, d.format) for d in parsed.documents] == [
        (1, "report.htm", "10-K", "html"),
        (2, "slides", "EX-99.1", "pdf"),
        (3, "list.txt", "EX-21", "text"),
    ]
    assert parsed.documents[1].pages[0].text == "Kettles sold well."


def test_a_damaged_exhibit_is_reported_and_a_damaged_report_refused():
    broken = uuencoded(pdf("Kettles")[:300])
    parsed = parse(submission(REPORT, ("EX-99.1", "b.pdf", broken)))
    assert [document.name for document in parsed.documents] == ["report.htm"]
    assert [reason.partition(":")[0] for reason in parsed.unread] == ["Document 2 (b.pdf)"]
    with pytest.raises(UnreadableInputError, match=r"Document 1 \(a.pdf\)"):
        parse(submission(("10-K", "a.pdf", broken), ("EX-21", "b.txt", PROSE)))


@pytest.mark.parametrize("extra", [[], [("EX-24", "power.txt", "I appoint my attorney.")]])
def test_a_form_of_xml_alone_is_skipped(extra):
    form = ("4", "form.xml", '<XML>\n<?xml version="1.0"?><ownershipDocument/>\n</XML>')
    with pytest.raises(SkippedInputError, match="form 4 holds only XML"):
        parse(submission(form, *extra, form="4"))


def test_a_correction_notice_is_skipped():
    with pytest.raises(SkippedInputError, match="correction"):
        parse("<SUBMISSION>\n<CORRECTION>\n<ACCESSION-NUMBER>0000000007-24-000001\n</SUBMISSION>")


def test_dashes_that_the_privacy_wrapper_escaped_are_restored():
    text = submission(("10-K", "a.txt", "Sales\n- -----\n- a list item"))
    _, (member,) = split_submission(f"-----BEGIN PRIVACY-ENHANCED MESSAGE-----\n{text}".encode())
    assert member.content().split() == [b"Sales", b"-----", b"-", b"a", b"list", b"item"]


PIECES = ["word ", "\n", "<PAGE>", "</text>", "<TEXT>", "</DOCUMENT>x", "<TYPE>EX-1", "é", "- "]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1), DIALECTS, LINE_ENDS)
def test_splitting_returns_each_document_as_it_was(texts, dialect, line_end):
    documents = [(f"EX-{n}", f"{n}.txt", text) for n, text in enumerate(texts)]
    data = submission(*documents, dialect=dialect).replace("\n", line_end).encode()
    members = split_submission(data)[1]
    assert [(m.type, m.filename, m.content().decode()[1:-1]) for m in members] == documents


@pytest.mark.parametrize("length", range(46))
def test_a_binary_survives_any_length_of_its_last_line(length):
    content = bytes(range(0x38 - 45, 0x38 + length))
    data = submission(("EX-99", "a.pdf", uuencoded(content))).encode()
    assert split_submission(data)[1][0].content() == content


@given(st.data(), DIALECTS)
def test_a_submission_cut_anywhere_is_refused(data, dialect):
    whole = submission(REPORT, ("EX-21", "b.txt", PROSE), dialect=dialect).rstrip()
    with pytest.raises(UnreadableInputError, match="cut off"):
        parse(whole[: data.draw(st.integers(20, len(whole) - 1))])


@given(st.lists(st.tuples(st.integers(0, 1500), st.integers(0, 40), st.binary(max_size=8))))
def test_damage_gives_pages_or_a_message(edits):
    data = bytearray(submission(REPORT, ("EX-99", "b", uuencoded(PROSE.encode()))).encode())
    for start, length, replacement in edits:
        data[start : start + length] = replacement
    with suppress(UnreadableInputError, SkippedInputError):
        assert all(document.pages for document in parse(bytes(data)).documents)


@pytest.mark.parametrize("period", ["00010101", "99991231", "20230231", "soon"])
def test_an_impossible_date_in_the_header_gives_way_to_the_cover(period):
    filing = parse(submission(REPORT).replace("20231231", period)).filing
    assert filing.period_end == date(2023, 12, 31)
