"""Which search index serves the lake."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr

from filinglake.settings.section import Section


class IndexSettings(Section):
    backend: Literal["embedded", "elasticsearch"] = "embedded"
    """The embedded index needs no server."""
    cache_dir: Path | None = None
    """Where the embedded index of an `s3://` lake is copied; by default the user's cache folder."""
    url: str | None = None
    """Elasticsearch's address, such as `https://search.example.com:9200`."""
    api_key: SecretStr | None = None
    """An Elasticsearch API key, in its encoded form."""
    ca_certs: Path | None = None
    """A PEM file of the authority that signed Elasticsearch's certificate, if not a public one."""
    prefix: str = Field("filinglake", pattern=r"^[a-z0-9][a-z0-9_-]{0,99}$")
    """How the names of the Elasticsearch indices begin. Lakes may share it."""
    shards: int = Field(1, ge=1)
    """Primary shards for pages, and as many for chunks. A change rebuilds the index."""
    replicas: int = Field(1, ge=0)
    """Further copies of each shard, as far as the cluster has nodes for them."""
    vector_index: Literal["int8_hnsw", "int4_hnsw", "bbq_hnsw"] = "int8_hnsw"
    """How Elasticsearch quantises vectors: to 8, 4 or 1 bits. A change rebuilds the index."""
    retry_seconds: float = Field(300, ge=0)
    """How long a build keeps trying while Elasticsearch is overloaded or restarting."""
