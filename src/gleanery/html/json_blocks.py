"""A page's JSON-LD as values, with the slips that templates make mended."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gleanery.html.document import Document

JSON_LD_SELECTOR = "script[type='application/ld+json']"
_STRING = r'"(?:[^"\\]|\\.)*+"'
_SLIPS = re.compile(rf"({_STRING})|/\*[^*]*+\*/|//[^\n]*+|<!--|-->|,(?=\s*+[\]}}])", re.DOTALL)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrtu])|\\')
_INNER_QUOTES = re.compile(r'(?m)^([ \t]*+"[\w@]++" ?: ?")(.*)(",?[ \t\r]*)$')


def json_blocks(document: Document) -> list[Any]:
    return [value for s in document.parser.css(JSON_LD_SELECTOR) for value in _parsed(s.text())]


def top_things(blocks: list[Any]) -> Iterator[dict[str, Any]]:
    """The things that stand at the top, in a graph, or as another's main entity."""
    pending = blocks[::-1]
    while pending:
        thing = pending.pop()
        if isinstance(thing, list):
            pending += thing[::-1]
        elif isinstance(thing, dict):
            yield thing
            pending += [thing[name] for name in ("mainEntity", "@graph") if name in thing]


def _parsed(source: str) -> Iterator[Any]:
    """What cannot be mended is passed over, as browsers and search engines do."""
    decoder = json.JSONDecoder(strict=False)
    for text in _mendings(source.strip()):
        values, at = [], 0
        with suppress(ValueError, RecursionError):
            while text[at : at + 1] in ("{", "["):
                value, at = decoder.raw_decode(text, at)
                values.append(value)
                while text[at : at + 1] in (*" \t\r\n,;",):
                    at += 1
        if values:
            yield from values
            return


def _mendings(text: str) -> Iterator[str]:
    yield text
    if text.startswith(("{&quot;", "[{&quot;")):
        text = html.unescape(text)
    text = _BAD_ESCAPE.sub(lambda found: found[1] or "", text).removeprefix("<![CDATA[")
    yield _SLIPS.sub(lambda found: found[1] or "", text).strip()
    text = _INNER_QUOTES.sub(lambda m: m[1] + re.sub(r'(?<!\\)"', r'\\"', m[2]) + m[3], text)
    yield _SLIPS.sub(lambda found: found[1] or "", text).strip()
