"""Pages to chunks and cards."""

from functools import partial

import pyarrow as pa

from filinglake.chunking.cards import page_card
from filinglake.chunking.chunks import PageBlock
from filinglake.chunking.gist import for_encoder
from filinglake.chunking.strategies import cut_page
from filinglake.chunking.window import estimate_tokens
from filinglake.models.encoder import load_encoder, token_counter
from filinglake.pipeline.engine import Stage
from filinglake.pipeline.plan import Plan
from filinglake.storage.delta import sql_list
from filinglake.storage.hashing import text_hash
from filinglake.storage.schemas import CHUNKS

_CARRIED = ("filing_id", "sequence", "page", "year", "input_hash")


def chunk_stage(plan: Plan) -> Stage:
    return Stage(
        name="chunk",
        pending=lacking(plan, CHUNKS.name),
        source=lambda work: (
            f"""
            SELECT {", ".join(_CARRIED)}, recipe, section, text, spans, LENGTH(text) AS weight
            FROM pages WHERE filing_id IN {sql_list(work.filing_ids)}"""
        ),
        function=partial(chunk_pages, plan),
        outputs=(CHUNKS,),
        task_weight=400_000,
        commit_weight=16_000_000,
        runs_in="processes",
    )


def lacking(plan: Plan, table: str) -> str:
    """SQL for the filings whose rows in a table made from pages are missing or out of date."""
    return f"""
        SELECT f.filing_id, f.input_hash, f.characters + f.pages AS weight FROM filings f
        LEFT ANTI JOIN (SELECT DISTINCT filing_id, input_hash, recipe FROM {table}) done
        ON f.filing_id = done.filing_id AND f.input_hash = done.input_hash
           AND done.recipe = CONCAT(f.recipe, '.{plan.chunk_recipe}')"""


def chunk_pages(plan: Plan, pages: pa.RecordBatch) -> pa.RecordBatch:
    count = token_counter(plan.encoder) if plan.encoder else estimate_tokens
    embed = None
    if plan.encoder and plan.settings.chunking.strategy == "semantic":
        embed = load_encoder(plan.encoder, plan.settings.encoder.device).encode_documents
    rows = []
    for page in pages.to_pylist():
        blocks = [
            PageBlock(s["kind"], page["text"][s["start"] : s["end"]], s["section"], s["caption"])
            for s in page["spans"]
        ]
        shared = {name: page[name] for name in _CARRIED}
        shared["recipe"] = f"{page['recipe']}.{plan.chunk_recipe}"
        card = page_card(page["section"], blocks, count, plan.window)
        chunks = cut_page(blocks, plan.settings.chunking, count, plan.window, embed)
        for number, chunk in enumerate([card, *chunks]):
            text = for_encoder(chunk.encoder_text, plan.settings.chunking)
            embedded = {"encoder_text": text, "text_hash": text_hash(text) if text else None}
            rows.append(shared | chunk._asdict() | embedded | {"number": number})
    return pa.RecordBatch.from_pylist(rows, CHUNKS.schema)
