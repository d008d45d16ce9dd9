"""The content of `<pre>`, which is laid out with spaces like a plain-text filing."""

from selectolax.lexbor import LexborNode

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.html.items import Item


def read_preformatted(element: LexborNode) -> list[Item]:
    parts = (" ".join(part.split()) for part in element.text().split("\n\n"))
    return [TextBlock(part) for part in parts if part]
