"""Fictional filings with what makes statements hard: restatements, signs, odd years, minorities."""

_COVER = """# UNITED STATES SECURITIES AND EXCHANGE COMMISSION

# FORM {form}

{kind} REPORT PURSUANT TO SECTION 13 OR 15(d) OF THE SECURITIES EXCHANGE ACT OF 1934

For the {period} ended {end}

# {company}

(Exact name of registrant as specified in its charter)
"""
SAFE_HARBOR = (
    "Our results may be affected by weather, which is beyond our control, and by other matters that"
    " we cannot foresee. Readers should not rely unduly on statements about future weather or"
    " results."
)


def _table(title, scale, columns, rows):
    lines = [f"| | {' | '.join(columns)} |", "|---" * (len(columns) + 1) + "|"]
    lines += [f"| {label} | {' | '.join(cells.split())} |" for label, cells in rows]
    return f"# {title}\n\n({scale})\n\n" + "\n".join(lines)


def _statements(scale, flows, balances, income, balance, cash):
    return [
        _table("CONSOLIDATED STATEMENTS OF OPERATIONS", scale, flows, income),
        _table("CONSOLIDATED BALANCE SHEETS", scale, balances, balance),
        _table("CONSOLIDATED STATEMENTS OF CASH FLOWS", scale, flows[-2:], cash),
    ]


def _filing(company, form, end, pages):
    kind, period = (
        ("ANNUAL", "fiscal year") if form == "10-K" else ("QUARTERLY", "quarterly period")
    )
    cover = _COVER.format(form=form, kind=kind, period=period, end=end, company=company)
    return "\n\n\f".join([cover, *pages]) + "\n"


def _marrowgate(columns, ends, revenue, cash_flow, assets):
    """It prints costs and tax as negative, and has a minority, two kinds of debt and no total
    of liabilities."""

    def same(text, count=None):
        return " ".join([text] * (count or len(columns)))

    income = [
        ("Total revenues", revenue),
        ("Cost of sales", same("(600)")),
        ("Operating profit", same("200")),
        ("Earnings before income taxes", same("180")),
        ("Income tax expense", same("(45)")),
        ("Net earnings", same("135")),
        ("Less: net earnings attributable to noncontrolling interests", same("15")),
        ("Net earnings attributable to Marrowgate", same("120")),
    ]
    balance = [
        ("Cash and cash equivalents", "$100 $90"),
        ("Trade receivables, less allowances of $4 and $3", "150 140"),
        ("Total current assets", "250 230"),
        ("Total assets", assets),
        ("Commercial paper", "20 10"),
        ("Current portion of long-term debt", "30 30"),
        ("Total current liabilities", "125 115"),
        ("Long-term debt", "400 430"),
        ("Total Marrowgate shareholders’ equity", "900 850"),
        ("Noncontrolling interests", "100 95"),
        ("Total equity", "1,000 945"),
        ("Total liabilities and equity", assets),
    ]
    cash = [
        ("Net earnings", "$135 $135"),
        ("Depreciation", "50 48"),
        ("Amortization of intangible assets", "10 9"),
        ("Change in fair value of warrants", "7 (3)"),
        ("Net cash provided by operating activities", cash_flow),
        ("Capital expenditures", "(70) (60)"),
        ("Cash and cash equivalents at end of period", "100 90"),
    ]
    return _statements("In millions", columns, ends, income, balance, cash)


def _years(*days):
    return [f"Year Ended {day}" for day in days]


_MARROWGATE = "MARROWGATE TOOLS CORPORATION"
_NARRATIVE = f"""## Item 1A. Risk Factors

{SAFE_HARBOR}

## Item 7. Management's Discussion and Analysis

### Storm Damage

Our offices were repainted in the spring. We also renamed a product line.
Severe weather closed the Duluth foundry for 23 days, which lowered results by $14.2 million.

### Suppliers

We buy steel from three suppliers:

- Northfield Metals, under a contract to 2029
- Ostrava Rolling, at spot prices
- Pelican Alloys, for drill bits alone
"""
_PLANTS = _table(
    "Foundry Output",
    "In thousands of tons",
    ["2023", "2022"],
    [("Duluth", "410 455"), ("Tacoma", "380 362"), ("Mobile", "290 275")],
)

FILINGS = {
    "marrowgate_2022.md": _filing(
        _MARROWGATE, "10-K", "June 25, 2022",
        _marrowgate(
            _years("June 25, 2022", "June 26, 2021"), ["June 25, 2022", "June 26, 2021"],
            "$1,000 $950", "210 190", "$1,600 $1,500",
        ),
    ),
    # It restates the revenue of 2022, in a year of 53 weeks.
    "marrowgate_2023.md": _filing(
        _MARROWGATE, "10-K", "July 1, 2023",
        [
            *_marrowgate(
                _years("July 1, 2023", "June 25, 2022"), ["July 1, 2023", "June 25, 2022"],
                "$1,210 $1,100", "260 210", "$1,700 $1,600",
            ),
            _NARRATIVE,
            _PLANTS,
        ],
    ),
    "marrowgate_2023q3.md": _filing(
        _MARROWGATE, "10-Q", "March 25, 2023",
        _marrowgate(
            [
                f"{length} Months Ended March {day}"
                for length in ("Three", "Nine")
                for day in ("25, 2023", "26, 2022")
            ],
            ["March 25, 2023", "June 25, 2022"],
            "$310 $280 $880 $800", "170 150", "$1,650 $1,600",
        ),
    ),
    "sallowbrook_2023.md": _filing(
        "SALLOWBROOK FERRIES N.V.", "10-K", "December 31, 2023",
        [
            *_statements(
                "In thousands of euros",
                _years("December 31, 2023", "December 31, 2022"),
                ["December 31, 2023", "December 31, 2022"],
                [
                    ("Revenue", "€8,400 €9,100"), ("Operating expenses", "9,000 9,900"),
                    ("Loss before income taxes", "(600) (800)"), ("Net loss", "600 800"),
                ],
                [
                    ("Cash", "€700 €900"), ("Total assets", "5,000 5,400"),
                    ("Total liabilities and equity", "5,000 5,400"),
                ],
                [
                    ("Net loss", "€(600) €(800)"),
                    ("Net cash used in operating activities", "(200) (350)"),
                    ("Cash at end of year", "700 900"),
                ],
            ),
            f"## Item 1A. Risk Factors\n\n{SAFE_HARBOR}",
        ],
    ),
}  # fmt: skip
