"""Tells a reply that reached the browser cut off.

Chromium accepts half a compressed stream and closes the open tags, so only the text can show it.
"""

import json
import re

from gleanery.core.errors import LimitError
from gleanery.html.document import Document
from gleanery.html.page_status.truncation import has_end_tag, stops_midway

_FIRST_TAG = re.compile(r"<([a-z][\w-]*)")
_NOT_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<script\b.*?(?:</script>|\Z)", re.DOTALL)
_LIKE_JSON = re.compile(r'[\[{]\s*["\[{]')
_UNFINISHED_VALUE = re.compile(r"[\w.+\\-]*")
_ALWAYS_CLOSED = ("div", "article", "section", "ul", "ol", "table", "a")


def is_cut_page(html: str, url: str) -> bool:
    if "</html" in html[-200:]:
        return False
    try:
        document = Document(html, url, has_columns=False)
    except LimitError:  # the snapshot meets the same limit, and reports it
        return False
    return not has_end_tag(document) and stops_midway(document)


def is_cut_data(text: str) -> bool:
    """For what a script asked for: JSON, or a piece of a page."""
    text = text.strip()
    if _LIKE_JSON.match(text):
        return _is_cut_json(text)
    return text.startswith("<") and _is_cut_fragment(text.lower())


def _is_cut_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        is_at_end = _UNFINISHED_VALUE.fullmatch(text, error.pos) is not None
        return error.msg.startswith("Unterminated") or (is_at_end and error.msg != "Extra data")
    except (RecursionError, ValueError):  # too deep, or too long a number, for Python to tell
        return False
    return False


def _is_cut_fragment(text: str) -> bool:
    """Whether it stops inside a tag, or inside an element of the kind that it starts with."""
    markup = _NOT_MARKUP.sub("", text).strip()
    if markup.rfind("<") > markup.rfind(">"):
        return True
    first = _FIRST_TAG.search(markup)
    if first is None or markup.endswith(end := f"</{first[1]}>"):
        return False
    opened, closed = len(re.findall(rf"<{first[1]}[\s>]", markup)), markup.count(end)
    return opened > closed and (closed == opened - 1 > 0 or first[1] in _ALWAYS_CLOSED)
