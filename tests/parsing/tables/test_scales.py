import pytest

from tests.parsing.tables.building import cells_of, grid, measures, read, read_pages

PROSE = "The company sells widgets to customers in a great many countries."


def income(note, earnings="$1,200", shares="500"):
    return [
        "Consolidated Statements of Income",
        note,
        grid(
            "|2024",
            "Revenue|$9,000",
            "Gross margin|41.5%",
            f"Net income|{earnings}",
            "Earnings per share:",
            " Basic|$2.40",
            "Weighted average shares outstanding:",
            f" Diluted|{shares}",
        ),
    ]


def test_per_share_figures_and_percentages_escape_the_scale():
    table = read(*income("(In millions, except per share amounts)"))
    assert measures(table, "Revenue") == [(9000, 1e6, "USD")]
    assert measures(table, "Gross margin") == [(41.5, 1, "percent")]
    assert measures(table, "Basic") == [(2.4, 1, "USD/share")]
    assert measures(table, "Diluted") == [(500, 1e6, "shares")]
    assert table.scale_note == "In millions, except per share amounts"


@pytest.mark.parametrize(
    ("note", "shares", "scale"),
    [
        ("(In thousands, except per share data)", "500", 1e3),
        ("(In thousands, except per share data)", "500,000", 1),
        ("(In thousands, except share data)", "500,000", 1),
        ("(In millions, shares in thousands)", "500,000", 1e3),
    ],
)
def test_shares_have_the_scale_that_earnings_per_share_bear_out(note, shares, scale):
    assert cells_of(read(*income(note, shares=shares)), "Diluted")[0].scale == scale


@pytest.mark.parametrize(
    "blocks",
    [
        ["(in thousands)", grid("|2024|2023", "Sales|$5|$4")],
        ["Sales by region were as follows (in thousands):", grid("|2024|2023", "Sales|$5|$4")],
        [grid("(in thousands)|2024|2023", "Sales|$5|$4")],
        [grid("|2024|2023", "|(in thousands)|<", "Sales|$5|$4")],
        [grid("|2024|2023", "Sales (in thousands)|$5|$4")],
        ["Tabular amounts are in thousands.", PROSE, "Regions", grid("|2024|2023", "Sales|$5|$4")],
        ["Notes", "(Dollars in thousands)", PROSE, "Regions", grid("|2024|2023", "Sales|$5|$4")],
    ],
)
def test_the_scale_is_found_wherever_it_is_printed(blocks):
    assert [cell.scale for cell in read(*blocks).cells] == [1e3, 1e3]


@pytest.mark.parametrize(
    "label",
    ["Common shares repurchased", "Cash paid to suppliers and employees", "Treasury shares"],
)
def test_every_line_of_a_cash_flow_statement_is_money(label):
    rows = grid("|2024", "Net income|$900", f"{label}|(75)")
    table = read("Consolidated Statements of Cash Flows", "(In millions)", rows)
    assert measures(table, label) == [(-75, 1e6, "USD")]


def test_a_label_that_names_a_rate_can_hold_an_amount():
    table = read(
        "(In millions)", grid("|2024", "Provision|$90", "Tax at the statutory tax rate|84")
    )
    assert measures(table, "Tax at the statutory tax rate") == [(84, 1e6, "USD")]


def test_columns_of_an_option_table_each_have_their_own_measure():
    table = read(
        "(In thousands, except per share data)",
        grid(
            "|Options|Average Exercise Price|Remaining Life (years)|Aggregate Intrinsic Value",
            "Exercisable|1,500|$12.50|4.2|$8,100",
        ),
    )
    assert measures(table, "Exercisable") == [
        (1500, 1e3, "shares"),
        (12.5, 1, "USD/share"),
        (4.2, 1, "years"),
        (8100, 1e3, "USD"),
    ]


def test_the_note_says_which_dollar_is_meant():
    table = read("(In millions of Canadian dollars)", grid("|2024", "Sales|$5", "Costs|3"))
    assert measures(table, "Sales") == [(5, 1e6, "CAD")]


def test_a_table_without_a_note_takes_the_scale_of_a_figure_that_recurs():
    silent = [PROSE, "Regions", grid("|This year", "Asia|$2,000", "Revenue|9,000")]
    table = read_pages(income("(In millions)"), [PROSE], silent)[1]
    assert measures(table, "Asia") == [(2000, 1e6, "USD")]


@pytest.mark.parametrize(
    ("stating", "printed", "scale"), [(0, "$75", 1), (6, "$75", None), (6, "$750,000", 1)]
)
def test_no_note_means_units_unless_the_filer_states_scales_by_habit(stating, printed, scale):
    silent = [PROSE, "Fees", grid("|2024", f"Audit|{printed}", "Tax|20")]
    table = read_pages(*[income("(In millions)")] * stating, [PROSE], silent)[-1]
    assert cells_of(table, "Audit")[0].scale == scale


def test_a_group_of_rates_prints_its_percent_sign_once():
    table = read(
        "(In millions)",
        grid(
            "|2024|2023",
            "Revenue|$900|$800",
            "Gross margin|41%|40%",
            "Overheads|120|110",
            "Capital ratios",
            "Common equity|13.1%|12.0%",
            "Tier 1 capital|15.0|14.2",
            "Loans|$600|$550",
            "Deposits|700|650",
        ),
    )
    assert measures(table, "Tier 1 capital")[0] == (15, 1, "percent")
    assert measures(table, "Overheads")[0] == (120, 1e6, "USD")
    assert measures(table, "Deposits")[0] == (700, 1e6, "USD")


def test_a_bare_diluted_is_what_the_line_above_it_was():
    rows = grid("|2024", "Net income|$90", "Average shares: Basic|30.5", "Diluted|31.5")
    assert measures(read("(In millions)", rows), "Diluted") == [(31.5, 1e6, "shares")]


def test_a_heading_keeps_the_words_before_its_note():
    table = read(grid("|Shares (in thousands)|Price", "Granted|150|$12.50"))
    assert table.cells[0].column == ["Shares (in thousands)"]
    assert measures(table, "Granted") == [(150, 1e3, "shares"), (12.5, 1, "USD")]


@pytest.mark.parametrize("blank_pages", [0, 1])
def test_last_years_table_shares_the_note_of_this_years(blank_pages):
    first = ["Securities were as follows (in millions):", grid("|2024", "Cash|$5", "Bonds|7")]
    second = [grid("|2023", "Cash|$4", "Bonds|6")]
    table = read_pages(first, *[[]] * blank_pages, second)[1]
    assert measures(table, "Bonds") == [(6, 1e6, "USD")]
