from datetime import date

import pytest

from filinglake.errors import UsageError
from filinglake.parsing.filing import parse_filing
from filinglake.parsing.model import FilingData
from filinglake.settings.parsing import ParsingSettings
from tests.parsing.made_up import PROSE, cover, html, parse, submission


def read(*pages, name="file"):
    return parse(html(*pages), name).filing


def period_of(filing):
    return filing.form, filing.fiscal_year, filing.fiscal_period


def test_a_cover_gives_company_form_period_and_tickers():
    listed = [
        "Title of each class Trading Symbol Name of each exchange",
        "Common Stock, par value $0.01 KTL New York Stock Exchange",
        "Index Notes due 2031 KTN New York Stock Exchange",
    ]
    assert read([*cover(), *listed]) == FilingData(
        company="Kettle Corp.",
        tickers=["KTL"],
        form="10-K",
        fiscal_year=2023,
        fiscal_period="FY",
        period_end=date(2023, 12, 31),
    )


@pytest.mark.parametrize(
    ("ended", "wording", "year"),
    [
        ("January 1, 2023", PROSE, 2022),
        ("January 3, 2021", "Sales rose in 2020 and will in 2021.", 2020),
        ("June 30, 2023", PROSE, 2023),
        ("January 28, 2023", "Fiscal 2022 ended January 28, 2023. " + "In fiscal 2023. " * 9, 2022),
        ("January 28, 2023", 'The year ended January 28, 2023 ("fiscal 2023").', 2023),
        ("January 31, 2023", "Sales rose in fiscal 2023 from fiscal 2022. " * 3, 2023),
        ("February 3, 2024", "Sales rose in 2023 from 2022. " * 3, 2023),
        ("March 31, 2023", "We closed a plant in fiscal 2022. " * 5, 2023),
        ("March 31, 2023", "Fiscal 2022 is the year ended March 31, 2023.", 2022),
    ],
)
def test_the_fiscal_year_is_the_one_that_the_company_names(ended, wording, year):
    assert read(cover(period=f"For the fiscal year ended {ended}"), [wording]).fiscal_year == year


@pytest.mark.parametrize(
    ("ended", "wording", "expected"),
    [
        ("March 31, 2023", "See our report for the year ended December 31, 2022.", (2023, "Q1")),
        ("December 31, 2022", "Six months ended. Six months ended.", (2023, "Q2")),
        ("September 9, 2023", "36 Weeks Ended. 36 Weeks Ended.", (2023, "Q3")),
        ("July 2, 2023", "Fiscal six months ended. Fiscal six months ended.", (2023, "Q2")),
    ],
)
def test_a_quarter_counts_from_the_fiscal_year_end(ended, wording, expected):
    filing = read(cover("10-Q", f"For the quarterly period ended {ended}"), [wording])
    assert period_of(filing) == ("10-Q", *expected)


@pytest.mark.parametrize(
    "pages",
    [
        [cover(name=None), ["To the Board of Directors and Shareholders of Kettle Corp. We have"]],
        [cover(name="number"), ["thereunto duly authorized.", "Kettle Corp.", "(Registrant)"]],
        [[*cover(name=None), "1-00000 Kettle Corp. Delaware 00-0000000"]],
        [
            [*cover(name=None), "Kettle Corp.", "Lid Co."],
            [
                f"To the Shareholders of {name} We"
                for name in ("Lid Co.", "Lid Co.", "Kettle Corp.")
            ],
        ],
        [["*Our year in pictures"], ["Dear shareholders"], cover()],
    ],
    ids=[
        "logo",
        "scrambled",
        "table of registrants",
        "with a subsidiary",
        "bound into a printed report",
    ],
)
def test_the_company_is_found_when_it_is_not_above_its_label(pages):
    assert read(*pages).company == "Kettle Corp."


def test_a_logo_s_file_name_is_no_part_of_the_name():
    assert read(cover(name="kettlelogo KETTLE CORP.")).company == "KETTLE CORP."


def test_a_name_can_be_in_lower_case():
    assert read(cover(name="kettle inc."), ["kettle inc. sells."]).company == "kettle inc."


def test_a_vendor_s_front_page_gives_the_cik():
    filing = read(["KETTLE CORP", "FORM 10-K (Annual Report)", "CIK 0000000007"], cover())
    assert (filing.company, filing.cik, filing.ciks) == ("Kettle Corp.", 7, [7])


def test_a_name_needs_no_legal_form():
    assert (
        read(cover(name="Kettle & Pot"), ["Kettle & Pot sells kettles."]).company == "Kettle & Pot"
    )


def test_a_cover_without_its_date_takes_the_period_that_the_report_is_about():
    body = ["In the year ended May 30, 2021 sales rose from the year ended May 31, 2020."]
    filing = read(cover(period="For the fiscal year ended May 30,"), body)
    assert (filing.period_end, filing.fiscal_year) == (date(2021, 5, 30), 2021)


@pytest.mark.parametrize("form", ["10-K/A", "10-K / A", "10-K (Amendment No. 2)"])
def test_an_amendment_is_marked(form):
    filing = read(cover(form))
    assert (filing.form, filing.amendment) == ("10-K/A", True)


@pytest.mark.parametrize(
    ("sentence", "former"),
    [
        (
            "We changed our name from Pot Works, Inc. to Kettle Corp. The change",
            ["Pot Works, Inc."],
        ),
        ("We changed our name to Kettle Corp. from Pot Works, Inc. in May.", ["Pot Works, Inc."]),
        ('Kettle Corp. (the "Company"), formerly known as Pot Co., sells', ["Pot Co."]),
        ("Our subsidiary Lid LLC (formerly Spout LLC) sells lids.", []),
        ("A supplier changed its name from Tin Inc. to Steel Inc. in May.", []),
    ],
)
def test_former_names_are_only_the_company_s_own(sentence, former):
    assert read(cover(), [sentence]).former_names == former


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Kettle Reports Fourth-Quarter and Full-Year 2022 Results"], (2022, "Q4")),
        (["KETTLE REPORTS Q2 FY24 RESULTS; CONFERENCE CALL TODAY"], (2024, "Q2")),
        (["Kettle reports fiscal 2023 results and provides outlook for fiscal 2024"], (2023, "FY")),
        (["Kettle Announces", "Third Quarter 2021 Earnings"], (2021, "Q3")),
        (["Kettle Announces Half-Year 2020 Results"], (2020, "Q2")),
        (
            [
                "Kettle Announces Fourth Quarter Results",
                "It today announced results for its fourth quarter ended December 31, 2022.",
                "First Quarter 2023 Guidance",
            ],
            (2022, "Q4"),
        ),
    ],
)
def test_an_earnings_release_is_of_the_period_that_it_reports(lines, expected):
    filing = read([*lines, "LEEDS, May 2, 2024 /PRNewswire/ -- Kettle Corp. (NYSE: KTL) said so."])
    assert period_of(filing) == ("EARNINGS", *expected)
    assert (filing.company, filing.tickers) == ("Kettle Corp.", ["KTL"])


def test_a_notice_of_coming_results_is_no_earnings_release():
    assert read(["Kettle to Report Second Quarter 2024 Results on July 30", PROSE]).form is None


EVENT = cover("8-K", "Date of Report (Date of earliest event reported): January 24, 2023")
RELEASE = ["Kettle Reports Fourth Quarter 2022 Results", PROSE]


def test_a_current_report_is_of_its_event():
    filing = read(EVENT, ["*Item 5.02 Departure of Directors", PROSE])
    assert (*period_of(filing), filing.period_end) == ("8-K", 2023, None, date(2023, 1, 24))


def test_a_current_report_with_earnings_is_of_their_period():
    item = ["*Item 2.02 Results of Operations and Financial Condition", PROSE]
    printed = read(EVENT, item, ["Signatures"], RELEASE)
    documents = ("8-K", "a.htm", html(EVENT, item)), ("EX-99.1", "b.htm", html(RELEASE))
    submitted = parse(submission(*documents, form="8-K")).filing
    assert period_of(printed) == period_of(submitted) == ("8-K", 2022, "Q4")


def test_a_transcript():
    filing = read(["Kettle Corp. (KTL) Q3 2023 Earnings Call Transcript", "Operator", PROSE])
    assert period_of(filing) == ("TRANSCRIPT", 2023, "Q3")
    assert (filing.company, filing.tickers) == ("Kettle Corp.", ["KTL"])


def test_a_printed_annual_report_that_opens_with_pictures():
    audit = "To the shareholders of Kettle plc. We have audited the year ended 31 March 2022."
    filing = read(["*Boiling better"], [PROSE, "Annual Report and Accounts 2022"], [audit])
    assert period_of(filing) == ("ANNUAL REPORT", 2022, "FY")
    assert (filing.company, filing.period_end) == ("Kettle plc.", date(2022, 3, 31))


def test_a_proxy_is_dated_by_its_meeting():
    page = [
        *("SECURITIES AND EXCHANGE COMMISSION", "SCHEDULE 14A", "Kettle Corp."),
        "(Name of Registrant as Specified In Its Charter)",
    ]
    filing = read(page, ["The Annual Meeting will be held on Thursday, March 7, 2024."])
    assert (filing.form, filing.period_end) == ("DEF 14A", date(2024, 3, 7))


def test_what_is_not_stated_stays_unknown():
    cited = (
        "We file our Form 10-K with the Securities and Exchange Commission pursuant to Section 13."
    )
    assert read(["*Kettles in 2023", PROSE, cited], name="scan_0042.html") == FilingData()


def test_a_file_name_only_fills_gaps():
    assert period_of(read([PROSE], name="KETTLE_2019Q2_10Q.html")) == ("10-Q", 2019, "Q2")
    assert read(cover(), name="POT_2019Q2_10Q.html") == read(cover())


def test_overrides_win_over_the_content():
    data, settings = html(cover()).encode(), ParsingSettings()
    filing = parse_filing(data, "a", settings, {"fiscal_year": 2024, "form": "10-K/A"}).filing
    assert (filing.company, filing.fiscal_year, filing.amendment) == ("Kettle Corp.", 2024, True)
    with pytest.raises(UsageError, match="colour is not filing data"):
        parse_filing(data, "a", settings, {"colour": "red"})
