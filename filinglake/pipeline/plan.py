"""What one build is to make. It is plain data, so it can be sent to workers and Spark jobs."""

from dataclasses import dataclass
from functools import cached_property

from filinglake.chunking.chunks import CHUNKER_VERSION
from filinglake.models.encoder import EncoderSpec
from filinglake.parsing.version import PARSER_VERSION
from filinglake.settings.root import Settings
from filinglake.storage.delta import Query, Warehouse
from filinglake.storage.files import LakeFiles
from filinglake.storage.hashing import recipe_hash
from filinglake.storage.releases import Release


@dataclass(frozen=True)
class Plan:
    files: LakeFiles
    settings: Settings
    encoder: EncoderSpec | None
    base: Release | None
    """The release that this build starts from. What it holds has been checked and indexed."""
    table_paths: dict[str, str]
    """The tables that a candidate keeps apart from the live ones."""

    @cached_property
    def parse_recipe(self) -> str:
        return recipe_hash(PARSER_VERSION, self.settings.parsing.ocr)

    @cached_property
    def limits_recipe(self) -> str:
        """Quarantined files are tried again when a limit changes."""
        return recipe_hash(PARSER_VERSION, self.settings.parsing.model_dump())

    @cached_property
    def chunk_recipe(self) -> str:
        return recipe_hash(CHUNKER_VERSION, self.settings.chunking.model_dump(), self.model)

    @property
    def model(self) -> str:
        return self.encoder.fingerprint if self.encoder else "none"

    @property
    def window(self) -> int:
        chunking = self.settings.chunking
        limit = chunking.fixed_tokens if chunking.strategy == "fixed" else chunking.max_tokens
        return min(limit, self.encoder.max_tokens) if self.encoder else limit

    def warehouse(self) -> Warehouse:
        return Warehouse(self.files, self.table_paths)

    def query(self, sql: str) -> Query:
        """SQL in which `published_pages` and the like are the base release's tables."""
        tables = self.base.tables if self.base else {}
        return Query(sql, {f"published_{name}": at for name, at in tables.items()})

    def unpublished(self, table: str, *identity: str) -> str:
        """SQL for the rows of a table that the base release lacks."""
        if self.base is None:
            return f"SELECT * FROM {table}"
        identity = identity or ("filing_id", "input_hash", "recipe")
        return f"""
            SELECT fresh.* FROM {table} fresh
            LEFT ANTI JOIN (SELECT DISTINCT {", ".join(identity)} FROM published_{table}) known
            ON {" AND ".join(f"fresh.{column} = known.{column}" for column in identity)}"""
