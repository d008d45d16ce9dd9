"""Chunks and cards to vectors, and pages to the page index."""

from functools import partial

import numpy as np
import pyarrow as pa

from filinglake.models.encoder import EncoderSpec, load_encoder
from filinglake.pipeline.engine import Stage, Work
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.stages.chunk import lacking
from filinglake.storage.delta import sql_list
from filinglake.storage.schemas import EMBEDDINGS, FILINGS, PAGE_INDEX, PAGES


def embed_stage(plan: Plan, encoder: EncoderSpec) -> Stage:
    return Stage(
        name="embed",
        # A filing enters the page index only once all its text has vectors.
        pending=lacking(plan, PAGE_INDEX.name),
        source=partial(unembedded, plan),
        function=partial(embed_texts, encoder, device=plan.settings.encoder.device),
        outputs=(EMBEDDINGS,),
        task_weight=40_000,
        commit_weight=3_000_000,
        takes_device=True,
    )


def unembedded(plan: Plan, work: Work) -> str:
    """SQL for the distinct texts of these filings that the model has never been given."""
    return f"""
        SELECT c.text_hash, MIN(c.encoder_text) AS text, MIN(LENGTH(c.encoder_text)) AS weight
        FROM chunks c
        LEFT ANTI JOIN (SELECT text_hash FROM embeddings WHERE model = '{plan.model}') known
        ON c.text_hash = known.text_hash
        WHERE c.filing_id IN {sql_list(work.filing_ids)} AND c.text_hash IS NOT NULL
        GROUP BY c.text_hash"""


def embed_texts(encoder: EncoderSpec, texts: pa.RecordBatch, device: str) -> pa.RecordBatch:
    vectors = load_encoder(encoder, device).encode_documents(texts["text"].to_pylist())
    hashes = texts["text_hash"].to_pylist()
    offsets = np.arange(len(hashes) + 1, dtype=np.int32) * encoder.dimension
    return pa.RecordBatch.from_pydict(
        {
            "model": [encoder.fingerprint] * len(hashes),
            "text_hash": hashes,
            "prefix": [key[0] for key in hashes],
            "vector": pa.ListArray.from_arrays(offsets, vectors.ravel()),
        },
        EMBEDDINGS.schema,
    )


def embedded_chunks(plan: Plan, filing_ids: list[str], condition: str) -> str:
    """SQL for these filings' chunks, each with its vector if it has one."""
    chosen = f"FROM chunks WHERE filing_id IN {sql_list(filing_ids)} AND {condition}"
    # Narrowed first, so that the join holds only the vectors that it needs.
    return f"""
        SELECT c.*, e.vector FROM (SELECT * {chosen}) c
        LEFT JOIN (
            SELECT text_hash, vector FROM embeddings
            WHERE model = '{plan.model}' AND text_hash IN (SELECT text_hash {chosen})
        ) e ON c.text_hash = e.text_hash"""


def page_index_stage(plan: Plan) -> Stage:
    from_card = {"card": "c.text", "vector": "c.vector", "recipe": "c.recipe"}
    columns = ", ".join(
        f"{from_card.get(name) or ('p.' if name in PAGES.columns else 'f.') + name} AS {name}"
        for name in PAGE_INDEX.columns
    )
    return Stage(
        name="page_index",
        pending=lacking(plan, PAGE_INDEX.name),
        source=lambda work: (
            f"""
            SELECT {columns} FROM ({embedded_chunks(plan, work.filing_ids, "number = 0")}) c
            JOIN pages p ON p.filing_id = c.filing_id AND p.sequence = c.sequence
                        AND p.page = c.page
            JOIN {FILINGS.name} f ON f.filing_id = c.filing_id
            WHERE p.filing_id IN {sql_list(work.filing_ids)}"""
        ),
        function=None,
        outputs=(PAGE_INDEX,),
        commit_weight=24_000_000,
    )
