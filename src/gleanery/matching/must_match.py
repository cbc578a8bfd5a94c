"""Columns whose values may not differ within a cluster, however they are written."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.kinds import infer_kind
from gleanery.matching.values import keys
from gleanery.matching.values.amounts import Amount, is_measure, read_amounts
from gleanery.matching.values.cells import drop_blank_words, drop_placeholders, texts_of
from gleanery.matching.words import plain

_PARTS = 4
_Key = tuple[Hashable, ...]
"""Up to `_PARTS` parts of a value, such as a year and a month. None is a part left unstated."""

# Punctuation counts only where it carries meaning: 1.5 and 15, -3 and 3, A+ and A-, C and C#.
_MEANINGFUL = re.compile(r"(?<=\d)[.,/](?=\d)|^-(?=\d)|[-#]$|\+")


class MustMatch:
    """Each record has a row of marks. Two records conflict where both have a mark and they differ.

    A blank has the mark 0, which agrees with any other.
    """

    def __init__(self, columns: Mapping[str, Sequence[Any]], count: int) -> None:
        blocks = {name: _mark_column(name, values) for name, values in columns.items()}
        self.names = [name for name, block in blocks.items() for _ in range(block.shape[1])]
        self._marks = np.hstack([np.zeros((count, 0), np.int64), *blocks.values()])

    def differ(self, a: Ints, b: Ints) -> Flags:
        x, y = self._marks[a], self._marks[b]
        return np.asarray(((x != y) & (x > 0) & (y > 0)).any(axis=1))

    def differing_column(self, a: int, b: int) -> str | None:
        marks = zip(self.names, self._marks[a], self._marks[b], strict=True)
        return next((name for name, x, y in marks if x and y and x != y), None)

    def share(self, groups: Ints) -> None:
        """Give each record the marks of its group, whose members are known to be one thing."""
        shared = np.zeros_like(self._marks)
        np.maximum.at(shared, groups, self._marks)
        self._marks = shared[groups]

    def marks(self, records: Ints) -> list[tuple[int, ...]] | None:
        """In the form that `cluster` takes. None if no column must match."""
        return list(map(tuple, self._marks[records].tolist())) if self.names else None


def _mark_column(name: str, values: Iterable[Any]) -> Ints:
    column = Column(name, "text", "detail", [tuple(texts_of(value)) for value in values])
    (column,) = drop_blank_words([column])
    if not column.values:
        return np.zeros((len(column.cells), 0), np.int64)
    column = replace(column, kind=infer_kind(column))
    if column.kind in ("date", "year", "phone", "email"):  # elsewhere a 0 may well be meant
        column = drop_placeholders(column)
    cells, which = column.distinct
    read = _choose_reader(column)
    numbers: dict[Hashable, int] = {None: 0}
    marks = np.zeros((len(cells), _PARTS), np.int64)
    for place, cell in enumerate(cells):
        found = {read(text) or (_text_key(text),) for text in cell}
        key = (frozenset(found),) if len(found) > 1 else next(iter(found), ())
        marks[place, : len(key)] = [numbers.setdefault(part, len(numbers)) for part in key]
    return marks[which][:, marks.any(axis=0)]


def _choose_reader(column: Column) -> Callable[[str], _Key | None]:
    """The reader gives None for a text that is not of its kind."""
    kind, texts = column.kind, set(column.tally)
    if kind in ("date", "year"):
        # Of the two orders of day and month, the right one makes more of the dates coincide.
        orders = [partial(_date_key, day_first=day_first) for day_first in (True, False)]
        return min(orders, key=lambda read: len(set(map(read, texts))))
    if kind == "number":
        return partial(_amount_key, amounts=read_amounts(column))
    readers: dict[str, Callable[[str], Hashable]] = {
        "phone": keys.phone_key,
        "email": keys.email_key,
        "url": lambda text: (keys.site_and_page(text) or ("", ""))[1],
        "clock": keys.clock_of,
        "code": keys.postcode_key if "postcode" in column.hints else _code_key,
    }
    read = readers.get(kind) or _choose_text_reader(texts)
    return lambda text: (key,) if (key := read(text)) else None


def _choose_text_reader(texts: set[str]) -> Callable[[str], str]:
    """It reads "Picasso, Pablo" as "Pablo Picasso", where the column has both."""
    straight = {_text_key(text) for text in texts if ", " not in text}

    def read(text: str) -> str:
        turned = _text_key(" ".join(reversed(text.split(", ", 1))))
        return turned if turned in straight else _text_key(text)

    return read


def _text_key(text: str) -> str:
    text = plain(text)
    kept = {found.start() for found in _MEANINGFUL.finditer(text)}
    letters = (c for n, c in enumerate(text) if n in kept or unicodedata.category(c)[0] in "LMNS")
    return "".join(letters) or text


def _code_key(text: str) -> str:
    return _text_key(keys.without_float_tail(text)).lstrip("0")


def _date_key(text: str, *, day_first: bool) -> _Key | None:
    moment = keys.moment_of(text, day_first=day_first)
    if moment is None:
        return None
    parts = (moment.year, moment.month, moment.day, moment.minute)
    return tuple(None if part == keys.UNKNOWN else part for part in parts)


def _amount_key(text: str, amounts: Mapping[str, Amount]) -> _Key | None:
    if text not in amounts:
        return None
    number = f"{amounts[text].value:.14g}"  # a change of unit leaves rounding errors
    unit = "" if is_measure(text) else "".join(filter(str.isalpha, plain(text)))
    currency = "".join(c for c in text if unicodedata.category(c) == "Sc")
    return number, unit or None, currency or None
