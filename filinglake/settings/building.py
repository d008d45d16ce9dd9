"""How pages are chunked, how a build is run and checked, and where the lake is kept."""

from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt, SecretStr

from filinglake.settings.section import Section


class ChunkingSettings(Section):
    max_tokens: int = Field(default=256, ge=32)
    """The longest chunk. The encoder's window lowers it."""
    strategy: Literal["structure", "semantic", "fixed"] = "structure"
    """Cut by section and table, also where the subject changes, or into overlapping windows."""
    tables: Literal["markdown", "text", "json"] = "markdown"
    """How chunks hold tables. `text` and `json` are baselines to compare with."""
    fixed_tokens: int = Field(default=1024, ge=32)
    """Takes the place of `max_tokens` for the `fixed` strategy."""
    overlap: float = Field(default=0.125, ge=0, le=0.5)
    """The share of a `fixed` chunk that the next one repeats: 128 of 1,024 tokens."""
    gist: bool = True
    """Embed a passage's opening and then only its new subject words: under 60% of the tokens."""


class BuildSettings(Section):
    engine: Literal["local", "spark"] = "local"
    """The local engine needs no Java."""
    workers: PositiveInt | None = None
    """Processes of the local engine, or of Spark's local mode. By default, one for each core."""
    batch_filings: PositiveInt = 2000
    """The most filings that one release adds. A larger build publishes several."""
    keep_releases: PositiveInt = 7
    """How many published releases `maintain` spares, beside candidates and pinned ones."""


class ChecksSettings(Section):
    tolerated_filings: NonNegativeInt = 10
    """This many quarantined or odd filings never block a release, whatever their share."""
    max_quarantine_rate: float = Field(default=0.2, ge=0, le=1)
    """The share of newly read inputs that may be quarantined."""
    max_odd_rate: float = Field(default=0.5, ge=0, le=1)
    """The share of new 10-Ks that may lack statements, or of balance sheets not balance."""


class StorageSettings(Section):
    endpoint: str | None = None
    """The address of an S3-compatible store. By default, AWS."""
    region: str | None = None
    """The bucket's region."""
    access_key_id: SecretStr | None = None
    """By default, credentials come from the `AWS_*` variables or the machine's role."""
    secret_access_key: SecretStr | None = None
    """The secret of that key."""

    def options(self) -> dict[str, str]:
        """The settings as obstore and delta-rs spell them."""
        named = {
            "aws_endpoint": self.endpoint,
            "aws_region": self.region,
            "aws_access_key_id": self.access_key_id and self.access_key_id.get_secret_value(),
            "aws_secret_access_key": (
                self.secret_access_key and self.secret_access_key.get_secret_value()
            ),
            "aws_allow_http": (self.endpoint or "").startswith("http://") and "true",
        }
        return {name: value for name, value in named.items() if isinstance(value, str) and value}


class DagsterSettings(Section):
    home: Path | None = None
    """A Dagster instance to record runs in. By default, the lake has its own."""
