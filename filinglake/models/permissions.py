"""Models that a user must ask for: for their licence, or for the code that they bring."""

import re

from filinglake.errors import UsageError
from filinglake.settings.retrieval import RetrievalSettings

# Families under CC BY-NC. They are told by name, so that nothing is downloaded first.
_NONCOMMERCIAL = re.compile(r"jina-reranker-(?:v[2-9]|m0)|naver/.*splade", re.IGNORECASE)


def require_licence(model: str, settings: RetrievalSettings) -> None:
    if _NONCOMMERCIAL.search(model) and not settings.allow_noncommercial:
        raise UsageError(
            f"The licence of {model} forbids commercial use. If that suits you, set"
            " retrieval.allow_noncommercial=true; if not, name another model in its setting."
        )


def require_trust(model: str, settings: RetrievalSettings) -> None:
    if not settings.trust_remote_code:
        raise UsageError(
            f"{model} runs Python code that comes with its weights. Read that code and set"
            " retrieval.trust_remote_code=true, or name another model in its setting."
        )
