"""Small fictional filings, written as HTML so that a test controls every page and heading."""

import binascii

from filinglake.parsing.filing import parse_filing
from filinglake.settings.parsing import ParsingSettings

PROSE = "The company makes kettles and sells them to shops in several countries. " * 5


def parse(content, name="file", **settings):
    data = content if isinstance(content, bytes) else content.encode()
    return parse_filing(data, name, ParsingSettings(ocr=False, **settings))


def html(*pages):
    """Each page is a list of lines. One that starts with `*` is bold. A table is as given."""

    def block(line):
        if line.startswith("<table"):
            return line
        return f"<p><b>{line[1:]}</b></p>" if line.startswith("*") else f"<p>{line}</p>"

    turn = '<hr style="page-break-after:always">'
    return f"<html><body>{turn.join(''.join(map(block, page)) for page in pages)}</body></html>"


def cover(form="10-K", period="For the fiscal year ended December 31, 2023", name="Kettle Corp."):
    return [
        "UNITED STATES SECURITIES AND EXCHANGE COMMISSION",
        "Washington, D.C. 20549",
        f"FORM {form}",
        period,
        "Commission file number 001-00000",
        *([name] if name else []),
        "(Exact name of registrant as specified in its charter)",
    ]


def table(*labels):
    rows = "".join(
        f"<tr><td>{label}</td><td>{1200 + 7 * n:,}</td><td>{1100 + 3 * n:,}</td></tr>"
        for n, label in enumerate(labels)
    )
    return f"<table><tr><td></td><td>2023</td><td>2022</td></tr>{rows}</table>"


_OTHERS = [f"Other line {letter}" for letter in "abcdefghi"]
INCOME = table(
    *("Revenue", "Cost of sales", *_OTHERS, "Income before income taxes", "Net income"),
    "Diluted earnings per share",
)
BALANCE = table(
    *("Cash", *_OTHERS, "Total assets", "Total liabilities", "Retained earnings"),
    "Total liabilities and equity",
)
CASH_FLOW = table(
    *("Depreciation", *_OTHERS, "Net cash from operating activities", "Net cash used in investing"),
    *("Net cash used in financing", "Cash at beginning of year", "Cash at end of year"),
)
STATEMENTS = [
    ["*Consolidated Statements of Income", INCOME],
    ["*Consolidated Balance Sheets", BALANCE],
    ["*Consolidated Statements of Cash Flows", CASH_FLOW],
]


def uuencoded(data, name="exhibit.pdf"):
    """As EDGAR sends it: a leading dot is doubled."""
    lines = (
        binascii.b2a_uu(data[start : start + 45]).decode() for start in range(0, len(data), 45)
    )
    body = "".join("." + line if line.startswith(".") else line for line in lines)
    return f"begin 644 {name}\n{body}\nend\n"


def submission(*documents, form="10-K", dialect="txt"):
    """Each document is its type, file name and text."""
    body = "".join(
        f"<DOCUMENT>\n<TYPE>{type_}\n<SEQUENCE>{number}\n<FILENAME>{name}\n"
        f"<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n"
        for number, (type_, name, text) in enumerate(documents, 1)
    )
    if dialect == "nc":
        return (
            f"<SUBMISSION>\n<ACCESSION-NUMBER>0000000007-24-000001\n<TYPE>{form}\n<PERIOD>20231231\n"
            "<FILING-DATE>20240220\n<FILER>\n<COMPANY-DATA>\n<CONFORMED-NAME>KETTLE CORP /DE/\n"
            "<CIK>0000000007\n</COMPANY-DATA>\n<FORMER-COMPANY>\n<FORMER-CONFORMED-NAME>POT CO\n"
            f"</FORMER-COMPANY>\n</FILER>\n{body}</SUBMISSION>\n"
        )
    return (
        "<SEC-DOCUMENT>0000000007-24-000001.txt : 20240220\n<SEC-HEADER>\n"
        f"ACCESSION NUMBER:\t\t0000000007-24-000001\nCONFORMED SUBMISSION TYPE:\t{form}\n"
        "CONFORMED PERIOD OF REPORT:\t20231231\nFILED AS OF DATE:\t\t20240220\nFILER:\n"
        "\tCOMPANY DATA:\n\t\tCOMPANY CONFORMED NAME:\t\tKETTLE CORP /DE/\n"
        "\t\tCENTRAL INDEX KEY:\t\t0000000007\n\tFORMER COMPANY:\n"
        f"\t\tFORMER CONFORMED NAME:\tPOT CO\n</SEC-HEADER>\n{body}</SEC-DOCUMENT>\n"
    )
