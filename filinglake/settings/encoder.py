"""The model that embeds chunks, page cards and questions."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from filinglake.settings.section import Section

DEVICE_PATTERN = r"^(auto|cpu|cuda(:[0-9]+)?)$"


def existing_folder(model: str) -> Path | None:
    path = Path(model).expanduser()
    return path.resolve() if model and path.is_dir() else None


def _absolute_if_folder(model: str) -> str:
    """The lake remembers it, and later commands run in other folders."""
    return str(existing_folder(model) or model)


Model = Annotated[str, AfterValidator(_absolute_if_folder)]
"""A hub name or a folder."""


class EncoderSettings(Section):
    model: Model | None = "sentence-transformers/all-MiniLM-L6-v2"
    """A hub name or a folder. Empty for a keyword-only lake."""
    revision: str | None = None
    """A branch, tag or commit of a hub model. By default, the newest when it is first used."""
    query_prompt: str | None = None
    """Text put before each question. By default, what the model was trained with."""
    document_prompt: str | None = None
    """Text put before each passage. By default, what the model was trained with."""
    device: str = Field(default="auto", pattern=DEVICE_PATTERN)
    """`cpu`, `cuda`, `cuda:N`, or `auto`, which embeds passages on a GPU if there is one."""

    @field_validator("model", "revision")
    @classmethod
    def _empty_is_none(cls, value: str | None) -> str | None:
        return value or None
