"""The URLs of a browser's bookmarks, a saved page, OPML or a sitemap."""

import html
import re
from collections.abc import Iterator

from gleanery.files.url_lists.entries import Entry

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(
    r"""<(a|outline)\s((?:[^<>"']|"[^"]*"|'[^']*')*+)>"""
    r"|<loc>\s*(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*))",
    re.I,
)
_ATTRIBUTE = re.compile(r"""([\w:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_ENTITY = re.compile(r"&#?\w+;")  # without its semicolon, `&copy=1` is a parameter


def entries_of_markup(text: str, name: str, *, wants_feeds: bool) -> Iterator[Entry]:
    """Read by pattern: a parser would nest an export's unclosed tags beyond any limit."""
    outline = ("xmlurl", "url", "htmlurl") if wants_feeds else ("htmlurl", "url", "xmlurl")
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    line, counted_to = 1, 0
    for tag in _TAG.finditer(text):
        stated = {
            found[0].lower(): "".join(found[1:]) for found in _ATTRIBUTE.findall(tag[2] or "")
        }
        names = outline if (tag[1] or "").lower() == "outline" else ("href",)
        url = tag[3] or tag[4] or next((stated[n] for n in names if stated.get(n, "").strip()), "")
        line, counted_to = line + text.count("\n", counted_to, tag.start()), tag.start()
        if url and not url.startswith("#"):
            url = _ENTITY.sub(lambda entity: html.unescape(entity[0]), url.strip())
            yield Entry(url, f"line {line:,} of {name}")
