"""The few kinds of expectation that the suites are made of."""

from dataclasses import dataclass
from typing import Any

import great_expectations.expectations as gxe


@dataclass(frozen=True)
class Probe:
    """Narrow rows that describe a slice of a table, and what is expected of them."""

    sql: str
    expectations: list[Any]


def keyed() -> list[Any]:
    return [
        gxe.ExpectColumnValuesToNotBeNull(column="row_key", description="No row is missing"),
        gxe.ExpectColumnValuesToBeUnique(column="row_key", description="Keys are unique"),
    ]


def holds(column: str, description: str, **options: Any) -> Any:
    """For a column made by `verdict`."""
    return gxe.ExpectColumnValuesToBeInSet(
        column=column, value_set=["ok"], description=description, **options
    )


def verdict(column: str, condition: str, culprit: str, applies: str = "TRUE") -> str:
    """SQL for a column that is `ok`, or else names the culprit, so that a report can too."""
    # Data Docs put values into their pages as they are, so a file's name must open no tag.
    named = f"CONCAT('“', REPLACE(COALESCE({culprit}, 'unknown'), '<', '‹'), '”')"
    return f"""CASE WHEN {applies} THEN
        CASE WHEN {condition} THEN 'ok' ELSE {named} END END AS {column}"""


def rarely_fails(column: str, description: str, rows: int, rate: float, tolerated: int) -> Any:
    """Fails only if more than `tolerated` rows do, and more than `rate` of all."""
    # The half keeps an allowance of exactly `tolerated` clear of rounding.
    allowed = max(rate, (tolerated + 0.5) / max(rows, 1))
    return holds(column, description, mostly=max(0.0, 1 - allowed))
