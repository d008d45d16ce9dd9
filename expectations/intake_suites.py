"""Suites for the tables that account for each input."""

import great_expectations.expectations as gxe

from expectations.rules import Probe, holds, keyed, rarely_fails, verdict
from expectations.slices import Slice
from filinglake.pipeline.catalogue import fates


def inputs(scope: Slice) -> Probe:
    stored = "i.content_hash IS NOT NULL AND i.filing_id IS NOT NULL AND i.input_hash IS NOT NULL"
    new = scope.plan.unpublished("inputs", "input_id", "added")
    return Probe(
        f"""SELECT i.input_id AS row_key,
                   {verdict("taken", f"({stored}) OR i.reason IS NOT NULL", "i.name")}
            FROM inputs i LEFT SEMI JOIN ({new}) u ON i.input_id = u.input_id""",
        [*keyed(), holds("taken", "Each input is in the raw store or has a reason")],
    )


def removals(scope: Slice) -> Probe:
    return Probe(
        "SELECT filing_id AS row_key, reason FROM removals",
        [*keyed(), gxe.ExpectColumnValuesToNotBeNull(column="reason", description="Each says why")],
    )


def outcomes(scope: Slice) -> Probe:
    new = scope.plan.unpublished("outcomes", "input_hash", "recipe")
    explained = (
        "o.outcome = 'parsed' OR (o.outcome IN ('skipped', 'quarantined') AND o.reason <> '')"
    )
    return Probe(
        f"""SELECT o.input_hash AS row_key, {verdict("explained", explained, "o.filing_id")}
            FROM outcomes o LEFT SEMI JOIN ({new}) u ON o.input_hash = u.input_hash""",
        [*keyed(), holds("explained", "Whatever was not parsed has a reason")],
    )


def quarantine(scope: Slice) -> Probe:
    plan = scope.plan
    tried = f"""
        SELECT f.*, q.input_id IS NOT NULL AS entered FROM ({fates(plan)}) f
        LEFT JOIN ({plan.unpublished("quarantine", "input_id")}) q ON f.input_id = q.input_id
        LEFT JOIN ({plan.unpublished("outcomes", "input_hash", "recipe")}) o
            ON f.input_hash = o.input_hash
        WHERE q.input_id IS NOT NULL OR o.outcome = 'parsed' OR f.fate = 'lost'"""
    expectations = [
        *keyed(),
        holds("accounted", "Inputs equal outputs plus skipped plus quarantined"),
    ]
    # The rate guards a release that is serving. A first build publishes whatever can be read.
    if plan.base:
        checks = plan.settings.checks
        expectations.append(
            rarely_fails(
                "readable",
                "Few new inputs are quarantined (checks.max_quarantine_rate)",
                scope.count(tried),
                checks.max_quarantine_rate,
                checks.tolerated_filings,
            )
        )
    return Probe(
        f"""SELECT input_id AS row_key, {verdict("accounted", "fate <> 'lost'", "name")},
                   {verdict("readable", "NOT entered", "name")}
            FROM ({tried}) tried""",
        expectations,
    )
