"""A filing's markup, reduced to what can neither run nor fetch anything."""

import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape

import nh3

from filinglake.parsing import formats
from filinglake.parsing.html.reader import parse_html
from filinglake.parsing.html.styles import class_declarations

_TAGS = (nh3.ALLOWED_TAGS | {"font", "big", "tfoot", "section"}) - {"a", "area", "map", "mark"}
_UNSEEN = "iframe ix:header math noscript script select style svg template title"
_LAYOUT = (
    "align alt bgcolor border cellpadding cellspacing color colspan face height hidden noshade"
    " nowrap rowspan size span start style type valign width"
)
_ATTRIBUTES = {"*": set(_LAYOUT.split()), "img": {"src"}}
# What could name an address. A backslash could spell any of them.
_FETCHING = re.compile(r"url\s*\(|image|src\s*\(|@import|\\", re.IGNORECASE)
_OWN_PICTURE = re.compile(r"data:(?:image/(?:png|jpeg|gif);base64|member),", re.IGNORECASE)
_PICTURE_NAME = re.compile(r"[\w.-]+\.(?:png|jpe?g|gif)", re.IGNORECASE | re.ASCII)
# It stands for another file of the submission, and is no address that could be fetched.
_MEMBER = re.compile(r'(<img[^<>]*?) src="data:member,([^"]*)"')
_PICTURE_BYTES = 8 * 2**20  # For one page.
_SHEET_BREAK = re.compile(r"&lt;page&gt;(?:[ \t]*\d+(?=[ \t]*$))?|\f", re.IGNORECASE | re.MULTILINE)
# They are blanked, not removed, since the columns of a typewritten table count on their width.
_EDGAR_TAG = re.compile(r"&lt;(/?(?:table|caption|s|c|fn|f\d{1,2}))&gt;", re.IGNORECASE)


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name == "src" and not _OWN_PICTURE.match(value):
        return f"data:member,{value}" if _PICTURE_NAME.fullmatch(value) else None
    if name == "style" and _FETCHING.search(value):
        value = ";".join(rule for rule in value.split(";") if not _FETCHING.search(rule))
    # Without these in attributes, the cleaned markup can be cut up with a plain pattern.
    return value.replace("<", "").replace(">", "")


_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    clean_content_tags=set(_UNSEEN.split()),
    attributes=_ATTRIBUTES,
    attribute_filter=_attribute,
    url_schemes={"data"},
    link_rel=None,
)


def clean(html: str) -> str:
    """It also closes what is left open."""
    return _CLEANER.clean(html)


def picture_names(markup: str) -> frozenset[str]:
    return frozenset(name for _, name in _MEMBER.findall(markup))


def with_pictures(markup: str, pictures: Mapping[str, bytes]) -> str:
    """Writes the pictures in. One that is missing, or finds no room, leaves its description."""
    room = _PICTURE_BYTES

    def write(tag: re.Match[str]) -> str:
        nonlocal room
        data = pictures.get(tag[2], b"")
        if not 0 < len(data) <= room:
            return tag[1]
        room -= len(data)
        # Browsers tell raster formats apart by content, and never take one for SVG.
        return f'{tag[1]} src="data:image/jpeg;base64,{b64encode(data).decode()}"'

    return _MEMBER.sub(write, markup)


def safe_markup(data: bytes, format_: str) -> str:
    """A whole document that is no PDF, as harmless HTML."""
    if format_ == "html":
        markup = clean(_body(formats.decode(data)))
    else:
        text = "\n\n".join(formats.read_passage(data)) if format_ == "passage" else None
        lines = (text or formats.plain(formats.decode(data))).replace("\r\n", "\n")
        wrapping = "pre" if format_ == "text" else "pre-wrap"
        markup = f'<pre style="white-space:{wrapping}">{escape(lines, quote=False)}</pre>'
    markup = _EDGAR_TAG.sub(lambda tag: " " * (len(tag[1]) + 2), markup)
    return _SHEET_BREAK.sub('<hr style="page-break-after:always">', markup)


def _body(html: str) -> str:
    """With the rules of its classes written into its elements, since style sheets are dropped."""
    tree = parse_html(html)
    if tree.body is None:
        return ""
    if classes := class_declarations("".join(sheet.text() for sheet in tree.tags("style"))):
        for node in tree.body.css("[class]"):
            rules = [classes.get(name, "") for name in (node.attributes["class"] or "").split()]
            node.attrs["style"] = ";".join([*rules, node.attributes.get("style") or ""])
    return tree.body.inner_html or ""
