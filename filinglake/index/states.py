"""What the states of both indexes have in common."""

from collections.abc import Iterable, Sequence

import Stemmer

from filinglake.errors import FilinglakeError
from filinglake.index.interface import IndexedPage, IndexState, PageKey
from filinglake.index.terms import TERMS_VERSION

_LAYOUT_VERSION = 2  # Raise it when the embedded files or the Elasticsearch mappings change.
FORMAT = f"{_LAYOUT_VERSION}.{TERMS_VERSION}"
CLUSTER_ID_FILE = "elasticsearch.id"  # The lake has it while it may own indices in a cluster.
REBUILD = "Run `filinglake build` to rebuild the index from the lake's tables."


def common_fields(backend: str) -> IndexState:
    """A state can be extended only if it has these values."""
    return {"backend": backend, "format": FORMAT, "stemmer": Stemmer.version()}


def check_count(found: int, expected: int, what: str) -> None:
    if found != expected:
        raise FilinglakeError(
            f"The new index holds {found:,} {what} where {expected:,} were expected, "
            "so it was not published. Run the build again."
        )


def in_order(keys: Sequence[PageKey], found: Iterable[IndexedPage]) -> list[IndexedPage]:
    """The pages in the order asked for, without those that the index does not hold."""
    pages = {page.key: page for page in found}
    return [pages[key] for key in keys if key in pages]
