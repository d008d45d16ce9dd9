"""Refuses markup on which the HTML parsing algorithm takes quadratic time or memory."""

import re
from collections import defaultdict
from itertools import accumulate

from filinglake.errors import UnreadableInputError

# Filings nest a few dozen deep, or some hundreds where they leave tags unclosed.
MAX_NESTING = 20_000
# A parser reopens every unclosed `<b>` or `<font>` in each later paragraph, unless it is a repeat.
MAX_UNCLOSED_STYLES = 300

_CONTAINER_TAG = re.compile(
    r"<(/?)(?:div|span|table|ix:\w+|blockquote|center|section|[uod]l)\b", re.IGNORECASE
)
_STYLE_TAG = re.compile(
    r"<(/?)(font|[bisu]|em|strong|big|small|tt|code|strike)(\s[^<>]*+)?>", re.IGNORECASE
)


def check_nesting(html: str) -> None:
    if html.count("<") > MAX_NESTING and _depth(html) > MAX_NESTING:
        problem = f"nests elements more than {MAX_NESTING:,} deep"
    elif _unclosed_styles(html) > MAX_UNCLOSED_STYLES:
        problem = f"leaves more than {MAX_UNCLOSED_STYLES} different font tags unclosed"
    else:
        return
    raise UnreadableInputError(f"The HTML {problem}. Check that the file is a filing.")


def _depth(html: str) -> int:
    steps = (-1 if closing else 1 for closing in _CONTAINER_TAG.findall(html))
    return max(accumulate(steps), default=0)


def _unclosed_styles(html: str) -> int:
    opened: dict[str, list[str]] = defaultdict(list)
    for closing, name, attributes in _STYLE_TAG.findall(html):
        stack = opened[name.lower()]
        if not closing:
            stack.append(attributes)
        elif stack:
            stack.pop()
    return sum(len(set(stack)) for stack in opened.values())
