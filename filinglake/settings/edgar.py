"""Which filings a lake follows on EDGAR, and how it asks for them."""

import json
import re
from datetime import date
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import NoDecode

from filinglake.settings.section import Section

_SEC_REQUESTS_PER_SECOND = 10
_Cik = Annotated[int, Field(gt=0, lt=10**10)]


class EdgarSettings(Section):
    contact: str | None = None
    """Your organisation and e-mail address, which the SEC requires in each request."""
    tickers: Annotated[list[str], NoDecode] = Field(default=[])
    """The companies to follow, by trading symbol. `build --ticker` adds to them."""
    ciks: Annotated[list[_Cik], NoDecode] = Field(default=[])
    """The companies to follow, by their number at the SEC. `build --cik` adds to them."""
    every_filer: bool = False
    """Follow all companies. It needs `since`."""
    forms: Annotated[list[str], NoDecode] = Field(
        default=["10-K", "10-Q", "8-K", "20-F", "40-F"], min_length=1
    )
    """The forms to fetch, each with its amendments and variants, or `["all"]`."""
    since: date | None = None
    """The earliest filing date, or a year. By default, a company's whole history."""
    until: date | None = None
    """The last filing date, or a year. By default there is none, and the lake keeps current."""
    archives_url: str = "https://www.sec.gov"
    """The server of `/Archives` and `/files`."""
    data_url: str = "https://data.sec.gov"
    """The server of `/submissions`."""
    requests_per_second: PositiveFloat = 8
    """Shared by all your processes on this machine. The SEC allows 10 over all your machines."""
    attempts: int = Field(default=4, ge=1, le=10)
    """How often a request is tried."""
    backoff_seconds: NonNegativeFloat = 2
    """The wait after a failed request. It doubles with each attempt."""
    block_seconds: NonNegativeFloat = 600
    """The wait after a throttle that names none. An earlier request prolongs the SEC's block."""
    max_withdrawn_share: float = Field(default=0.05, ge=0, le=1)
    """The share of a quarter's filings that one reconciliation may take out, beyond three."""

    @property
    def follows_something(self) -> bool:
        return bool(self.tickers or self.ciks or self.every_filer)

    @field_validator("tickers", "ciks", "forms", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        """JSON, or `AAPL,MSFT` as on the command line."""
        if isinstance(value, str) and value.lstrip().startswith("["):
            return json.loads(value)
        if isinstance(value, str | int):
            return [part.strip() for part in str(value).split(",") if part.strip()]
        return [] if value is None else value

    @field_validator("tickers")
    @classmethod
    def _as_the_sec_spells_them(cls, tickers: list[str]) -> list[str]:
        return sorted({re.sub(r"[./ ]", "-", ticker.strip().upper()) for ticker in tickers})

    @field_validator("ciks")
    @classmethod
    def _distinct(cls, ciks: list[int]) -> list[int]:
        return sorted(set(ciks))

    @field_validator("since", "until", mode="before")
    @classmethod
    def _year_as_a_day(cls, value: Any, field: ValidationInfo) -> Any:
        # pydantic would take 2020 for seconds since 1970.
        day = "01-01" if field.field_name == "since" else "12-31"
        return f"{value}-{day}" if re.fullmatch(r"\d{4}", str(value)) else value

    @field_validator("archives_url", "data_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("it must start with http:// or https:// and name a server")
        return url.rstrip("/")

    @model_validator(mode="after")
    def _days_in_order(self) -> Self:
        if self.since and self.until and self.until < self.since:
            raise ValueError(
                f"the last day, {self.until}, is before the first, {self.since}. "
                "Change --since or --until, or lift the end with `--set edgar.until=`"
            )
        return self

    @model_validator(mode="after")
    def _within_the_secs_limit(self) -> Self:
        hosts = (urlsplit(url).hostname or "" for url in (self.archives_url, self.data_url))
        at_the_sec = any(host.rstrip(".").endswith("sec.gov") for host in hosts)
        if at_the_sec and self.requests_per_second >= _SEC_REQUESTS_PER_SECOND:
            raise ValueError(f"requests_per_second must stay under {_SEC_REQUESTS_PER_SECOND}")
        return self
