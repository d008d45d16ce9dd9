"""`filinglake search`."""

import textwrap
from argparse import Namespace
from functools import partial
from typing import Any

from filinglake.answering.results import Citation
from filinglake.lake import Lake, SearchResult
from filinglake.retrieval.results import Hit
from filinglake_app.options import choices_of, location_of, search_options
from filinglake_app.output import DONE, WIDTH, show, show_json, show_passage, tell
from filinglake_app.queries import answer_queries

# Any chunk fits, so that its evidence is never cut off. A whole page may not.
_PASSAGE_LINES = 40


def run(args: Namespace) -> int:
    lake = Lake(location_of(args), choices_of(args), args.release)
    search = partial(lake.search, k=args.k, **search_options(args))
    if args.queries:
        return answer_queries(args.queries, lambda question: search(question).to_dict())
    result = search(args.question)
    if args.json:
        show_json(result.to_dict())
    else:
        show_result(result)
    return DONE


def show_result(result: SearchResult) -> None:
    if understood := describe(result.understood):
        show(f"Understood: {understood}")
        show()
    for note in result.notes:
        tell(f"note: {note}")
    for hit in result.hits:
        show(f"{hit.rank}. {citation(hit)}")
        if hit.section:
            show(f"   {textwrap.shorten(hit.section, WIDTH, placeholder=' …')}")
        show_passage(hit.text, indent=5, most_lines=_PASSAGE_LINES)
    if not result.hits:
        show("No page matches.")


def describe(understood: dict[str, Any]) -> str:
    """The companies, periods and figures that the question was taken to name, on one line."""
    corrections = understood.get("corrections", {})
    figures = [*understood.get("ratios", ())] or understood.get("line_items", ())
    parts = (
        understood.get("companies", ()),
        understood.get("periods", ()),
        [name.replace("_", " ") for name in (*figures, *understood.get("topics", ()))],
        [f'"{typed}" as "{meant}"' for typed, meant in corrections.items()],
    )
    return "; ".join(", ".join(part) for part in parts if part)


def citation(hit: Hit | Citation) -> str:
    period = hit.fiscal_year and f"{hit.fiscal_period or 'FY'} {hit.fiscal_year}"
    filing = ", ".join(part for part in (hit.company, hit.form, period) if part)
    return f"{hit.document}, page {hit.page}" + (f"  ({filing})" if filing else "")
