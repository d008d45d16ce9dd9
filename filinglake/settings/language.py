"""The optional language model."""

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, field_validator

from filinglake.settings.section import Section


class LanguageSettings(Section):
    url: str | None = Field(default=None, pattern=r"^https?://[^\s/@?#]+(/[^\s?#]*)?$")
    """An OpenAI-compatible endpoint, such as `http://localhost:8080/v1`. Questions and passages of
    filings are sent to it. By default there is none, and rules do the work."""
    model: str | None = None
    """The large model, which scores utility, writes answers and judges them."""
    light_model: str | None = None
    """The model for the many small calls: relevance, paraphrases. By default, the large one."""
    api_key: SecretStr | None = None
    """Sent as a bearer token."""
    context_tokens: int = Field(default=64_000, ge=1024)
    """The most tokens in one call, with its reply. Lower it to the model's window."""
    reply_tokens: PositiveInt = 512
    """The longest reply."""
    timeout_seconds: PositiveFloat = 120
    """How long one call may take."""
    retries: int = Field(default=2, ge=0, le=10)
    """Further tries after a time-out, an overloaded server or a malformed reply."""
    concurrency: int = Field(default=4, ge=1, le=64)
    """The most calls under way at once, in one process."""
    cache: bool = True
    """Keep replies in the user's cache folder, so that the same prompt is sent once."""

    @field_validator("url", "model", "light_model", mode="before")
    @classmethod
    def _empty_is_none(cls, value: str | None) -> str | None:
        return value or None
