"""Which search index serves the lake."""

from typing import Literal

from filinglake.settings.section import Section


class IndexSettings(Section):
    backend: Literal["embedded", "elasticsearch"] = "embedded"
    """The embedded index needs no server."""
