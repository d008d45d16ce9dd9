"""What a build would do and about how long it would take. Nothing is written."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory

import loky

from filinglake.pipeline.build import rate_name
from filinglake.pipeline.indexing import extends_base
from filinglake.pipeline.intake import KnownFiles, describe
from filinglake.pipeline.local import LocalEngine
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.stages.chunk import lacking
from filinglake.pipeline.stages.parse import parse_stage
from filinglake.pipeline.steps import measure
from filinglake.settings.edgar import EdgarSettings
from filinglake.sources.files import SourceFile
from filinglake.storage.delta import Query, Warehouse
from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Releases
from filinglake.storage.schemas import PAGE_INDEX

# Until a lake has figures of its own: bytes, then characters, that one core does in a second.
_USUAL_RATES = {"parse": 1e6, "chunk": 2e6, "embed": 2e5, "page_index": 3e7, "search_index": 3e6}
_USUAL_CHARACTERS_PER_BYTE = 0.25
_START_UP_SECONDS = 5


@dataclass
class Forecast:
    given: int = 0
    fetch_filings: int = 0
    parse_filings: int = 0
    parse_bytes: int = 0
    index_filings: int = 0
    """Those to parse, and those that only need new chunks, vectors or another index."""
    embed_characters: int = 0
    """At most: text that was embedded before is not embedded again."""
    seconds: int = 0


def forecast(
    plan: Plan, files: Iterable[SourceFile], edgar: EdgarSettings, *, fetch: bool
) -> Forecast:
    # Imported here because every build loads this module, and few need the HTTP client.
    from filinglake.pipeline.edgar_fetch import narrow_feeds, would_fetch

    files = narrow_feeds(files, plan.files, edgar)
    with _warehouse(plan) as warehouse, closing(LocalEngine(warehouse)) as engine:
        fetched = would_fetch(warehouse, plan.files, edgar) if fetch else []
        result = Forecast(fetch_filings=len(fetched))
        known, sizes = KnownFiles(warehouse), {}
        for file in files:
            result.given += 1
            row, data = (None, None) if file in known else describe(file)
            if row and data is not None:
                sizes[row["input_hash"]] = len(data)
        for batch in warehouse.stream(Query("SELECT input_hash FROM inputs")):
            for input_hash in batch[0].to_pylist():
                sizes.pop(input_hash, None)
        new = [*sizes.values(), *fetched]
        unparsed = parse_stage(plan).pending
        waiting, waiting_bytes = measure(engine, Query(unparsed))

        def parsed_among(filings: str) -> tuple[int, int]:
            sql = f"""SELECT l.* FROM ({filings}) l
                      LEFT ANTI JOIN ({unparsed}) p ON l.filing_id = p.filing_id"""
            return measure(engine, Query(sql))

        stale, indexed = _, characters = parsed_among(lacking(plan, PAGE_INDEX.name))
        if not extends_base(plan):
            stale, indexed = parsed_among("SELECT filing_id, characters AS weight FROM filings")
        (held,) = engine.rows(
            Query("""SELECT SUM(f.characters) * 1.0 / SUM(i.size) AS density
                     FROM filings f JOIN inputs i ON f.input_hash = i.input_hash""")
        )
    result.parse_filings, result.parse_bytes = waiting + len(new), waiting_bytes + sum(new)
    result.index_filings = result.parse_filings + stale
    unread = int(result.parse_bytes * (held["density"] or _USUAL_CHARACTERS_PER_BYTE))
    characters += unread
    result.embed_characters = characters if plan.encoder else 0
    weights = dict.fromkeys(_USUAL_RATES, characters)
    weights |= {"parse": result.parse_bytes, "embed": result.embed_characters}
    weights["search_index"] = indexed + unread
    fetching = len(fetched) / edgar.requests_per_second
    result.seconds = round(_START_UP_SECONDS + fetching + _seconds(plan, weights))
    return result


def _seconds(plan: Plan, weights: dict[str, int]) -> float:
    releases = Releases(plan.files)
    measured = releases.head().rates if releases.exist() else {}
    cores = plan.settings.build.workers or loky.cpu_count()
    return sum(
        weight / measured.get(rate_name(step, plan), _USUAL_RATES[step] * cores)
        for step, weight in weights.items()
    )


@contextmanager
def _warehouse(plan: Plan) -> Iterator[Warehouse]:
    """The tables that the build would start from, or empty ones elsewhere if it has none yet."""
    warehouse = Warehouse(plan.files)
    if plan.base:
        yield Warehouse(plan.files, {name: at.path for name, at in plan.base.tables.items()})
    elif warehouse.complete():
        yield warehouse
    else:
        with TemporaryDirectory() as folder:
            empty = Warehouse(LakeFiles.at(folder))
            empty.create_missing()
            yield empty
