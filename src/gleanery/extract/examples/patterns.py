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
_ANYTHING = ".+?"
_LETTERS = r"[^\W\d]+"


class _Anchor(NamedTuple):
    """What stands on one side of the value."""

    pattern: str
    text: str = ""
    """What it matches beside the example. Empty for the start or the end, or for no anchor."""

    @property
    def has_words(self) -> bool:
        return re.search(_LETTERS, self.text) is not None

    @property
    def is_label(self) -> bool:
        return self.has_words and self.text.rstrip().endswith((":", "："))

    @property
    def trust(self) -> float:
        """Words say most about what the value is, a sign less, and an edge of the text least."""
        if self.has_words:  # those beyond a separator may belong to another value
            return 0.5 if _SEPARATOR.search(self.text) else 1.0
        return 0.1 if re.search(r"[^\w\s]", self.text) else 0.05 if self.pattern else 0.0


class _Cut(NamedTuple):
    left: _Anchor
    body: str
    right: _Anchor

    @property
    def pattern(self) -> str:
        return f"{self.left.pattern}({self.body}){self.right.pattern}"

    @property
    def is_named(self) -> bool:
        """Whether the text says what the value is, so that most rows may lack it."""
        has_words = self.left.has_words or self.right.has_words
        return self.left.is_label or (has_words and self.body != _ANYTHING)

    @property
    def trust(self) -> float:
        least, most = sorted((self.left.trust, self.right.trust))
        return most + 0.05 * (least if self.body == _ANYTHING else 1)


def write_pattern(text: str, span: Span, texts: Sequence[str], context: Context) -> str | None:
    """The best pattern that finds `span` in `text`. None unless one holds on the other `texts`."""
    if len(text) > LONGEST_TEXT:
        return None
    others = [one[:LONGEST_TEXT] for one in dict.fromkeys(texts) if one != text][:_MAX_TEXTS]
    likeness = Likeness(text[slice(*span)], context)
    scores: dict[_Cut, float] = {}
    for cut in _find_cuts(text, span):
        parts = [part for one in others if (part := apply_pattern(one, cut.pattern))]
        fit = sum(map(likeness.of, parts))
        needed = min(1, len(others)) if cut.is_named else max(1, _MIN_SHARE * len(others))
        if len(parts) >= needed and fit >= _MIN_SHARE * len(parts):
            # A label is worth a few rows, which may lack the value and have another in its place.
            scores[cut] = (1 + 2 * fit - len(parts)) * (1 + cut.trust)
    best = max(scores, key=lambda cut: (scores[cut], -len(cut.pattern)), default=None)
    return best and _loosen(best, text, others, likeness)


def _find_cuts(text: str, span: Span) -> Iterator[_Cut]:
    """The patterns that give exactly that part of the text."""
    before, value, after = text[: span[0]], text[slice(*span)], text[span[1] :]
    shape = _write_shape(value)
    for left, right in product(_left_anchors(before), _right_anchors(after, value)):
        is_amid_prose = right.has_words or (left.has_words and not left.is_label)
        if len(value) >= SHORTEST_EXCERPT and is_amid_prose:
            continue
        bodies = [_ANYTHING] if left.pattern and right.pattern else []
        if shape and (shape != NUMBER or left.pattern or right.pattern):
            bodies.append(shape)
        for cut in (_Cut(left, body, right) for body in bodies):
            if (found := re.search(cut.pattern, text)) and found.span(1) == span:
                yield cut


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


def _loosen(cut: _Cut, text: str, others: list[str], likeness: Likeness) -> str:
    """The pattern, also for the rows in which nothing follows the value."""
    left, body, right = cut
    # With no word before it, the text of a row that lacks the word after it could be anything.
    if body != _ANYTHING or not right.text or (right.has_words and not left.has_words):
        return cut.pattern
    loose = f"{left.pattern}({body})(?:{right.pattern}|$)"
    gained = [apply_pattern(one, loose) for one in others if not apply_pattern(one, cut.pattern)]
    is_same = apply_pattern(text, loose) == apply_pattern(text, cut.pattern)
    return loose if is_same and all(likeness.of(one) == 1 for one in gained if one) else cut.pattern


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


def _nearest(tokens: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    """The first few, up to a number. A word beyond that belongs to it, as a month does to a day."""
    for token in tokens[:_MAX_ANCHOR_TOKENS]:
        yield token
        if token[0][0].isdigit():
            return


def _left_anchors(before: str) -> Iterator[_Anchor]:
    yield _Anchor("")
    if not before:
        yield _Anchor("^")
        return
    for token in _nearest(list(_TOKEN.finditer(before))[::-1]):
        near = before[token.start() :]
        edge = r"\b" if near[0].isascii() and near[0].isalnum() else ""
        yield _Anchor(edge + _write_literal(near), near)
    separators = _SEPARATOR.findall(before)
    if separators and before.endswith(separators[-1]):
        gap = escape_pattern(separators[-1])
        yield _Anchor(f"^(?:.*?{gap}){{{before.count(separators[-1])}}}", separators[-1])
        yield _Anchor(f"^.*{gap}", separators[-1])


def _right_anchors(after: str, value: str) -> Iterator[_Anchor]:
    yield _Anchor("")
    if not after:
        yield _Anchor("$")
        yield _Anchor("(?: [·•|] |$)")
        return
    for token in _nearest(list(_TOKEN.finditer(after))):
        near = after[: token.end()]
        edge = r"\b" if near[-1].isascii() and near[-1].isalpha() else ""
        yield _Anchor(_write_literal(near, follows_number=value[-1].isdigit()) + edge, near)
