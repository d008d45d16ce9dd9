"""Suites for the tables that the search index is loaded from."""

from typing import Any

import great_expectations.expectations as gxe

from expectations.rules import Probe, holds, keyed, verdict
from expectations.slices import Slice, key_of
from filinglake.storage.schemas import CHUNKS, PAGE_INDEX, PAGES

# Well above the rounding of 32-bit floats, and far below what would move a ranking.
_NORM_TOLERANCE = 0.001


def chunks(scope: Slice) -> Probe:
    has_chunks = "MAX(c.number) OVER (PARTITION BY c.filing_id, c.sequence, c.page) > 0"
    return Probe(
        f"""SELECT {key_of(CHUNKS, "c")} AS row_key, c.tokens,
                   {verdict("current", _same_version("c", scope), "c.filing_id")},
                   {verdict("covered", f"p.text = '' OR {has_chunks}", "p.document")}
            FROM {scope.of(CHUNKS)} c FULL JOIN {scope.of(PAGES)} p ON {_same_page("c", "p")}""",
        [
            *keyed(),
            holds("current", "Each chunk belongs to a page's current version"),
            holds("covered", "Each page with text has chunks"),
            gxe.ExpectColumnValuesToBeBetween(
                column="tokens",
                max_value=scope.plan.window,
                description="Each chunk fits the encoder's window",
            ),
        ],
    )


def embeddings(scope: Slice) -> Probe:
    texts = f"SELECT DISTINCT text_hash FROM {scope.of(CHUNKS, 'text_hash IS NOT NULL')} c"
    return Probe(
        f"""SELECT e.text_hash AS row_key, e.size, e.norm FROM ({texts}) needed
            LEFT JOIN (
                SELECT text_hash, {_measures("vector")} FROM embeddings
                WHERE model = '{scope.plan.model}' AND text_hash IN ({texts})
            ) e ON needed.text_hash = e.text_hash""",
        [*keyed(), *_unit_vectors(scope)],
    )


def page_index(scope: Slice) -> Probe:
    embedded = "i.card = '' OR i.vector IS NOT NULL" if scope.plan.encoder else "i.vector IS NULL"
    return Probe(
        f"""SELECT {key_of(PAGE_INDEX, "i")} AS row_key, {_measures("i.vector")},
                   {verdict("current", _same_version("i", scope), "i.document")},
                   {verdict("embedded", embedded, "i.document")}
            FROM {scope.of(PAGE_INDEX)} i
            FULL JOIN {scope.of(PAGES)} p ON {_same_page("i", "p")}""",
        [
            *keyed(),
            holds("current", "Each row belongs to a page's current version"),
            holds("embedded", "Each card has a vector, if the lake has an encoder"),
            *_unit_vectors(scope),
        ],
    )


def _same_page(one: str, other: str) -> str:
    return " AND ".join(f"{one}.{column} = {other}.{column}" for column in PAGES.key)


def _same_version(alias: str, scope: Slice) -> str:
    recipe = f"CONCAT(p.recipe, '.{scope.plan.chunk_recipe}')"
    return f"{alias}.input_hash = p.input_hash AND {alias}.recipe = {recipe}"


def _measures(vector: str) -> str:
    origin = f"ARRAY_REPEAT(0.0, CAST(CARDINALITY({vector}) AS INT))"
    # pandas takes a norm that is not a number for a missing one, which expectations pass over.
    norm = f"NANVL(ARRAY_DISTANCE({vector}, {origin}), 0.0)"
    return f"CARDINALITY({vector}) AS size, {norm} AS norm"


def _unit_vectors(scope: Slice) -> list[Any]:
    if scope.plan.encoder is None:
        return []
    dimension = scope.plan.encoder.dimension
    return [
        gxe.ExpectColumnValuesToBeBetween(
            column="size",
            min_value=dimension,
            max_value=dimension,
            description="Vectors have the encoder's size",
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="norm",
            min_value=1 - _NORM_TOLERANCE,
            max_value=1 + _NORM_TOLERANCE,
            description="Vectors have unit length",
        ),
    ]
