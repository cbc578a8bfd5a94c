"""Writes the pattern that cuts an example out of its text, and the like out of the other rows'.

One example allows many patterns. The other rows decide: the words and signs around the value must
recur in them, and what stands between must look like the value.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from gleanery.core.values.context import Context
from gleanery.core.values.dates.cells import scan_date
from gleanery.extract.examples.matching import LONGEST_TEXT, NUMBER, SHORTEST_EXCERPT, Span
from gleanery.extract.listing.cells import apply_pattern, escape_pattern

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|\S")
_SEPARATOR = re.compile(r" ?[·•|;] ?| [—–/-] |, |/")
_MAX_ANCHOR_TOKENS = 3
_MAX_TEXTS = 60
_MIN_SHARE = 0.6
_LETTERS = r"[^\W\d]+"


class _Anchor(NamedTuple):
    """What stands on one side of the value."""

    pattern: str
    trust: float
    """A label says most about what the value is, and a position least."""


def write_pattern(text: str, span: Span, texts: Sequence[str], context: Context) -> str | None:
    """The best pattern that finds `span` in `text`. None unless one holds on the other `texts`."""
    before, value, after = text[: span[0]], text[slice(*span)], text[span[1] :]
    others = [one for one in dict.fromkeys(texts) if one != text][:_MAX_TEXTS]
    others = [one[:LONGEST_TEXT] for one in others]
    if len(text) > LONGEST_TEXT:
        return None
    likeness, shape = Likeness(value, context), _write_shape(value)
    best, best_score = None, 0.0
    for left, right in product(_left_anchors(before), _right_anchors(after, value)):
        words = (one for one in (left, right) if one.trust >= 1 and ":" not in one.pattern)
        if len(value) >= SHORTEST_EXCERPT and any(words):
            continue
        bodies = [shape] if shape else []
        if left.pattern and right.pattern:
            bodies.append(".+?")
        for body in bodies:
            pattern = f"{left.pattern}({body}){right.pattern}"
            found = re.search(pattern, text)
            if not found or found.span(1) != span:
                continue
            parts = [part for one in others if (part := apply_pattern(one, pattern))]
            fit = sum(map(likeness.of, parts))
            is_labelled = max(left.trust, right.trust) >= 1 and (
                body != ".+?" or ":" in left.pattern
            )
            needed = min(1, len(others)) if is_labelled else max(1, _MIN_SHARE * len(others))
            if len(parts) < needed or fit < _MIN_SHARE * len(parts):
                continue
            trust = max(left.trust, right.trust) + 0.05 * min(left.trust, right.trust)
            # A label is worth a few rows, which may lack the value and have another in its place.
            score = (1 + 2 * fit - len(parts)) * (1 + trust) - len(pattern) / 1000
            if score > best_score:
                best, best_score = _loosen(left, body, right, others, text, likeness), score
    return best


def is_one_of_several(text: str, span: Span, texts: Sequence[str]) -> bool:
    """Whether the texts are runs of like values, such as tags, in which no place means anything."""
    beside = _SEPARATOR.match(text, span[1]) or _SEPARATOR.search(text[: span[0]][-3:])
    if not beside or text[slice(*span)] not in text.split(beside[0]):
        return False
    runs = [one.split(beside[0]) for one in texts]
    firsts, lasts = ({run[at] for run in runs if len(run) > 1} for at in (0, -1))
    inner = {part for run in runs for part in run[1:-1]}
    moving = (firsts & lasts) | (firsts & inner)
    return any(not part.isdigit() for part in moving)


class Likeness:
    """How much a text is of the same kind as a value."""

    def __init__(self, value: str, context: Context) -> None:
        self._value = value
        self._culture = context.culture
        self._kind = self._kind_of(value)

    def of(self, text: str) -> float:
        kind, value = self._kind_of(text), self._value
        if kind != self._kind:
            return 0.5 if {kind, self._kind} == {"words", "mixed"} else 0.0
        is_longer = len(text) > 4 * len(value) + 20
        has_more_parts = _SEPARATOR.search(text) and not _SEPARATOR.search(value)
        return 0.5 if is_longer or (has_more_parts and kind != "date") else 1.0

    def _kind_of(self, text: str) -> str:
        if not re.search(r"[^\W\d]", text) and len(re.findall(NUMBER, text)) == 1:
            return "number"
        if scan_date(text, self._culture.language, self._culture.territory):
            return "date"
        return "mixed" if re.search(r"\d", text) else "words"


def _loosen(
    left: _Anchor, body: str, right: _Anchor, others: list[str], text: str, likeness: Likeness
) -> str:
    """The pattern, also for rows in which nothing follows the value, or something does."""
    strict = f"{left.pattern}({body}){right.pattern}"
    if body != ".+?" or right.pattern == "$":
        return strict
    loose = f"{left.pattern}({body})(?:{right.pattern}|$)"
    gained = [apply_pattern(one, loose) for one in others if not apply_pattern(one, strict)]
    is_better = all(likeness.of(part) == 1 for part in gained if part)
    # Without a label before it, the text of a row that lacks the label after it is anything.
    is_safe = left.trust >= 1 or right.trust < 1
    is_same = apply_pattern(text, loose) == apply_pattern(text, strict)
    return loose if is_better and is_safe and is_same else strict


def _write_shape(value: str) -> str | None:
    """A pattern for values like this one, if it has digits. Words alone have no shape."""
    if not re.search(r"\d", value) or len(_TOKEN.findall(value)) > 8:
        return None
    if len(re.findall(NUMBER, value)) == 1 and not re.search(r"[^\W\d]\d", value):
        start, end = re.split(NUMBER, value)
        return f"{_write_literal(start)}{NUMBER}{_write_literal(end, follows_number=True)}"
    parts = re.findall(r"\d+|[^\W\d]+|.", value)
    return "".join(
        r"\d+" if part.isdigit() else _LETTERS if part.isalpha() else escape_pattern(part)
        for part in parts
    )


def _write_literal(text: str, *, follows_number: bool = False) -> str:
    """The text as a pattern in which any number will do, and any number of what it counts."""
    written = []
    for part in re.findall(r"\d+(?:[.,]\d+)*|[^\W\d]+|.", text):
        if part[0].isdigit():
            written.append(NUMBER)
        elif follows_number and re.fullmatch("[a-z]{3,}", part):
            written.append(part.removesuffix("s") + "s?")
        else:
            written.append(escape_pattern(part))
        follows_number = part[0].isdigit() or (follows_number and part == " ")
    return "".join(written)


def _trust_of(anchor: str) -> float:
    return 1.0 if re.search(r"[^\W\d]", anchor) else 0.1 if re.search(r"[^\w\s]", anchor) else 0.0


def _left_anchors(before: str) -> Iterator[_Anchor]:
    yield _Anchor("", 0)
    if not before:
        yield _Anchor("^", 0.05)
        return
    for token in list(_TOKEN.finditer(before))[::-1][:_MAX_ANCHOR_TOKENS]:
        near = before[token.start() :]
        edge = r"\b" if near[0].isascii() and near[0].isalnum() else ""
        yield _Anchor(edge + _write_literal(near), _trust_of(near))
    separators = _SEPARATOR.findall(before)
    if separators and before.endswith(separators[-1]):
        gap = escape_pattern(separators[-1])
        yield _Anchor(f"^(?:.*?{gap}){{{before.count(separators[-1])}}}", 0.1)
        yield _Anchor(f"^.*{gap}", 0.1)


def _right_anchors(after: str, value: str) -> Iterator[_Anchor]:
    yield _Anchor("", 0)
    if not after:
        yield _Anchor("$", 0.05)
        yield _Anchor("(?: [·•|] |$)", 0.04)
        return
    for token in list(_TOKEN.finditer(after))[:_MAX_ANCHOR_TOKENS]:
        near = after[: token.end()]
        edge = r"\b" if near[-1].isascii() and near[-1].isalpha() else ""
        yield _Anchor(
            _write_literal(near, follows_number=value[-1].isdigit()) + edge, _trust_of(near)
        )
