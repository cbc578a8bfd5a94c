"""CSS selectors: Lexbor's, plus `:contains()` and `:scope`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from gleanery.core.errors import UsageError
from gleanery.html.text import text_of

_STRING = r"\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'"
_EXTENSION = re.compile(
    rf"{_STRING}|(?P<compound>[\w.#-]*):contains\(\s*(?P<text>{_STRING}|[^()]*?)\s*\)|:scope\b"
)
_SCOPE = "data-gleanery-scope"
_PLAIN_NAME = re.compile(r"-?[A-Za-z_][\w-]*")


def select(
    root: LexborHTMLParser | LexborNode, selector: str, scope: Sequence[LexborNode] = ()
) -> list[LexborNode]:
    """The matches at or below the root, in document order. `:scope` matches each of `scope`."""
    native, searches = translate(selector)
    # The two extensions work by marking elements for the length of the query.
    marks = [(node, _SCOPE) for node in scope] if _SCOPE in native else []
    try:
        for mark, among, text in searches:
            likely = (node for node in root.css(among) if text.partition(" ")[0] in node.text())
            marks += [(node, mark) for node in likely if text in text_of(node)]
        for node, mark in marks:
            node.attrs[mark] = ""
        found = root.css(native)
    except SelectolaxError as error:
        raise UsageError(f"{selector!r} is not a CSS selector.") from error
    finally:
        for node, mark in marks:
            if mark in node.attrs:
                del node.attrs[mark]
    return list({node.mem_id: node for node in found}.values()) if "," in native else found


@lru_cache(maxsize=512)
def split_selectors(selector: str) -> tuple[str, ...]:
    """The parts of a selector list, split at its outermost commas."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf"{_STRING}|[(\[\]),]", selector):
        if found[0] in "([":
            depth += 1
        elif found[0] in ")]":
            depth -= 1
        elif found[0] == "," and not depth:
            parts.append(selector[start : found.start()].strip())
            start = found.end()
    return (*parts, selector[start:].strip())


def check_selector(selector: str) -> None:
    """Raise `UsageError` if it is not a valid selector."""
    select(LexborHTMLParser("<p>"), selector)


def quote(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"


def is_plain_name(name: str) -> bool:
    """Whether a class, id or tag can stand in a selector without escapes."""
    return _PLAIN_NAME.fullmatch(name) is not None


@lru_cache(maxsize=512)
def translate(selector: str) -> tuple[str, tuple[tuple[str, str, str], ...]]:
    """A selector that Lexbor knows, and the text searches that must be marked before it runs.

    Each search is the attribute to mark with, the selector of the candidates, and the text.
    """
    searches: list[tuple[str, str, str]] = []

    def replace(found: re.Match[str]) -> str:
        if found[0] == ":scope":
            return f"[{_SCOPE}]"
        if found["text"] is None:
            return found[0]
        text, compound = found["text"], found["compound"]
        if text[:1] in ("'", '"'):
            text = re.sub(r"\\(.)", r"\1", text[1:-1])
        mark = f"data-gleanery-text-{len(searches)}"
        after_pseudo_class = found.string[: found.start()].endswith(":")
        searches.append((mark, "*" if after_pseudo_class else compound or "*", text))
        return f"{compound}[{mark}]"

    relative = selector.lstrip()[:1] in ("+", ">", "~")
    return _EXTENSION.sub(replace, f":scope {selector}" if relative else selector), tuple(searches)
