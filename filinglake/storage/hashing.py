"""The hashes that key work by content."""

import hashlib
import json
from typing import Any


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def text_hash(text: str) -> str:
    # 128 bits: no collision is expected among all the passages of EDGAR.
    return content_hash(text.encode("utf-8", "surrogatepass"))[:32]


def recipe_hash(*ingredients: Any) -> str:
    """A short name for a version of some code and the settings that shape its output."""
    return text_hash(json.dumps(ingredients, sort_keys=True, default=str))[:8]
