"""What the text of every format has in common."""

import re

ZERO_WIDTH = "\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"
"""Spaces, joiners and marks of direction that print nothing."""
SOFT_HYPHEN = "\xad"

# A slash after a single letter or a digit is a typewriter's footnote mark.
_OPEN_ENDING = re.compile(
    r"(?:[,;&(-]|[a-z]{2}/|\b(?:and|or|of|for|to|from|in|on|at|by|with|the|before|per|under))$"
)
_LONGEST_ENDING = len(" before")


def breaks_off(line: str) -> bool:
    """Whether a label cannot end as this line does, and so goes on in the next."""
    return _OPEN_ENDING.search(line, max(len(line) - _LONGEST_ENDING, 0)) is not None
