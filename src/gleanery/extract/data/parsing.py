"""Parses JSON within limits: an answer's, and that which a page embeds for its scripts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from gleanery.core.errors import GleaneryError, LimitError
from gleanery.core.limits import MAX_DATA_NESTING, MAX_DATA_VALUES
from gleanery.html.document import Document

_GUARD = re.compile(r"\ufeff?\s*(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);)?\s*")
"""Some APIs start with one of these, so that their answer cannot be run as a script."""
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = re.compile(r"[^\[\]{}]++")
_NON_SPACE = re.compile(r"\S")
_ASSIGNMENT = re.compile(r"""([\w$]{1,60})(?:["']\])?\s*=\s*(JSON\.parse\(\s*)?(?=[\[{"])""")
_STATE_ATTRIBUTES = ("data-page", "data-props", "data-react-props", "data-state", "data-items")
_MAX_ASSIGNMENTS = 50
_LONGEST_INTEGER = 100
_DECODER = json.JSONDecoder(
    parse_constant=lambda _: None,
    parse_int=lambda digits: int(digits) if len(digits) < _LONGEST_INTEGER else digits,
    strict=False,
)


class DataError(GleaneryError):
    """An answer is not the data that was expected. The message is the reason, as a clause."""


def looks_like_json(text: str) -> bool:
    return _without_guard(text[:200])[:1] in ("{", "[")


def parse_json(text: str) -> Any:
    """The text's value. Several in a row, as in JSON Lines, are a list."""
    text = _without_guard(text)
    _check_limits(text)
    values, at = [], 0
    try:
        while start := _NON_SPACE.search(text, at):
            value, at = _DECODER.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise DataError(f"its JSON is cut off or not valid at {place}") from error
    return values[0] if len(values) == 1 else values


def find_embedded_state(document: Document) -> dict[str, Any]:
    """The JSON in a page, by the id of its script, its variable or its attribute."""
    found: dict[str, Any] = {}
    for name, value in _list_embedded(document):
        found.setdefault(name, value)
    return found


def _without_guard(text: str) -> str:
    guard = _GUARD.match(text)
    return text[guard.end() :] if guard else text


def _check_limits(text: str) -> None:
    """Counts signs before anything is built, since a value takes far more memory than its text."""
    if text.count("[") + text.count("{") <= MAX_DATA_NESTING and text.count(",") < MAX_DATA_VALUES:
        return
    too_many = LimitError(f"its JSON has more than the limit of {MAX_DATA_VALUES:,} values")
    skeleton, strings = _STRING.subn("", text, count=2 * MAX_DATA_VALUES)
    if strings == 2 * MAX_DATA_VALUES or sum(map(skeleton.count, ",[{")) > MAX_DATA_VALUES:
        raise too_many
    steps = (1 if sign in "[{" else -1 for sign in _NOT_BRACKETS.sub("", skeleton))
    if any(depth > MAX_DATA_NESTING for depth in accumulate(steps)):
        raise LimitError(f"its JSON is nested deeper than the limit of {MAX_DATA_NESTING} levels")


def _list_embedded(document: Document) -> Iterator[tuple[str, Any]]:
    """Scripts hold much that only looks like JSON, and that is passed over."""
    for script in document.parser.css("script:not([src])"):
        kind, text = script.attributes.get("type") or "", script.text()
        with suppress(DataError, LimitError):
            if "json" not in kind:
                yield from _list_assignments(text)
            elif "ld+json" not in kind and looks_like_json(text):
                yield script.attributes.get("id") or "script", parse_json(text)
    for name in _STATE_ATTRIBUTES:
        for node in document.parser.css(f"[{name}]")[:_MAX_ASSIGNMENTS]:
            text = node.attributes.get(name) or ""
            with suppress(DataError, LimitError):
                if looks_like_json(text):
                    yield name, parse_json(text)


def _list_assignments(script: str) -> Iterator[tuple[str, Any]]:
    _check_limits(script)
    at = 0
    for _ in range(_MAX_ASSIGNMENTS):
        if not (found := _ASSIGNMENT.search(script, at)):
            return
        try:
            value, at = _DECODER.raw_decode(script, found.end())
        except (json.JSONDecodeError, RecursionError):  # JavaScript, and no JSON
            at = found.end()
            continue
        if found[2] and isinstance(value, str):
            value = parse_json(value)
        if isinstance(value, dict | list) and value:
            yield found[1], value
