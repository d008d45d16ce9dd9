"""The user's filters: hard, but forgiving in spelling."""

from dataclasses import replace

from filinglake.index.interface import Filter
from filinglake.retrieval.tools import Tools


def narrow(
    tools: Tools, within: Filter, company: str | None, form: str | None, year: int | None
) -> tuple[Filter, list[str]]:
    if year is not None:
        within = replace(within, fiscal_years=[year])
    if company is not None:
        names = [f.company for f in tools.index.companies() if f.company]
        within = replace(within, companies=[n for n in names if company.lower() in n.lower()])
    if form is not None:
        within = replace(within, forms=[form.upper().replace("-", "").replace("10", "10-")])
    return within, []
