"""The model that embeds chunks, page cards and questions."""

from filinglake.settings.section import Section


class EncoderSettings(Section):
    model: str | None = "sentence-transformers/all-MiniLM-L6-v2"
    """A hub name or a folder. Empty for a keyword-only lake."""
