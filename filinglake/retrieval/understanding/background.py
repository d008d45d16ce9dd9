"""Telling what a question asks from what leads up to it: "I'm mapping out a supply chain."."""

import re

_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{2}[.?!])(?<!\bvs\.) ")
_ASKS = re.compile(
    r"\?|\b(?:what|which|who|whether|how|why|where|need|want|wonder\w*|curious)\b"
    r"|^(?:please )?(?:give|tell|show|find|list|get|calculate|compute|compare|describe|explain)\b",
    re.IGNORECASE,
)
_DEFINES = re.compile(r"[=/+]|\b(?:defin\w+|formula|divided|minus|plus)\b", re.IGNORECASE)
# "For a credit review, ...", "My boss is asking, so ...".
_OPENING = re.compile(
    r"(?:for (?:an?|my|our) |(?=[^,:]*\b(?:i|my|we|our)\b))[^,:]{1,120}[,:] ", re.I
)


def split_background(question: str) -> tuple[str, str]:
    """The background, which may be empty, and the request that follows it."""
    sentences = _SENTENCE_END.split(question)
    first = next(
        (at for at, text in enumerate(sentences) if _ASKS.search(text) or _DEFINES.search(text)), 0
    )
    background, request = " ".join(sentences[:first]), " ".join(sentences[first:])
    opening = _OPENING.match(request)
    if opening and not _ASKS.search(opening[0]) and _ASKS.search(request, opening.end()):
        return f"{background} {opening[0]}".strip(), request[opening.end() :]
    return background, request
