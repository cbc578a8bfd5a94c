"""Rows in memory, by column, to be filtered and sorted alike on every database."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import repeat
from operator import contains
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from gleanery.core.errors import UsageError
from gleanery.core.text import fold, suggest
from gleanery.core.values.numbers import scan_number
from gleanery.datasets.filters import COMPARISONS, CONTAINS, IS_EMPTY, IS_FILLED, Condition
from gleanery.datasets.items import RAW_COLUMNS, select_in_order
from gleanery.datasets.roles import column_for

Mask = NDArray[np.bool_]

_UNSEARCHED = ("entity_id", "updated_at", "source_count", "relevance", "mentions", "error")


class Frame:
    def __init__(
        self, fields: Sequence[Mapping[str, Any]], rows: Iterable[tuple[str, Mapping[str, Any]]]
    ) -> None:
        """Each field has a `name` and a `type`, and each row an id and its values."""
        self.fields = fields
        self.ids: list[str] = []
        self.cells: dict[str, list[Any]] = {field["name"]: [] for field in fields}
        for id, values in rows:
            self.ids.append(id)
            for name, cells in self.cells.items():
                cells.append(values.get(name))
        self._columns = {f["name"]: _FrameColumn(f["type"], self.cells[f["name"]]) for f in fields}

    def __len__(self) -> int:
        return len(self.ids)

    def row(self, place: int) -> dict[str, Any]:
        return {name: cells[place] for name, cells in self.cells.items()}

    def matching(self, conditions: Sequence[Condition]) -> Mask:
        mask = np.ones(len(self), np.bool_)
        for condition in conditions:
            mask &= self._column(condition.field).matching(condition)
        return mask

    def ordered(self, among: Mask, sort: str | None) -> NDArray[np.intp]:
        """`sort` is a field, with `-` before it for the highest first. Empty cells come last."""
        if not sort:
            return np.flatnonzero(among)
        is_falling = sort.startswith("-") and sort not in self._columns
        order = self._column(sort[is_falling:]).order(is_falling)
        return order[among[order]]

    def filled(self, name: str) -> int:
        return int(self._column(name).is_filled.sum())

    def _column(self, name: str) -> "_FrameColumn":
        if name not in self._columns:
            raise UsageError(f"There is no field {name!r}. {suggest(name, self._columns)}")
        return self._columns[name]


def texts_to_embed(frame: Frame) -> Iterator[str]:
    """The title comes first, since only a text's start counts. A price may change for free."""
    return _join_cells(frame, ("string",))


def texts_to_match(frame: Frame) -> Iterator[str]:
    """A whole number may be a code. The digits of dates and fractions would match by chance."""
    return _join_cells(frame, ("string", "number"))


def _join_cells(frame: Frame, types: tuple[str, ...]) -> Iterator[str]:
    names = [f["name"] for f in frame.fields if f["type"] in types and f["name"] not in _UNSEARCHED]
    title = column_for("title", frame.fields)
    columns = [frame.cells[name] for name in sorted(names, key=lambda name: name != title)]
    for place in range(len(frame)):
        cells = (cell if isinstance(cell := column[place], list) else [cell] for column in columns)
        values = (v for cell in cells for v in cell if v and not isinstance(v, float))
        yield ". ".join(dict.fromkeys(map(str, values)))


_PLAIN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-[0-3]\d(?:T\d\d(?::\d\d){0,2})?)?)?")


class _FrameColumn:
    """A cell with several values meets a condition if any of them does."""

    def __init__(self, type: str, cells: list[Any]) -> None:
        self._type, self._cells = type, cells
        # Each page of a table asks the same again.
        self.matching = lru_cache(8)(self._matching)
        self.order = lru_cache(2)(self._order)

    def _order(self, is_falling: bool) -> NDArray[np.intp]:
        return np.argsort(-self._ranks if is_falling else self._ranks, kind="stable")

    def _matching(self, condition: Condition) -> Mask:
        if condition.sign in (IS_EMPTY, IS_FILLED):
            return self.is_filled if condition.sign == IS_FILLED else ~self.is_filled
        if condition.sign == "!=":
            return self.is_filled & ~self.matching(condition._replace(sign="="))
        rows, codes, distinct = self._encoded
        if self._type == "number" and condition.sign != CONTAINS:
            holds = COMPARISONS[condition.sign](self._numbers, _parse_number(condition))
        else:
            holds = np.fromiter(self._tested(condition, distinct), np.bool_, len(distinct))
        return self._of_rows(rows[holds[codes]])

    @cached_property
    def is_filled(self) -> Mask:
        return self._of_rows(self._encoded[0])

    @cached_property
    def _ranks(self) -> NDArray[np.float64]:
        """Each row's place by its least value, or NaN."""
        rows, codes, distinct = self._encoded
        if self._type == "number":
            by_code = self._numbers
        else:
            by_code = np.empty(len(distinct))
            by_code[sorted(range(len(distinct)), key=distinct.__getitem__)] = range(len(distinct))
        ranks = np.full(len(self._cells), np.nan)
        np.fmin.at(ranks, rows, by_code[codes])
        return ranks

    @cached_property
    def _encoded(self) -> tuple[NDArray[np.intp], NDArray[np.intp], list[Any]]:
        """For each value its row and its code, and by code the distinct values."""
        known: dict[Any, int] = {}
        rows, codes = [], []
        for row, cell in enumerate(self._cells):
            for value in cell if isinstance(cell, list) else (cell,):
                if value is not None and value != "":
                    key = value if self._type == "number" else fold(str(value))
                    rows.append(row)
                    codes.append(known.setdefault(key, len(known)))
        return np.array(rows, np.intp), np.array(codes, np.intp), list(known)

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        values = self._encoded[2]
        return np.array([v if isinstance(v, int | float) else np.nan for v in values], np.float64)

    def _tested(self, condition: Condition, values: list[Any]) -> Iterator[bool]:
        wanted = repeat(fold(condition.value))
        if condition.sign == CONTAINS:
            return map(contains, map(str, values) if self._type == "number" else values, wanted)
        compare = COMPARISONS[condition.sign]
        if self._type != "date":
            return map(compare, values, wanted)
        bound = condition.value.upper().replace(" ", "T").removesuffix("Z")
        if not _DATE.fullmatch(bound):
            raise UsageError(
                f"{condition.field} holds dates, and {condition.value!r} is none. "
                "Write one as 2025-01-31."
            )
        bound = bound.lower()  # a day holds all its hours, and a year its days
        return (compare(value[: len(bound)], bound[: len(value)]) for value in values)

    def _of_rows(self, rows: NDArray[np.intp]) -> Mask:
        mask = np.zeros(len(self._cells), np.bool_)
        mask[rows] = True
        return mask


def load_frame(connection: sa.Connection, dataset: dict[str, Any]) -> Frame:
    fields = [field for field in dataset["schema"]["fields"] if field["name"] not in RAW_COLUMNS]
    query = select_in_order(dataset, "id", "extracted_data").execution_options(yield_per=5_000)
    return Frame(fields, ((row.id, row.extracted_data) for row in connection.execute(query)))


def _parse_number(condition: Condition) -> float:
    """Also as a page writes it, such as `€1,200`. Where both could be, a point is the decimal."""
    text = condition.value
    number = float(text) if _PLAIN.fullmatch(text) else (n := scan_number(text)) and n.value(".")
    if not isinstance(number, int | float) or not math.isfinite(number):
        raise UsageError(
            f"{condition.field} holds numbers, and {text!r} is none. Write one as 1200.50."
        )
    return number
