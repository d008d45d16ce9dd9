"""Where `filinglake serve` listens, who may call it, and the limits past which it refuses."""

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr

from filinglake.settings.section import Section


class ServingSettings(Section):
    host: str = Field(default="127.0.0.1", min_length=1)
    """The address to listen on. Any but a loopback address needs a token."""
    port: int = Field(default=8000, ge=0, le=65535)
    """0 takes any free port."""
    token: SecretStr | None = None
    """What every caller must then present: 16 or more ASCII characters, without spaces."""
    allowed_hosts: list[str] = Field(default_factory=list)
    """Further names that the server may be reached by, such as a proxy's. They need a token."""
    max_k: PositiveInt = 100
    """The most hits that one request may ask for."""
    max_requests: PositiveInt = 64
    """The most requests that may be running or waiting. Further ones get 503 at once."""
    max_request_kb: int = Field(default=64, ge=1, le=1024)
    """The longest address, and the longest body, of a request."""
    searches: PositiveInt = 4
    """How many searches run at once. The others wait in turn."""
    page_seconds: PositiveFloat = 60
    """The longest that drawing an original page may take."""
    page_memory_mb: PositiveInt = 2048
    """The most memory that drawing an original page may take. Enforced on Linux."""
