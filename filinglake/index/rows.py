"""The rows that an index is loaded from: one for each page, holding its chunks."""

import pyarrow as pa

_VECTOR = pa.list_(pa.float32())

INDEX_ROWS = pa.schema(
    {
        "filing_id": pa.string(),
        "sequence": pa.int32(),
        "page": pa.int32(),
        "document": pa.string(),
        "company": pa.string(),
        "cik": pa.int64(),
        "tickers": pa.list_(pa.string()),
        "former_names": pa.list_(pa.string()),
        "form": pa.string(),
        "fiscal_year": pa.int32(),
        "fiscal_period": pa.string(),
        "period_end": pa.date32(),
        "filed": pa.date32(),
        "section": pa.string(),
        "kind": pa.string(),
        "label": pa.string(),
        "card": pa.string(),
        # Vectors have unit length. They are null in a keyword-only lake and on a blank page.
        "vector": _VECTOR,
        # In any order, and null or empty on a blank page. A chunk's kind is `text` or `table`.
        "chunks": pa.list_(
            pa.struct(
                {
                    "number": pa.int32(),
                    "kind": pa.string(),
                    "section": pa.string(),
                    "text": pa.string(),
                    "vector": _VECTOR,
                }
            )
        ),
    }
)
