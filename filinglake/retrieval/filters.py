"""The user's filters: hard, but forgiving in spelling."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from filinglake.index.interface import Filter
from filinglake.parsing.identity.forms import known_form
from filinglake.retrieval.tools import Tools

T = TypeVar("T")


def narrow(
    tools: Tools, within: Filter, company: str | None, form: str | None, year: int | None
) -> tuple[Filter, list[str]]:
    """The filter, and notes on what the lake lacks."""
    if year is not None:
        within = replace(within, fiscal_years=_both(within.fiscal_years, [year]))
    if form is not None:
        form = known_form(form) or form.strip().upper()
        within = replace(within, forms=_both(within.forms, [form, f"{form}/A"]))
    if company is not None:
        names = [name for found in tools.directory.look_up(company) for name in found.names]
        within = replace(within, companies=_both(within.companies, names))
        if not names:
            return within, [missing_note(company)]
    return within, []


def missing_note(company: str) -> str:
    return f"The lake has no filings of {company}. Add some with `filinglake build`."


def _both(given: Sequence[T] | None, asked: list[T]) -> list[T]:
    return [value for value in asked if given is None or value in given]
