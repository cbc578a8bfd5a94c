"""A table as it was read, and what the user can say about how to read it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from typing import Any, Self

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_SHEET_CELLS, MAX_SHEET_COLUMNS, MAX_SHEET_ROWS
from gleanery.core.text import clean, fold_key

Cell = str | int | float | bool | date | time | list[Any] | None
"""Text from a text file is never typed, so `007` stays as it is."""

_MAX_LISTED = 30


class FormattedCell(str):
    """The text that a workbook's cell shows, with the value and the link behind it."""

    __slots__ = ("is_text", "link", "value")
    value: Cell
    """The number or date that the text stands for."""
    is_text: bool
    """Whether the value alone would mislead, as with a postcode or a percentage."""
    link: str | None

    def __new__(cls, text: str, value: Cell = None, *, is_text: bool = False) -> Self:
        cell = super().__new__(cls, text)
        cell.value, cell.is_text, cell.link = value, is_text, None
        return cell


def stored_value(cell: Cell) -> Cell:
    """The cell as it is written to a format that has number and date types."""
    if isinstance(cell, FormattedCell):
        return str(cell) if cell.is_text else cell.value
    return cell


class UnreadableError(UsageError):
    """Its message completes the sentence "Cannot read FILE: "."""


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    """Counted from 1, as a spreadsheet does. 0 says that there is no header."""
    expected: frozenset[str] = frozenset()
    """Folded words that are likely to be headers."""
    wants_venues: bool = False
    """Whether a calendar is to give its venues, and not its events."""


@dataclass
class Sheet:
    headers: list[str]
    """As they are written, so some may be blank or repeated."""
    rows: list[list[Cell]]
    """Each is as long as the headers."""
    numbers: Sequence[int]
    """Where each row is in the file."""
    warnings: list[str] = field(default_factory=list)
    overlong: set[int] = field(default_factory=set)
    """The numbers of rows with more cells than the header has, whose cells may have shifted."""
    name: str | None = None
    sheet_names: Sequence[str] = ()
    separator: str | None = None
    encoding: str | None = None
    objects: list[dict[str, Any]] | None = None
    """The rows of a JSON file, before they were flattened."""
    keys: Sequence[str] = ()
    """The id of each row, if the format has ids."""
    unreadable: dict[int, str] = field(default_factory=dict)
    """By their number, the entries of a calendar that gave no row, and why."""

    def __post_init__(self) -> None:
        names = (clean(header) or f"column_{n}" for n, header in enumerate(self.headers, 1))
        self.columns = make_distinct(names)

    def column(self, wanted: str) -> int:
        """The index of the column that the user names, ignoring case, accents and punctuation."""
        for normalise in (clean, fold_key):
            names = [normalise(name) for name in self.columns]
            if names.count(normalise(wanted)) == 1:
                return names.index(normalise(wanted))
        raise UsageError(f"There is no column {wanted!r}. There are: {list_names(self.columns)}.")


def make_distinct(names: Iterable[str]) -> list[str]:
    """The names, with `_2`, `_3`... after each repeat."""
    given = list(names)
    taken, result = set(given), dict[str, None]()
    for name in given:
        unique, number = name, 1
        while unique in result or (number > 1 and unique in taken):
            number += 1
            unique = f"{name}_{number}"
        result[unique] = None
    return list(result)


def is_blank(cell: object) -> bool:
    return not cell.strip() if isinstance(cell, str) else cell is None or cell == []


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, date | time):
        return cell.isoformat()
    return "" if cell is None else json.dumps(cell, ensure_ascii=False)


def quote_cell(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def list_names(names: Sequence[str]) -> str:
    text, more = ", ".join(map(quote_cell, names[:_MAX_LISTED])), len(names) - _MAX_LISTED
    return f"{text} and {more:,} more" if more > 0 else text


def check_size(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_SHEET_ROWS, "rows"),
        (columns, MAX_SHEET_COLUMNS, "columns"),
        (rows * columns, MAX_SHEET_CELLS, "cells"),
    ):
        if count > limit:
            raise UnreadableError(f"it has more than the limit of {limit:,} {what}.")
