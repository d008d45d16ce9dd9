"""What identifies an encoder."""

from pydantic import BaseModel, ConfigDict


class EncoderSpec(BaseModel):
    """All that another process or machine needs to make the same vectors."""

    model_config = ConfigDict(frozen=True)

    model: str
    """A hub name, or the absolute path of a folder."""
    revision: str | None
    """The hub commit. None for a folder."""
    fingerprint: str
    """A hash of weights, tokenizer, pooling, prompts and window; the same on every device."""
    dimension: int
    max_tokens: int
    """What a passage may hold, net of special tokens and prompt."""
    query_prompt: str = ""
    document_prompt: str = ""
