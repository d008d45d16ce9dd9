"""Made-up filings whose pages differ only in what routing and ranking should notice."""

from datetime import date

from filinglake.retrieval.searcher import Searcher
from filinglake.settings.index import IndexSettings
from filinglake.settings.root import Choices
from filinglake.storage.files import LakeFiles
from tests.index.corpus import Lake, page

INCOME, BALANCE, CASH_FLOW, LAWSUIT, STAFF = 8, 9, 10, 3, 2


def table(title, **rows):
    lines = (f"| {label.replace('_', ' ')} | {value} |" for label, value in rows.items())
    return "\n".join([title, "|  | Year |", *lines])


def report(filing_id, company, year, **values):
    values = {"fiscal_period": "FY", "period_end": date(year, 12, 31)} | values
    talk = "Inventory turnover and return on assets are ratios that analysts of our industry watch."
    pages = [
        ("cover", None, [f"{company} report for {year}"]),
        ("text", "Business > Employees", ["We employed approximately 900 people full-time."]),
        ("text", "Legal Proceedings", ["Gears wear.", "Plaintiffs filed a lawsuit on patents."]),
        *(("text", "Discussion", [f"{talk} Remark {number}."]) for number in range(4)),
        (
            "income_statement",
            "Income",
            [table("Income", Net_sales=9, Cost_of_sales=5, Net_income=2)],
        ),
        ("balance_sheet", "Position", [table("Position", Inventories=3, Total_assets=20)]),
        ("cash_flow", "Cash Flows", [table("Cash", Purchases_of_property_and_equipment="(4)")]),
    ]
    return [
        page(filing_id, number, *texts, kind=kind, section=section, company=company)
        | {"fiscal_year": year}
        | values
        for number, (kind, section, texts) in enumerate(pages, 1)
    ]


ROWS = [
    *report("acme21", "Acme Gears Corp", 2021, cik=1, tickers=["AGC"]),
    *report("acme23", "Acme Gears Corp", 2023, cik=1, tickers=["AGC"]),
    *report("acme23 again", "ACME GEARS CORPORATION", 2023, form="ANNUAL REPORT"),
    *report(
        "acme23q2",
        "Acme Gears Corp",
        2023,
        cik=1,
        form="10-Q",
        fiscal_period="Q2",
        period_end=date(2023, 6, 30),
    ),
    *report("zenith22", "Zenithal Paper Mills Inc.", 2022, former_names=["Borealix Pulp Co"]),
    *report("zenith23", "Zenithal Paper Mills Inc.", 2023, former_names=["Borealix Pulp Co"]),
    *report("zenith15", "Zenithal Paper Mills Holdings Two", 2015),
    page("memo", 1, "Quorvex bought a lighthouse.", company=None, form=None, fiscal_year=None),
]


def index_of(folder, rows):
    lake = Lake(LakeFiles.at(folder, {}), IndexSettings())
    return lake.open(lake.build(rows))


def searcher(index, **settings):
    """Keyword-only. Settings are written `retrieval__skip`."""
    overrides = {name.replace("__", "."): value for name, value in settings.items()}
    return Searcher(index, Choices().overriding(overrides).over(), None)


def places(found):
    return [(hit.filing_id.removesuffix(" again"), hit.page) for hit in found.hits]
