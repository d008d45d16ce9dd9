"""How evidence is chosen for an answer."""

from pydantic import Field, PositiveInt

from filinglake.settings.section import Section


class AnsweringSettings(Section):
    candidates: int = Field(default=50, ge=1, le=1000)
    """How many passages are judged, from keyword and dense search together."""
    threshold: float = Field(default=0.5, ge=0, le=1)
    """The least utility of a passage that is used. Higher is more precise, and finds less."""
    extracts: PositiveInt = 3
    """The most passages that an answer quotes, when no language model writes it."""
    across_languages: bool = False
    """Let the encoder's cosine show that a passage in another language is relevant. The encoder
    must be a multilingual one."""
    max_statement_chars: PositiveInt = 20_000
    """The longest financial statement that a question may carry."""
    audit: bool = True
    """Record each answer in the lake's `audit` table, for replays and follow-ups."""
