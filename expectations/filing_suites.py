"""Suites for what the parser writes."""

import great_expectations.expectations as gxe

from expectations.rules import Probe, holds, keyed, rarely_fails, verdict
from expectations.slices import Slice, key_of
from filinglake.storage.schemas import DOCUMENTS, FILINGS, PAGES, TABLES

# Asset-backed trusts file 10-Ks with no statements, and hardly any tables.
_ANNUAL_WITH_TABLES = "f.form IN ('10-K', '10-K405') AND f.tables >= 10"
# Totals that are rounded apart can differ in their last digit.
_BALANCE_TOLERANCE = 0.001


def filings(scope: Slice) -> Probe:
    oddities = {
        "has_statements": (
            "10-Ks have the three primary statements",
            "f.statements = 3",
            _ANNUAL_WITH_TABLES,
        ),
        "balances": (
            "Balance sheets balance",
            f"f.balance_gap <= {_BALANCE_TOLERANCE}",
            "f.balance_gap IS NOT NULL",
        ),
    }
    checks = scope.plan.settings.checks
    expectations = [
        *keyed(),
        holds("has_input", "Each filing comes from a parsed input"),
        holds("was_read", "Pictured pages gave text (PDFs need Tesseract)", severity="warning"),
        holds("whole", "Every exhibit could be read (see `filings.unread`)", severity="warning"),
    ]
    for column, (description, _, applies) in oddities.items():
        expectations.append(holds(column, description, severity="warning"))
        expectations.append(
            rarely_fails(
                column,
                f"{description}, as a rule (checks.max_odd_rate)",
                scope.count(f"SELECT 1 AS one FROM {scope.of(FILINGS)} f WHERE {applies}"),
                checks.max_odd_rate,
                checks.tolerated_filings,
            )
        )
    odd = [verdict(column, rule, "f.name", when) for column, (_, rule, when) in oddities.items()]
    return Probe(
        f"""SELECT f.filing_id AS row_key, {", ".join(odd)},
                   {verdict("has_input", "o.outcome = 'parsed'", "f.name")},
                   {verdict("was_read", "f.unread_pages = 0", "f.name")},
                   {verdict("whole", "CARDINALITY(f.unread) = 0", "f.name")}
            FROM {scope.of(FILINGS)} f LEFT JOIN outcomes o ON f.input_hash = o.input_hash""",
        expectations,
    )


def documents(scope: Slice) -> Probe:
    siblings = "OVER (PARTITION BY d.filing_id)"
    complete = (
        f"COUNT(*) {siblings} = f.documents AND MAX(d.sequence) {siblings} = f.documents "
        f"AND SUM(d.pages) {siblings} = f.pages"
    )
    return Probe(
        f"""SELECT {key_of(DOCUMENTS, "d")} AS row_key,
                   {verdict("current", "d.input_hash = f.input_hash", "d.document")},
                   {verdict("complete", complete, "f.name")}
            FROM {scope.of(DOCUMENTS)} d
            FULL JOIN {scope.of(FILINGS)} f ON d.filing_id = f.filing_id""",
        [
            *keyed(),
            holds("current", "Each document belongs to a filing's current version"),
            holds("complete", "A filing's documents are all there, numbered from 1"),
        ],
    )


def pages(scope: Slice) -> Probe:
    siblings = "OVER (PARTITION BY p.filing_id, p.sequence)"
    continuous = f"p.page BETWEEN 1 AND d.pages AND COUNT(*) {siblings} = d.pages"
    return Probe(
        f"""SELECT {key_of(PAGES, "p")} AS row_key, p.kind,
                   {verdict("current", "p.input_hash = d.input_hash", "p.document")},
                   {verdict("continuous", continuous, "d.document")}
            FROM {scope.of(PAGES)} p FULL JOIN {scope.of(DOCUMENTS)} d
            ON p.filing_id = d.filing_id AND p.sequence = d.sequence""",
        [
            *keyed(),
            holds("current", "Each page belongs to a document's current version"),
            holds("continuous", "A document's pages run from 1 without a gap"),
            gxe.ExpectColumnValuesToNotBeNull(column="kind", description="Each page has a kind"),
        ],
    )


def tables(scope: Slice) -> Probe:
    complete = "COUNT(t.number) OVER (PARTITION BY t.filing_id) = f.tables"
    return Probe(
        f"""SELECT {key_of(TABLES, "t")} AS row_key,
                   {verdict("on_page", "t.input_hash = p.input_hash", "t.filing_id")},
                   {verdict("complete", complete, "f.name")}
            FROM {scope.of(TABLES)} t
            FULL JOIN {scope.of(FILINGS, "tables > 0")} f ON t.filing_id = f.filing_id
            LEFT JOIN {scope.of(PAGES)} p
            ON t.filing_id = p.filing_id AND t.sequence = p.sequence AND t.page = p.page""",
        [
            *keyed(),
            holds("on_page", "Each table stands on a current page"),
            holds("complete", "A filing's tables are all there"),
        ],
    )
